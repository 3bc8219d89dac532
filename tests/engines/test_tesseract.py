import io
import re
import sys

import numpy as np
import pikepdf
import pytest
from PIL import ExifTags, Image

from ocr_orient import InputError, Status, angles
from ocr_orient.errors import MissingExtraError
from ocr_orient_adapters.engine import corners
from ocr_orient_adapters.tesseract import TesseractAdapter, image_to_osd
from ocr_orient_adapters.tesseract.program import osd_turn
from tests.engines.notes import ANGLES, DPI, TEXT, Told, ink_share, note, reads_well
from tests.pages import text_page


@pytest.fixture
def adapter(pytesseract):
    return TesseractAdapter()


def word_boxes(data, page=1):
    columns = zip(*(data[key] for key in ("left", "top", "width", "height", "text", "page_num")))  # noqa: B905
    return [corners(x, y, x + w, y + h) for x, y, w, h, text, n in columns if text and n == page]


@pytest.mark.parametrize("angle", ANGLES)
def test_a_turned_page_is_read_with_boxes_in_both_images(adapter, angle):
    result = adapter.recognize(note(angle))
    assert reads_well(result.text)
    assert abs(angles.difference(result.detection.angle, angle)) < 0.3
    for page, boxes in (result.correction.image, result.boxes), (note(angle), result.source_boxes):
        ink, area = ink_share(page, boxes)
        assert ink > 0.97 and area < 0.6


def test_an_unchanged_page_gives_pytesseracts_own_result(adapter, pytesseract, tmp_path):
    note().save(path := tmp_path / "page.jpg")
    assert adapter.image_to_string(path) == pytesseract.image_to_string(str(path))
    assert adapter.image_to_data(Image.open(path)) == pytesseract.image_to_data(Image.open(path))


def test_data_has_pytesseracts_columns_in_either_frame(adapter, pytesseract):
    upright = pytesseract.image_to_data(note(), config=f"--dpi {DPI}", output_type="dict")
    assert adapter.image_to_data(note(90), output_type="dict", frame="corrected") == upright
    data = adapter.image_to_data(np.asarray(note(90)), output_type="dict")
    assert data.keys() == upright.keys()
    assert (data["width"][0], data["height"][0]) == note(90).size
    assert ink_share(note(90), word_boxes(data))[0] > 0.99
    with pytest.raises(InputError, match="frame"):
        adapter.image_to_data(note(), frame="original")


def test_data_as_a_data_frame(adapter):
    pytest.importorskip("pandas")
    table = adapter.image_to_data(note(270), output_type="data.frame")
    assert reads_well(" ".join(table.text.dropna()))


def test_hocr_boxes_cover_the_words_of_the_original(adapter):
    hocr = adapter.image_to_pdf_or_hocr(note(90), extension="hocr").decode()
    found = re.findall(r"ocrx_word[^>]*bbox (\d+) (\d+) (\d+) (\d+)", hocr)
    assert ink_share(note(90), [corners(*map(int, box)) for box in found])[0] > 0.99
    assert "textangle 270" in hocr and "baseline" not in hocr


def test_the_pdf_is_upright_and_of_the_papers_size(adapter):
    with pikepdf.open(io.BytesIO(adapter.image_to_pdf_or_hocr(note(270)))) as pdf:
        size_pt = [float(value) for value in pdf.pages[0].mediabox[2:]]
    assert size_pt == pytest.approx([side * 72 / DPI for side in note().size], abs=0.5)


@pytest.mark.parametrize("name", ["pages.tif", "pages.txt"])
def test_every_page_of_a_tiff_or_a_list_is_corrected(adapter, tmp_path, name):
    note(90).save(tmp_path / "pages.tif", save_all=True, append_images=[note(180)])
    for angle in 90, 180:
        note(angle).save(tmp_path / f"{angle}.png")
    (tmp_path / "pages.txt").write_text(f"{tmp_path / '90.png'}\n{tmp_path / '180.png'}\n")
    data = adapter.image_to_data(tmp_path / name, output_type="dict")
    assert reads_well(" ".join(data["text"]), f"{TEXT} {TEXT}")
    assert ink_share(note(180), word_boxes(data, page=2))[0] > 0.99


def test_a_photo_that_only_its_exif_tag_turns_is_read_as_shown(adapter, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    note(180).save(tmp_path / "photo.jpg", exif=exif, quality=90)
    assert reads_well(adapter.image_to_string(tmp_path / "photo.jpg"))


@pytest.mark.parametrize(("mode", "angle"), [("CMYK", 0), ("F", 0), ("P", 94), ("RGBA", 94)])
def test_other_colour_modes(adapter, mode, angle):
    assert reads_well(adapter.image_to_string(note(angle).convert(mode)))


def test_a_missing_file_language_or_program_is_named(adapter, pytesseract, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.png"):
        adapter.image_to_string("absent.png")
    with pytest.raises(MissingExtraError, match="apt install tesseract-ocr-no-such"):
        adapter.image_to_string(note(), lang="no_such")
    monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", "no-such-program")
    with pytest.raises(MissingExtraError, match="apt install tesseract-ocr "):
        adapter.image_to_string(note())


@pytest.mark.parametrize("angle", [90, 180])
def test_osd_matches_tesseracts_fields_and_invents_no_script(pytesseract, angle):
    theirs = pytesseract.image_to_osd(text_page(angle, paragraphs=1))
    ours = image_to_osd(text_page(angle, paragraphs=1))
    assert ours.splitlines()[:3] == theirs.splitlines()[:3]
    fields = image_to_osd(text_page(angle, paragraphs=1), output_type="dict")
    assert fields == pytesseract.pytesseract.osd_to_dict(ours)
    assert fields["orientation_conf"] >= 14 and "script" not in fields


def test_osd_needs_no_tesseract_and_abstains_when_unsure(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytesseract", None)
    assert image_to_osd(note(270), output_type="dict")["rotate"] == 90
    unsure = TesseractAdapter(Told(180, 0.6, Status.UNSURE)).image_to_osd(
        note(), output_type="dict"
    )
    assert (unsure["rotate"], unsure["orientation_conf"]) == (0, 0)


def test_the_osd_baseline_gets_a_second_try_on_a_sparse_page(pytesseract):
    title = text_page(dpi=200, paragraphs=0).rotate(180)
    with pytest.raises(pytesseract.TesseractError, match="Too few"):
        pytesseract.image_to_osd(title)
    assert osd_turn(title) == 180
    assert osd_turn(Image.new("L", (300, 300), 255)) == 0
