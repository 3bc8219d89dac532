import cv2
import numpy as np
import pytest

from ocr_orient.dewarp import light
from tests.pages import text_page

PICTURE, BAND = np.s_[900:1300, 200:700], np.s_[1450:1480, 200:1000]


def sheet():
    """Gray paper with text, a softly shaded picture and a pale band."""
    page = cv2.convertScaleAbs(np.asarray(text_page(paragraphs=2)), alpha=0.8)
    page[PICTURE] = np.linspace(40, 150, 500)
    page[BAND] = 184
    return page


def shaded(page):
    return (page * np.linspace(0.45, 1, page.shape[1])).astype(np.uint8)


def test_a_shadow_goes_and_the_print_stays():
    page, flat = shaded(sheet()), sheet().astype(float)
    assert np.abs(page - flat).mean() > 40
    light.even(page)
    assert np.ptp(page[1600, 30:-30]) < 15
    ratio = page[1600].mean() / flat[1600].mean()
    assert np.abs(page[PICTURE] - ratio * flat[PICTURE]).mean() < 6
    assert page[BAND].mean() < page[1500:1530, 200:1000].mean() - 6


def test_an_evenly_lit_page_keeps_its_pixels():
    light.even(page := sheet())
    assert np.array_equal(page, sheet())


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_hue_and_transparency_are_kept(dtype):
    gray = shaded(sheet()).astype(dtype) * (np.iinfo(dtype).max // 255)
    page = np.dstack([gray, gray // 2, gray // 4, np.full_like(gray, 77)])
    light.even(page)
    red, green, _, alpha = page[1600, 40].astype(float)
    assert red > 1.5 * gray[1600, 40]
    assert green == pytest.approx(red / 2, rel=0.03)
    assert (alpha, page[..., 3].max()) == (77, 77)
