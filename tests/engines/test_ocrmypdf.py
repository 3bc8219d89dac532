import cv2
import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw

import ocr_orient
from ocr_orient import angles
from tests.engines.notes import DPI, note, reads_well

PLUGIN = "ocr_orient_adapters.ocrmypdf"


@pytest.fixture
def run(pytesseract, tmp_path):
    """Run OCRmyPDF on (image, /Rotate) pages, and return each page's picture and text layer."""
    ocrmypdf = pytest.importorskip("ocrmypdf")

    def run(pages, **options):
        source, target = tmp_path / "in.pdf", tmp_path / "out.pdf"
        first, *rest = (image for image, _ in pages)
        first.save(source, save_all=True, append_images=rest, resolution=DPI, quality=92)
        with pikepdf.open(source, allow_overwriting_input=True) as pdf:
            for page, (_, rotate) in zip(pdf.pages, pages, strict=True):
                page.Rotate = rotate
            pdf.save()
        fast = {"output_type": "pdf", "optimize": 0, "jobs": 1, "progress_bar": False}
        ocrmypdf.ocr(source, target, plugins=[PLUGIN], **fast | options)
        with pypdfium2.PdfDocument(target) as pdf:
            return [(page.render(DPI / 72).to_pil().convert("L"), words(page)) for page in pdf]

    return run


def words(page):
    return page.get_textpage().get_text_range()


def is_upright(picture):
    return abs(angles.difference(ocr_orient.detect(picture).angle, 0)) < 0.3


def test_every_turn_and_a_skew_also_under_an_existing_rotate(run):
    stored = [(0, 0), (90, 0), (180, 0), (270, 0), (187.5, 0), (90, 90), (0, 270), (94, 180)]
    pages = run([(note(angle), rotate) for angle, rotate in stored], rotate_pages=True, deskew=True)
    assert [is_upright(picture) and reads_well(text) for picture, text in pages] == [True] * 8


def test_turning_alone_in_worker_processes(run):
    pages = run([(note(90), 90), (note(270), 0)], rotate_pages=True, use_threads=False, jobs=2)
    assert all(is_upright(picture) and reads_well(text) for picture, text in pages)


def test_a_threshold_above_our_scale_turns_nothing(run):
    options = {"rotate_pages": True, "rotate_pages_threshold": 41, "tesseract_timeout": 0}
    ((picture, _),) = run([(note(90), 0)], **options)
    assert picture.height > picture.width


def test_deskewing_keeps_ink_in_the_corners_and_the_text_over_its_words(run, tmp_path):
    page = note(12)
    for x in 2, page.width - 22:
        for y in 2, page.height - 22:
            ImageDraw.Draw(page).rectangle((x, y, x + 19, y + 19), fill=0)
    ((picture, text),) = run([(page, 0)], deskew=True)
    assert picture.size == pytest.approx(page.size, abs=1) and "Harbour Committee" in text
    assert solid_squares(picture) == 4
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as pdf:
        layer = pdf[0].get_textpage()
        left, bottom, right, top = layer.get_charbox(text.index("Harbour"), loose=True)
    scale = DPI / 72
    box = (
        left * scale,
        picture.height - top * scale,
        right * scale,
        picture.height - bottom * scale,
    )
    assert (np.asarray(picture.crop(box)) < 128).mean() > 0.05


def solid_squares(picture):
    solid = cv2.erode((np.asarray(picture) < 128).view(np.uint8), np.ones((8, 8)), borderValue=0)
    return cv2.connectedComponents(solid)[0] - 1


def test_a_blank_page_is_left_alone(run):
    ((picture, _),) = run([(Image.new("L", (300, 400), 255), 0)], rotate_pages=True, deskew=True)
    assert picture.height > picture.width


def test_a_model_folder_reaches_the_plugin(run, tmp_path):
    with pytest.raises(ocr_orient.ModelError, match="not a model folder"):
        run([(note(), 0)], rotate_pages=True, orient_models=str(tmp_path / "absent"))
