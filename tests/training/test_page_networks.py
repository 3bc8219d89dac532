import numpy as np
import pytest
import torch

from ocr_orient import runtime
from ocr_orient.training import export
from ocr_orient.training.page.average import average
from ocr_orient.training.page.networks import PageNetworks
from tests.pages import text_page

NAMES = ["scout", "resolver", "expert"]


@pytest.fixture(scope="module")
def networks():
    shipped = PageNetworks()
    shipped.load(runtime.SHIPPED)
    return shipped.eval().requires_grad_(False)


@pytest.fixture(scope="module")
def exported(networks, tmp_path_factory):
    networks.save(folder := tmp_path_factory.mktemp("models"))
    return folder


def views(name):
    page = np.asarray(text_page(20, dpi=100))
    height, width = (64, 64) if name == "resolver" else (96, 160)
    return np.stack([page[top : top + height, 500 : 500 + width] for top in (350, 600)])[:, None]


@pytest.mark.parametrize("name", NAMES)
def test_a_quarter_turn_of_the_input_turns_the_answer(networks, name):
    pixels = torch.from_numpy(views(name))
    before, after = (getattr(networks, name)(x) for x in (pixels, pixels.rot90(-1, (2, 3))))
    assert (before.ring - before.ring.roll(6, 1)).abs().max() > 1
    close = {"atol": 1e-3, "rtol": 1e-3}
    torch.testing.assert_close(after.ring, before.ring.roll(6, 1), **close)
    torch.testing.assert_close(after.text, before.text, **close)
    torch.testing.assert_close(after.spots, before.spots.rot90(-1, (2, 3)), **close)


@pytest.mark.parametrize("name", NAMES)
def test_the_8_bit_file_agrees_with_torch_as_shipped_and_as_exported_anew(networks, name, exported):
    for view in views(name)[:, None]:
        answer = getattr(networks, name)(torch.from_numpy(view))
        for folder in (runtime.SHIPPED, exported):
            rings, text, *_ = runtime.Model(name, folder)(pixels=view)
            np.testing.assert_allclose(rings, answer.ring.softmax(1), atol=0.04)
            np.testing.assert_allclose(text, answer.text.sigmoid(), atol=0.01)


@pytest.mark.parametrize("name", NAMES)
def test_the_8_bit_file_is_still_equivariant(name):
    model, view = runtime.Model(name), views(name)[:1]
    before, after = (model(pixels=x)[0] for x in (view, np.rot90(view, -1, (2, 3)).copy()))
    np.testing.assert_allclose(after, np.roll(before, 6, 1), atol=0.005)


def test_an_average_lies_halfway_between_two_folders(tmp_path):
    moved = PageNetworks()
    moved.load(runtime.SHIPPED)
    norm = moved.expert.blocks[0].norm
    weight, mean = norm.weight.detach().clone(), norm.running_mean.clone()
    norm.weight.data += 2
    norm.running_mean += 4
    for name, network in moved.named_children():
        export.save_weights(network, name, tmp_path)
    halfway = average([runtime.SHIPPED, tmp_path]).expert.blocks[0].norm
    torch.testing.assert_close(halfway.weight, weight + 1)
    torch.testing.assert_close(halfway.running_mean, mean + 2)
