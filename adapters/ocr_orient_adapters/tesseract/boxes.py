"""The boxes in Tesseract's TSV and hOCR output: read as lines, or moved to the original image."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ocr_orient import Transform
from ocr_orient_adapters.engine import TextLine, corners, in_source

# Columns of the TSV output.
PAGE, LINE, BOX, CONFIDENCE, TEXT = 1, slice(1, 5), slice(6, 10), 10, 11


def lines_in(tsv: str) -> list[TextLine]:
    """The words, joined into their lines."""
    words = (row for row in _rows(tsv)[1:] if row[TEXT].strip())
    return [_line(list(line)) for _, line in groupby(words, lambda row: row[LINE])]


def tsv_in_source(tsv: str, transforms: Sequence[Transform]) -> str:
    """The same table with each box replaced by the one around it in the original page."""
    header, *rows = _rows(tsv)
    for row in rows:
        left, top, right, bottom = _around(transforms[int(row[PAGE]) - 1], _box(row))
        row[BOX] = map(str, (left, top, right - left, bottom - top))
    return "".join("\t".join(row) + "\n" for row in [header, *rows])


def hocr_in_source(hocr: str, transforms: Sequence[Transform]) -> str:
    """The same document with its boxes in the original pages."""
    head, *pages = re.split(r"(?=<div class='ocr_page')", hocr)
    return head + "".join(map(_hocr_page, pages, transforms))


def _hocr_page(page: str, transform: Transform) -> str:
    def moved(found: re.Match[str]) -> str:
        box = _around(transform, corners(*map(int, found[2].split())))
        return f"{found[1]} {' '.join(map(str, box))}"

    if transform.is_identity:
        return page
    page = re.sub(r"\b(bbox|x_bboxes)((?: -?\d+){4})(?=[;'\"])", moved, page)
    # A baseline holds only within a level box. Tesseract, too, gives turned lines an angle instead.
    return re.sub(r"; baseline \S+ -?[\d.]+", f"; textangle {-transform.angle % 360:.5g}", page)


def _rows(tsv: str) -> list[list[str]]:
    return [line.rstrip("\r").split("\t") for line in tsv.split("\n") if line]


def _box(row: list[str]) -> np.ndarray:
    left, top, width, height = map(int, row[BOX])
    return corners(left, top, left + width, top + height)


def _around(transform: Transform, box: np.ndarray) -> list[int]:
    """Left, top, right and bottom of the rectangle around a box in the source."""
    moved = in_source(transform, box).clip(0, transform.source_size).round()
    return [int(value) for value in (*moved.min(axis=0), *moved.max(axis=0))]


def _line(words: list[list[str]]) -> TextLine:
    texts = [word[TEXT] for word in words]
    confidence = np.average(
        [float(word[CONFIDENCE]) for word in words], weights=[len(text) for text in texts]
    )
    boxes = np.array([_box(word) for word in words])
    return TextLine(" ".join(texts), float(confidence) / 100, _sloped_box(boxes))


def _sloped_box(words: np.ndarray) -> np.ndarray:
    """The rectangle around a line's words that follows their slope. Tesseract's are all level."""
    feet = words[:, 2:].mean(axis=1)
    across, down = (feet[:, None] - feet[None]).reshape(-1, 2).T
    # The median slope between words is deaf to descenders. Words one above another give none.
    beside = across > 2 * np.abs(down)
    slopes = down[beside] / across[beside]
    tilt = np.arctan(np.median(slopes)) if len(slopes) > 3 else 0.0
    axes = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    level = words.reshape(-1, 2) @ axes.T
    return corners(*level.min(axis=0), *level.max(axis=0)) @ axes
