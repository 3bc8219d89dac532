"""What a PDF page is made of, read from its drawing commands without rendering it."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ocr_orient import Detection, Status, angles
from ocr_orient_adapters.pdf import geometry
from ocr_orient_adapters.pdf.geometry import Sheet

_GRID = 64  # Cells a side, on which the images' cover is measured.
_SAMPLE = 300  # Characters that vote on a page's direction.
MAX_SLANT_DEG = 20  # Text that is further than this from a quarter turn votes for none.
# The share of the characters that must agree. To turn a page takes more than to leave it.
_TO_LEAVE, _TO_TURN = 0.6, 0.75
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


@dataclass
class Layout:
    """A census of what a page draws.

    Attributes:
        images: Each image's placement, from the unit square to the page.
        texts: How many visible runs of text it has.
        shapes: How many paths and shadings it has.
        plain: Nothing is clipped, translucent or nested in a form.
    """

    images: list[np.ndarray] = field(default_factory=list)
    texts: int = 0
    shapes: int = 0
    plain: bool = True

    @property
    def is_one_image(self) -> bool:
        """Whether one image is all there is to see. An invisible OCR layer may lie over it."""
        return self.plain and len(self.images) == 1 and not self.texts and not self.shapes

    def image_cover(self, sheet: Sheet) -> float:
        """The share of the visible page that lies under images."""
        covered = np.zeros((_GRID, _GRID), bool)
        to_grid, square = sheet.to_pixels((_GRID, _GRID)), geometry.corners((0, 0, 1, 1))
        for placement in self.images:
            box = geometry.bounds(geometry.apply(to_grid @ placement, square))
            left, top, right, bottom = np.nan_to_num(box).clip(0, _GRID).round().astype(int)
            covered[top:bottom, left:right] = True
        return float(covered.mean())


def read_layout(page: pdfium.PdfPage) -> Layout:
    """Count a page's objects, also those within forms."""
    layout = Layout()
    count = raw.FPDFPage_CountObjects(page)
    _count(layout, (raw.FPDFPage_GetObject(page, index) for index in range(count)), np.eye(3))
    return layout


def text_direction(page: pdfium.PdfPage, sheet: Sheet) -> tuple[Detection | None, int]:
    """The quarter turn of the visible characters, if there are any, and about how many."""
    text = page.get_textpage()
    try:
        total = text.count_chars()
        step = max(1, total // _SAMPLE)
        shown = [i for i in range(0, total, step) if _is_visible(text, i, sheet)]
        votes = Counter(_quarter(text, index, sheet) for index in shown)
    finally:
        text.close()
    if not shown:
        return None, 0
    turn = max((0, 90, 180, 270), key=lambda quarter: votes[quarter])
    share = votes[turn] / len(shown)
    status = Status.SURE if share >= (_TO_TURN if turn else _TO_LEAVE) else Status.MIXED
    return Detection(float(turn), share, status), len(shown) * step


def _count(layout: Layout, objects: Iterator[raw.FPDF_PAGEOBJECT], outer: np.ndarray) -> None:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            layout.texts += raw.FPDFTextObj_GetTextRenderMode(item) not in _INVISIBLE
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            layout.images.append(outer @ _placement(item))
            clips = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(item))
            layout.plain &= clips <= 0 and not raw.FPDFPageObj_HasTransparency(item)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            before = len(layout.images)
            count = raw.FPDFFormObj_CountObjects(item)
            inner = (raw.FPDFFormObj_GetObject(item, index) for index in range(count))
            _count(layout, inner, outer @ _placement(item))
            layout.plain &= len(layout.images) == before
        else:
            layout.shapes += 1


def _placement(item: raw.FPDF_PAGEOBJECT) -> np.ndarray:
    m = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, m)
    return geometry.from_pdf((m.a, m.b, m.c, m.d, m.e, m.f))


def _is_visible(text: pdfium.PdfTextPage, index: int, sheet: Sheet) -> bool:
    item = raw.FPDFText_GetTextObject(text, index)
    if not item or raw.FPDFText_GetUnicode(text, index) == ord(" "):
        return False
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    red, green, blue, alpha = (ctypes.c_uint(255) for _ in range(4))
    raw.FPDFText_GetFillColor(text, index, red, green, blue, alpha)
    left, bottom, right, top = sheet.box
    inside = left <= x.value <= right and bottom <= y.value <= top
    return inside and alpha.value > 0 and raw.FPDFTextObj_GetTextRenderMode(item) not in _INVISIBLE


def _quarter(text: pdfium.PdfTextPage, index: int, sheet: Sheet) -> int | None:
    """A character's clockwise turn as shown, or `None` if it is slanted or mirrored."""
    m = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, m)
    if m.a * m.d < m.b * m.c and not _draws_own_glyphs(text, index):
        return None
    upside_down = raw.FPDFText_GetFontSize(text, index) < 0
    angle = sheet.rotation - math.degrees(math.atan2(m.b, m.a)) + 180 * upside_down
    return angles.turn(angle) if abs(angles.skew(angle)) <= MAX_SLANT_DEG else None


def _draws_own_glyphs(text: pdfium.PdfTextPage, index: int) -> bool:
    """Whether the font is of Type 3. Those often flip the page's y axis, and flip it back."""
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text, index))
    length = ctypes.c_size_t()
    raw.FPDFFont_GetFontData(font, None, 0, length)
    return length.value == 0
