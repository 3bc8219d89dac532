"""Small pages, which real engines read quickly, and ways to check what they read."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from ocr_orient import Detection, Orienter, Status
from ocr_orient_adapters import cli
from ocr_orient_adapters.comparison.scores import count_edits
from tests.pages import page_text, text_page

ANGLES = (0, 90, 180, 270, 187.5)
TEXT = page_text(paragraphs=1)
DPI = 120


def note(angle=0):
    """A title and one paragraph, turned clockwise by `angle`."""
    top = text_page(dpi=DPI, paragraphs=1).crop((80, 90, 940, 380))
    page = top.rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page.info["dpi"] = (DPI, DPI)
    return page


def reads_well(text, truth=TEXT):
    edits = count_edits(truth, text)
    return edits.character_edits <= 0.02 * edits.characters


def ink_share(page, boxes):
    """How much of the page's ink lies inside the quadrilaterals, and how much of its area."""
    covered = np.zeros(page.size[::-1], np.uint8)
    for box in np.rint(boxes).astype(np.int32):
        cv2.fillConvexPoly(covered, box, 1)
    ink = np.asarray(page.convert("L")) < 128
    return covered[ink].mean(), covered.mean()


class Told(Orienter):
    """An orienter that gives one answer, whatever it is shown."""

    def __init__(self, angle, confidence=0.999, status=Status.SURE):
        super().__init__()
        found = Detection(angle, confidence, status)
        self._cascade = SimpleNamespace(detect=lambda pixels, deskew: found)


def run(capsys, *arguments):
    """The command line's exit code, stdout and stderr."""
    with pytest.raises(SystemExit) as ended:
        cli.main([str(argument) for argument in arguments])
    return ended.value.code, *capsys.readouterr()
