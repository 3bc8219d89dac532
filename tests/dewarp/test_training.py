import numpy as np
import pytest
import torch

from ocr_orient.dewarp import dewarper
from ocr_orient.runtime import Model
from ocr_orient.training.chance import Chance
from ocr_orient.training.dewarp import loss, photos
from ocr_orient.training.dewarp.export import export_networks
from ocr_orient.training.dewarp.fields import sampled
from ocr_orient.training.dewarp.network import NODES, PHOTO_PX, Networks, flattened, lattice
from ocr_orient.training.dewarp.pool import Pool, Texture
from ocr_orient.training.dewarp.sheets import Kind
from ocr_orient.training.export import load_weights
from ocr_orient.training.loop import DEVICE
from tests.pages import text_page


@pytest.fixture(scope="module")
def batch():
    torch.manual_seed(0)
    page = np.asarray(text_page().resize((PHOTO_PX, PHOTO_PX)))
    picture = np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)
    return photos.draw_batch(Pool.of([Texture(page, 0.71, clean=True)], [picture]), 4)


@pytest.fixture
def shipped():
    networks = Networks()
    load_weights(networks, "dewarp")
    return networks.to(DEVICE).eval()


def test_the_true_map_leads_to_an_even_lattice_on_the_sheet():
    torch.manual_seed(1)
    chance = Chance(8)
    kind = Kind(chance.coin(1), chance.coin(0.5), chance.sign())
    scene = photos.draw_scene(chance, kind, chance.uniform(0.5, 1.4))
    place = sampled(scene.place, scene.nodes)[scene.sound][..., 8:-8, 8:-8]
    assert len(place) >= 6
    assert place[:, 0].diff(dim=1).abs().max() < 0.005
    assert place[:, 1].diff(dim=2).abs().max() < 0.005
    assert place[:, 0].diff(dim=2).min() > 0.03


def test_a_cut_costs_more_than_a_margin():
    truth = 0.8 * lattice(NODES, DEVICE)
    batch = {"nodes": truth, "ink": 0 * truth[:, :1]}
    exact, margin, cut = (loss.map_loss(truth * scale, batch, 1) for scale in (1, 1.05, 0.95))
    assert exact == 0 < margin < cut / 1.2


def test_the_shipped_weights_beat_new_ones_and_every_weight_learns(batch, shipped):
    with torch.no_grad():
        assert loss.batch_loss(shipped, batch) < loss.batch_loss(Networks().to(DEVICE), batch) / 1.5
    loss.batch_loss(shipped.train(), batch).backward()
    assert all(
        weight.grad.isfinite().all() and weight.grad.any() for weight in shipped.parameters()
    )


@pytest.mark.parametrize("fresh", [False, True], ids=["shipped", "exported"])
def test_onnx_gives_the_map_that_torch_does(batch, shipped, fresh, tmp_path):
    if fresh:
        export_networks(shipped, tmp_path)
    folder = tmp_path if fresh else None
    photo, aspect = batch["photo"][:1], batch["frame_aspect"][:1]
    with torch.no_grad():
        nodes = shipped.finder(photo, aspect)[0]
        expected = shipped.corrector(flattened(photo, nodes), nodes).cpu().numpy()
    photo, aspect = photo.cpu().numpy(), aspect.cpu().numpy()
    nodes = Model("dewarp-finder", folder)(photo=photo, aspect=aspect)[0]
    corrector = Model("dewarp-corrector", folder)
    (nodes,) = corrector(view=dewarper.flattened(photo, nodes, **corrector.settings), nodes=nodes)
    assert nodes == pytest.approx(expected, abs=0.002)
