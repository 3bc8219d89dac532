import numpy as np
import pytest
from PIL import Image

import ocr_orient
from tests.pages import text_page


def test_an_upright_page_comes_back_as_it_is():
    page = np.asarray(text_page())
    fixed = ocr_orient.correct(page)
    assert fixed.image is page
    assert not fixed.changed


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_quarter_turn_is_undone_exactly(turn, tmp_path):
    text_page(turn).save(tmp_path / "page.png")
    fixed = ocr_orient.correct(tmp_path / "page.png")
    assert isinstance(fixed.image, Image.Image)
    assert np.array_equal(fixed.image, text_page())


def test_a_skewed_page_keeps_its_corners_and_its_paper_colour():
    paper = (250, 235, 200)
    page = (np.asarray(text_page(7))[..., None] / 255 * paper).astype(np.uint8)
    page[:12, :12] = page[-12:, -12:] = (255, 0, 0)
    fixed = ocr_orient.correct(page)
    assert tuple(fixed.image[0, 0]) == paper
    for x, y in fixed.transform.to_output([(6, 6), (page.shape[1] - 6, page.shape[0] - 6)]):
        assert tuple(fixed.image[int(y), int(x)]) == (255, 0, 0)
    assert not ocr_orient.correct(fixed.image).changed


def test_a_large_pil_image_is_turned_without_seams():
    page = text_page(33, dpi=200)
    whole, tiled = (np.asarray(ocr_orient.correct(form).image) for form in (np.asarray(page), page))
    assert np.abs(whole - tiled.astype(int)).max() < 12  # OpenCV 4 rounds places to 1/32 pixel.


def test_a_large_jpeg_file_is_judged_as_its_full_pixels_are(tmp_path):
    (page := text_page(181.3, dpi=400)).save(tmp_path / "large.jpg")
    found = ocr_orient.detect(tmp_path / "large.jpg")
    assert found.angle == pytest.approx(ocr_orient.detect(page).angle, abs=0.03)
