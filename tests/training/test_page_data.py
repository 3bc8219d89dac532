from random import Random

import numpy as np
import pytest
import torch

import ocr_orient
from ocr_orient import InputError, angles
from ocr_orient.manifest import read_manifest
from ocr_orient.training.loop import DEVICE, Schedule
from ocr_orient.training.page import examples, mining, train
from ocr_orient.training.page.lessons import Batch, Lesson
from ocr_orient.training.page.networks import Answer, PageNetworks
from ocr_orient.training.page.pool import Pool
from ocr_orient.training.synthetic import pages, signs
from ocr_orient.training.synthetic.sheet import Sheet
from tests.pages import text_page


def test_rendering_depends_only_on_the_seed():
    first, again, other = (pages.compose_page(Random(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert not np.array_equal(first.pixels, other.pixels)
    assert len(first.words)


def test_a_score_marks_its_title_as_words_and_never_its_staves():
    bare = pages.compose_score(Random(3), worded=False)
    assert not len(bare.words)
    assert (bare.pixels < np.median(bare.pixels) - 40).mean() > 0.02
    assert len(pages.compose_score(Random(3), worded=True).words)


@pytest.mark.parametrize("radians", [1.5, -1.5])
def test_an_arched_line_keeps_its_middle_and_bends_its_ends_alike(radians):
    line = Sheet(np.zeros((200, 300), np.uint8))
    line.ink[98:102, 50:250], line.words = 255, [(60, 100, 10)]
    signs._bend(line, radians)
    left, middle, right = (np.flatnonzero(line.ink[:, x]).mean() for x in (80, 150, 220))
    assert middle == pytest.approx(100, abs=1)
    assert left == pytest.approx(right, abs=1)
    assert np.sign(radians) * (left - middle) > 15


@pytest.mark.parametrize(("stored", "wanted"), [(0, 30), (100, 0), (200, 290)])
def test_a_view_shows_its_text_at_the_angle_of_its_label(stored, wanted):
    page = np.asarray(text_page(stored))
    example = examples.Example(page, stored, examples.busy_spots(page, "documents"), "documents")
    pool = Pool([example], {"any": {"documents": 1}})
    torch.manual_seed(0)
    aim = pool.whole(pool.draw("any", 1), torch.tensor([float(wanted)], device=DEVICE), 1100)
    view = pool.views(aim, pool.points(aim, (1100, 1100), warp=0), clean=True)
    found = ocr_orient.detect(view[0, 0].byte().cpu().numpy())
    assert abs(angles.difference(found.angle, wanted)) < 0.2


def test_misread_specimens_are_drawn_more_often_but_misread_real_pages_are_not():
    domains = ["rendered_specimen", "rendered_specimen", "documents", "documents"]
    pixels, spots = np.zeros((8, 8), np.uint8), np.ones((examples.SPOTS, 3))
    pool = Pool(
        [examples.Example(pixels, 0, spots, domain) for domain in domains],
        {"resolver": dict.fromkeys(domains, 1)},
    )
    miner, image = mining.Mining(pool, domains), torch.arange(4, device=DEVICE)
    upside_down_if_odd = 20.0 * torch.nn.functional.one_hot(image % 2 * 12, 24)
    answer = Answer(upside_down_if_odd, None, None, None)
    for _ in range(mining.EVERY):
        miner.note(Lesson("resolver", image, None, 0.0 * image, image >= 0, answer))
    torch.manual_seed(0)
    easy, hard, real, misread_real = pool.draw("resolver", 20_000).bincount().tolist()
    assert hard > 8 * easy
    assert misread_real == pytest.approx(real, rel=0.1)


def write_manifest(folder):
    lines = ["file,angle,domain,split"]
    cases = [(domain, "train") for domain in (*train.DOMAIN_WEIGHTS, "no_text")]
    for number, (domain, split) in enumerate([*cases, ("documents", "val")]):
        text_page(number, dpi=60).save(folder / f"{number}.png")
        lines.append(f"{number}.png,{'' if domain == 'no_text' else number},{domain},{split}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return read_manifest(folder / "manifest.csv")


def learn(networks, rows, run):
    schedule = Schedule(steps=2, learning_rate=1e-3, checks=1)
    train.train(networks, rows, run, schedule, batch=Batch(4, 8, 4), pages=2, workers=1)


def test_training_moves_every_network(tmp_path):
    networks = PageNetworks()
    before = [network.head.weight.clone() for network in networks.children()]
    learn(networks, write_manifest(tmp_path), tmp_path / "run")
    for old, network in zip(before, networks.cpu().children(), strict=True):
        assert network.head.weight.isfinite().all()
        assert not torch.equal(old, network.head.weight)


def test_training_refuses_a_leak_and_a_missing_domain(tmp_path):
    rows = write_manifest(tmp_path)
    with pytest.raises(InputError, match="no documents"):
        learn(PageNetworks(), rows[1:], tmp_path / "run")
    rows[-1].file.write_bytes(rows[0].file.read_bytes())
    with pytest.raises(InputError, match="share their pixels"):
        learn(PageNetworks(), rows, tmp_path / "run")
