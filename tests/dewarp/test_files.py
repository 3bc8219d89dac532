"""`fix --dewarp` on image files and PDFs."""

import json

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image

from ocr_orient import Orienter
from tests.curved import photo_of
from tests.files.builders import add_scan, image_bytes, render, run, text_of
from tests.pages import text_page

MARKS = {"alpha": (220, 1250), "béta": (900, 1400)}  # Blank spots of the photo, in its pixels.


@pytest.fixture(scope="module")
def photo():
    return photo_of()


def fixed(source, target, *options):
    report = target.with_suffix(".json")
    assert run("fix", source, target, "--report", report, *options) == 0
    return json.loads(report.read_text())["files"][0]["pages"]


def desk_share(pixels):
    return (np.abs(np.asarray(pixels, int) - 60) < 4).mean()


@pytest.mark.parametrize(
    ("source", "target"), [("jpg", "jpg"), ("png", "png"), ("tif", "tif"), ("jpg", "png")]
)
def test_a_photo_is_flattened_only_when_asked(tmp_path, photo, source, target):
    source, target = tmp_path / f"in.{source}", tmp_path / f"out.{target}"
    photo.rotate(90, expand=True).save(source)
    assert fixed(source, target)[0]["action"] != "dewarped"
    (page,) = fixed(source, target, "--dewarp")
    assert (page["action"], page["turn"], page["matrix"]) == ("dewarped", 270, None)
    with Image.open(target) as result:
        assert result.height > result.width
        assert desk_share(result) < desk_share(photo) / 2


def test_a_flat_file_is_copied(tmp_path):
    text_page().save(tmp_path / "in.png")
    assert fixed(tmp_path / "in.png", tmp_path / "out.png", "--dewarp")[0]["action"] == "left"
    assert (tmp_path / "out.png").read_bytes() == (tmp_path / "in.png").read_bytes()


def test_applying_a_report_flattens_the_pages_that_it_names(tmp_path, photo):
    photo.save(tmp_path / "in.png")
    fixed(tmp_path / "in.png", tmp_path / "first.png", "--dewarp")
    fixed(tmp_path / "in.png", tmp_path / "second.png", "--apply", tmp_path / "first.json")
    assert (tmp_path / "first.png").read_bytes() == (tmp_path / "second.png").read_bytes()


@pytest.mark.parametrize("codec", ["jpeg", "flate"])
def test_only_a_pdf_page_that_is_one_photo_is_replaced(tmp_path, photo, codec):
    pdf = pikepdf.new()
    add_scan(pdf, photo.convert("RGB"), codec)
    add_scan(pdf, text_page())
    add_scan(pdf, photo, over="BT /F 30 Tf 200 100 Td (PAID) Tj ET")
    note = pikepdf.Dictionary(Subtype=pikepdf.Name.Square, Rect=[100, 500, 200, 520])
    add_scan(pdf, photo).Annots = [pdf.make_indirect(note)]
    pdf.save(source := tmp_path / "in.pdf")
    pages = fixed(source, target := tmp_path / "out.pdf", "--dewarp")
    assert [page["action"] == "dewarped" for page in pages] == [True, False, False, False]
    assert "its annotations" in pages[3]["reason"]
    assert desk_share(render(target)) < desk_share(render(source)) / 2
    assert len(set(image_bytes(source)) - set(image_bytes(target))) == 1
    with pikepdf.open(target) as result:
        assert not result.check_pdf_syntax()


@pytest.mark.parametrize("rotate", [0, 90, 180])
def test_a_text_layer_follows_the_pixels(tmp_path, photo, rotate):
    pixels, layer = np.array(photo), ""
    for word, (x, y) in MARKS.items():
        pixels[y - 20 : y, x : x + 60] = 0
        text = word.encode("latin-1").hex()
        layer += f"BT 3 Tr /F 12 Tf {x * 0.48} {(photo.height - y) * 0.48} Td <{text}> Tj ET "
    pdf = pikepdf.new()
    page = add_scan(pdf, Image.fromarray(pixels), over=layer)
    page.Resources.Font.F.Encoding, page.Rotate = pikepdf.Name.WinAnsiEncoding, rotate
    pdf.save(source := tmp_path / "in.pdf")
    target = tmp_path / "out.pdf"
    assert fixed(source, target, "--dewarp")[0]["action"] == "dewarped"
    assert text_of(target) == [list(MARKS)]
    shown = render(target)
    with pypdfium2.PdfDocument(target) as result:
        text = result[0].get_textpage()
        for index in (0, 3, text.count_chars() - 4, text.count_chars() - 2):
            left, bottom, right, top = text.get_charbox(index)
            assert shown[round(len(shown) - (bottom + top) / 2), round((left + right) / 2), 0] < 40


def test_a_pdfs_photo_is_written_as_the_image_that_the_library_gives(tmp_path, photo):
    pdf = pikepdf.new()
    add_scan(pdf, photo, "flate")
    pdf.save(tmp_path / "in.pdf")
    (page,) = fixed(tmp_path / "in.pdf", tmp_path / "out.png", "--dewarp")
    expected = Orienter(dewarp=True).plan(photo, page["correction"]).output_size
    with Image.open(tmp_path / "out.png") as result:
        assert result.size == pytest.approx(expected, abs=2)
