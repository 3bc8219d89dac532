"""`Orienter(dewarp=True)` with the shipped weights."""

import pickle
import subprocess
import sys

import numpy as np
import pytesseract
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocr_orient import Orienter
from ocr_orient_adapters.comparison.scores import count_edits
from ocr_orient_adapters.tesseract import TesseractAdapter
from tests.curved import on_page, photo_of
from tests.pages import page_text, text_page


@pytest.fixture(scope="module")
def orienter():
    return Orienter(dewarp=True)


def cer(text):
    edits = count_edits(page_text(), text)
    return edits.character_edits / edits.characters


def waviness(transform, frame, **shape):
    """The most that a level line of the output strays on the true page, in its heights."""
    source = np.dstack(np.meshgrid(*[np.linspace(0.2, 0.8, 9)] * 2)) * (1, 0.7) * frame
    level = transform.to_output(source)
    level[..., 1] = level[..., 1].mean(axis=1, keepdims=True)
    return np.ptp(on_page(transform.to_source(level), frame, **shape)[..., 1], axis=1)[1:].max()


@pytest.mark.parametrize("desk", [True, False], ids=["on a desk", "filling the frame"])
def test_a_curved_page_gets_level_lines(orienter, desk):
    photo = photo_of(desk=desk)
    before = waviness(Orienter().correct(photo).transform, photo.size, desk=desk)
    fixed = orienter.correct(photo)
    assert fixed.changed
    assert waviness(fixed.transform, photo.size, desk=desk) < before / 6


@pytest.mark.parametrize("angle", [0, 90, 208])
def test_a_turned_photo_comes_out_upright_with_nothing_cut_off(orienter, angle):
    page = text_page()
    corners = [(x, y) for x in (30, page.width - 30) for y in (30, page.height - 30)]
    for corner in corners:
        ImageDraw.Draw(page).circle(corner, 14, 130)
    photo = photo_of(page).rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor=60)
    flat = np.asarray(orienter.correct(photo).image)
    height, width = flat.shape
    assert width / height == pytest.approx(page.width / page.height, rel=0.12)
    assert flat[height // 6 : height // 2].mean() < flat[-height // 4 : -height // 12].mean()
    for rows in (np.s_[: height // 8], np.s_[-height // 8 :]):
        for columns in (np.s_[: width // 8], np.s_[-width // 8 :]):
            assert (np.abs(flat[rows, columns] - 130.0) < 3).sum() > 300


def test_tesseract_reads_a_photo_and_its_boxes_lie_on_the_photos_print(orienter):
    photo = photo_of(bulge=0.1)
    result = TesseractAdapter(orienter).recognize(photo)
    assert cer(result.text) < 0.02
    assert cer(pytesseract.image_to_string(photo)) > 0.15
    starts = on_page(np.array(result.source_boxes)[:, 0], photo.size, bulge=0.1)
    assert np.median(starts[:, 0]) == pytest.approx(1 / 8.27, abs=0.01)  # The left margin.


@pytest.mark.parametrize("paragraphs", [1, 6])
def test_a_flat_page_is_the_very_same_pixels(orienter, paragraphs):
    page = np.asarray(text_page(paragraphs=paragraphs))
    assert orienter.correct(page).image is page


@pytest.mark.parametrize("angle", [3, 90, 137])
def test_a_flat_page_at_an_angle_is_only_turned(orienter, angle):
    page = text_page(angle)
    assert orienter.correct(page).transform == Orienter().correct(page).transform


@pytest.mark.parametrize("shape", [(1, 1), (40, 3000), (900, 700)])
def test_what_is_no_page_is_left_alone(orienter, shape):
    assert not orienter.correct(np.full(shape, 200, np.uint8)).changed


@pytest.mark.parametrize("mode", ["1", "P", "RGBA", "CMYK", "I;16"])
def test_a_photo_keeps_its_mode(orienter, mode):
    photo = photo_of().convert(mode, dither=Image.Dither.NONE)
    fixed = orienter.correct(photo)
    assert fixed.transform.dewarped
    assert (fixed.image.mode, fixed.image.size) == (mode, fixed.transform.output_size)


def test_oblong_pixels_keep_their_shape(orienter):
    photo = photo_of()
    fax = photo.resize((photo.width, photo.height // 2))
    fax.info["dpi"] = (150, 75)
    width, height = orienter.correct(photo).image.size
    assert orienter.correct(fax).image.size == pytest.approx((width, height / 2), rel=0.04)


def test_it_is_picklable(orienter):
    photo = np.asarray(photo_of())
    copy = pickle.loads(pickle.dumps(orienter))
    assert np.array_equal(copy.correct(photo).image, orienter.correct(photo).image)


def test_nothing_of_it_is_imported_unless_asked_for():
    code = (
        "import sys, numpy, ocr_orient, ocr_orient_adapters.cli;"
        "ocr_orient.correct(numpy.zeros((300, 300)));"
        "sys.exit('ocr_orient.dewarp' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_photo_of_a_sign_is_not_taken_for_a_page(orienter):
    sign = Image.new("L", (1200, 900), 220)
    ImageDraw.Draw(sign).text((150, 250), "Town Hall\nLibrary", 20, ImageFont.load_default(190))
    assert not orienter.correct(photo_of(sign)).transform.dewarped


def test_a_shadowed_photo_reads_as_well_as_an_evenly_lit_one(orienter):
    photo = np.asarray(photo_of())
    shadowed = (photo * np.linspace(0.3, 1, photo.shape[1])).astype(np.uint8)
    assert cer(pytesseract.image_to_string(orienter.correct(shadowed).image)) < 0.03
