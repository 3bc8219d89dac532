import cv2
import numpy as np
import pytest

from ocr_orient.dewarp import edges, maps, tracing
from tests.pages import text_page

WIDTH, HEIGHT = 32 * tracing.STRIP_PX, 44 * tracing.BAND_PX
TEXT = np.s_[8:26, 5:22]  # The bands and strips that the paragraphs cover.


def wave(x, y, seed):
    phases = np.random.default_rng(seed).uniform(0, 6, 2)
    return 5 * np.sin(x / 90 + phases[0]) * np.cos(y / 300 + phases[1]) + x / 80


def ink(view):
    return tracing.ink(view, tracing.paper(view))


def level_page():
    return cv2.resize(np.asarray(text_page()), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("seed", range(4))
def test_the_waves_of_lines_are_found_under_a_shadow(seed):
    x, y = np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
    view = cv2.remap(level_page(), x, np.float32(y - wave(x, y, seed)), cv2.INTER_LINEAR, None, 1)
    view = np.uint8(view * (1 - 0.7 * x / WIDTH))
    middle = tracing.STRIP_PX // 2
    truth = wave(x, y, seed)[middle :: tracing.BAND_PX, middle :: tracing.STRIP_PX][TEXT]
    left = truth - tracing.drift(ink(view))[TEXT]
    assert left.std(axis=1).mean() < 0.2 * truth.std(axis=1).mean()


def test_level_lines_and_blank_paper_are_left_alone():
    assert np.abs(tracing.drift(ink(level_page()))[TEXT]).mean() < 0.4
    assert not tracing.drift(np.zeros((HEIGHT, WIDTH), np.uint8)).any()


def test_a_line_that_lies_low_is_fetched_from_lower_down():
    nodes = maps.lattice([0.0, WIDTH], [0.0, HEIGHT])
    moved = tracing.levelled(nodes, np.full((44, 32), 3.0))
    assert moved[0, 0] == pytest.approx((0, 3))
    assert moved[-1, -1] == pytest.approx((WIDTH, HEIGHT + 3))


def test_an_edge_that_cuts_through_print_is_moved_past_it():
    page = level_page()
    printed = np.argwhere(page < 100)
    (top, left), rim = printed.min(axis=0), edges.RIM_PX
    view = page[top - rim - 30 :, left + 20 - rim :].copy()
    view[-rim:] = 50  # The desk.
    above, right, below, beside = edges.overhang_px(ink(view), tracing.paper(view))
    assert (above, right, below) == (0, 0, 0)
    assert 20 <= beside < 30
