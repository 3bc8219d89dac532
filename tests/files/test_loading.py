"""Images of every kind, as the pixels that detection is given."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from ocr_orient import InputError, images
from tests.pages import text_page


@pytest.mark.parametrize("mode", ["1", "P", "LA", "RGB", "RGBA", "CMYK", "YCbCr", "LAB", "I", "F"])
def test_every_mode_gives_the_same_gray(mode):
    page = text_page(dpi=40).point(lambda value: 255 * (value > 160))
    converted = page.convert("RGB").convert(mode)
    assert np.array_equal(images.pixels(images.load(converted)) > 127, np.asarray(page) > 127)


def test_an_array_is_not_copied():
    array = np.zeros((8, 9, 3), np.uint8)
    assert images.pixels(images.load(array)) is array


def test_our_pixel_limit_holds_in_place_of_pillows(tmp_path, monkeypatch):
    text_page(dpi=40).save(tmp_path / "page.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert images.load(tmp_path / "page.tif").size == (331, 468)
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_an_exif_quarter_turn_swaps_the_dpi(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    Image.new("L", (40, 10)).save(path := tmp_path / f"fax.{suffix}", exif=exif, dpi=(200, 100))
    assert images.pixels(images.load(path)).shape == (40, 20)


@pytest.mark.parametrize(
    "image",
    [
        None,
        b"bytes",
        "missing.png",
        ".",
        np.zeros((0, 3)),
        np.full((2, 2), "a"),
        Image.new("L", (0, 0)),
    ],
)
def test_what_is_no_image_is_refused(image):
    with pytest.raises(InputError):
        images.load(image)
