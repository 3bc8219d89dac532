import subprocess
import sys

import numpy as np
import pytest

from ocr_orient.errors import MissingExtraError
from ocr_orient_adapters.engine import Adapter, TextLine
from ocr_orient_adapters.paddle import PaddleAdapter, attach
from ocr_orient_adapters.tesseract import TesseractAdapter
from tests.engines.notes import Told, note

MARKS = np.array([(40, 30), (500, 44), (470, 350), (25, 320)])


class MarkFinder(Adapter):
    """Reads no text: its one box joins the centres of four marks, told apart by their colour."""

    def read(self, image):
        rows, columns = np.indices(image.shape[:2]) + 0.5
        red, green, blue = (image.astype(float) / 255).transpose(2, 0, 1)
        marks = (red - blue - green, green - red - blue, blue - red - green, red * green * blue)
        weights = [mark.clip(0) for mark in marks]
        box = [(np.average(columns, weights=w), np.average(rows, weights=w)) for w in weights]
        return [TextLine("marks", 1, np.array(box))]


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 1.2, 13.3, 44.9, 135, 222.2, 352])
def test_boxes_map_back_onto_drawn_marks(angle):
    page = np.zeros((400, 560, 3), np.uint8)
    for (x, y), colour in zip(MARKS, [*np.eye(3) * 255, 255], strict=True):
        page[y - 3 : y + 3, x - 3 : x + 3] = colour
    (box,) = MarkFinder(Told(angle)).recognize(page).source_boxes
    assert np.abs(box - MARKS).max() < 0.1


def test_a_slight_skew_is_reported_but_not_resampled():
    page = np.asarray(note(90))
    fixed = MarkFinder(Told(90.9)).correct(page)
    assert fixed.detection.angle == 90.9 and np.array_equal(fixed.image, np.rot90(page))


def test_importing_an_adapter_imports_no_engine():
    script = (
        "import sys, ocr_orient_adapters.paddle, ocr_orient_adapters.tesseract;"
        "print({'paddleocr', 'paddlex', 'pytesseract', 'ocrmypdf', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("package", "use"),
    [
        ("paddleocr", lambda: attach(object())),
        ("paddleocr", PaddleAdapter),
        ("pytesseract", lambda: TesseractAdapter().image_to_string(note())),
    ],
)
def test_a_missing_engine_gives_its_install_command(monkeypatch, package, use):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(MissingExtraError, match=f"run: pip install {package}$"):
        use()
