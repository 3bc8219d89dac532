"""An open PDF: pdfium says what its pages show, and pikepdf holds the objects that we edit."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from ocr_orient import Detection, Status, Transform, angles, decoding, moving
from ocr_orient.errors import InputError, SignedError
from ocr_orient_adapters import ink
from ocr_orient_adapters.documents import Document, Page
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.pdf import (
    annotations,
    editing,
    geometry,
    layout,
    objects,
    scans,
    structure,
)
from ocr_orient_adapters.pdf.photos import Photo, replace_photos
from ocr_orient_adapters.pdf.rasterizers import rasterizer
from ocr_orient_adapters.reports import Action, PageRecord
from ocr_orient_adapters.reports.summary import page_list

# Neither pdfium nor PyMuPDF is thread-safe, even across documents.
_LOCK = threading.RLock()
# pdfium keeps each stream that it has read, so it is restarted after about this many bytes.
_CACHE_BYTES = 48_000_000
_MAX_RENDER_PIXELS = 150_000_000  # A0 at 300 dpi. A larger page gets a lower resolution.
_MAX_RENDER_SIDE_PX = 30_000
_STAMP_CHARACTERS = 150  # So little text may be a stamp, on a picture or on outlined letters.


class PdfDocument(Document):
    """A PDF that both libraries can open, and in which they find the same pages."""

    format = "PDF"

    def __init__(self, path: Path, options: Options, resources: ExitStack) -> None:
        super().__init__(path, options, resources)
        self.rasterize = rasterizer(options.rasterizer)
        self.rendering: Any = None  # Another rasterizer's own handle on the file.
        self.pdf, self.password, self.repaired = structure.open_pdf(
            path, options.password, resources
        )
        self._page: pdfium.PdfPage | None = None
        with self.reading():
            self.pages = list(self.pdf.pages)
            self.page_count = len(self.pages)
            self._reader = pdfium.PdfDocument(path, self.password)
            resources.callback(self._close_reader)
            if len(self._reader) != self.page_count:
                raise InputError(f"{path}: damaged (its list of pages is broken)")
        self._bytes_a_page = path.stat().st_size / max(1, self.page_count)
        self._bytes_read = 0.0

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Hold the lock, and report a failure as damage to this file."""
        with _LOCK, decoding.guarded(self.path):
            yield

    def page(self, number: int) -> "PdfPage":
        with self.reading():
            if self._page is not None:
                self._page.close()
            if self._bytes_read > _CACHE_BYTES:
                self._close_reader()
                self._reader, self._bytes_read = pdfium.PdfDocument(self.path, self.password), 0
            self._bytes_read += self._bytes_a_page
            self._page = self._reader[number - 1]
            return PdfPage(self, number, self._page)

    def obstacle(self, changes: Sequence[PageRecord]) -> SignedError | str:
        with self.reading():
            if self.options.break_signatures or not structure.is_signed(self.pdf):
                return ""
        return SignedError(
            f"signed, so left unchanged; {page_list(page.page for page in changes)} would need "
            "turning. --break-signatures does that, and makes the signature invalid"
        )

    def write(self, changes: Sequence[PageRecord], file: BinaryIO) -> str:
        rights = objects.at(self.pdf.Root, "/Perms", "/UR3") is not None
        photos = {c.page: c.move for c in changes if c.action is Action.DEWARPED}
        losses = {
            f"a flattened image replaces the photo on {page_list(photos)}": photos,
            "its signature is no longer valid": structure.is_signed(self.pdf),
            "its Adobe Reader usage rights are no longer valid": rights,
            "its damaged structure was rebuilt": self.repaired,
        }
        turns = [(self.pages[c.page - 1], c.move) for c in changes if c.page not in photos]
        editing.move_pages(self.pdf, turns)
        replace_photos(self, photos)
        structure.save(self.pdf, file)
        return "; ".join(loss for loss, happened in losses.items() if happened)

    def _close_reader(self) -> None:
        with _LOCK:
            self._reader.close()
            self._page = None


class PdfPage(Page):
    """A scan is judged by its pixels, and a born-digital page by its text."""

    def __init__(self, document: PdfDocument, number: int, handle: pdfium.PdfPage) -> None:
        self.document, self.number, self.handle = document, number, handle
        self.source = document.pages[number - 1]
        self.sheet = geometry.Sheet(handle.get_bbox(), handle.get_rotation())

    @cached_property
    def layout(self) -> layout.Layout:
        """What the page draws."""
        with self.document.reading():
            return layout.read_layout(self.handle)

    @cached_property
    def view(self) -> np.ndarray:
        if not self.sheet.shown_size.all():
            return np.full((1, 1), 255, np.uint8)
        with self.document.reading():
            if self.layout.is_one_image and self.document.options.rasterizer == "pdfium":
                quick = scans.quick_view(self.source, self.handle, self.sheet, *self.layout.images)
                if quick is not None:
                    return quick
            return self.document.rasterize(self, self._size(math.inf, decoding.VIEW_PIXELS), False)

    def image(self) -> Image.Image:
        with self.document.reading():
            inches_a_unit = float(self.source.get("/UserUnit", 1)) / 72
            size = self._size(self.document.options.dpi * inches_a_unit, _MAX_RENDER_PIXELS)
            image = Image.fromarray(self.document.rasterize(self, size, True))
        dpi = max(size) / (self.sheet.shown_size.max() * inches_a_unit)
        image.info["dpi"] = (round(dpi) or dpi,) * 2
        return image

    def detect(self) -> tuple[Detection, str]:
        drawn, options = self.layout, self.document.options
        if not (drawn.images or drawn.texts or drawn.shapes) or not self.sheet.shown_size.all():
            return Detection(0.0, 0.0, Status.NO_TEXT), "blank"
        cover = drawn.image_cover(self.sheet)
        by_text, characters = None, 0
        if drawn.texts and cover <= 0.5:
            with self.document.reading():
                by_text, characters = layout.text_direction(self.handle, self.sheet)
        may_be_stamp = characters < _STAMP_CHARACTERS and (cover > 0.15 or drawn.shapes > 300)
        if by_text and not (may_be_stamp and by_text.turn):
            return by_text, "by its text"
        found = options.orienter.detect(self.view)
        if cover > 0.5 or (drawn.images and not by_text and not drawn.shapes):
            return found, "by its pixels"
        # What software drew is level, and any slant in it is by design.
        level = replace(found, angle=float(found.turn))
        if found.status is Status.SURE and abs(found.skew) > layout.MAX_SLANT_DEG:
            level = replace(level, status=Status.MIXED)
        return level, "by its pixels"

    def was_deskewed(self) -> bool:
        with self.document.reading():
            return editing.is_wrapped(self.source)

    def plan(self, correction: float) -> geometry.Move:
        if not angles.skew(correction):
            return geometry.plan_turn(self.sheet, correction)
        with self.document.reading():
            marks = annotations.outline(self.source)
        inked = geometry.apply(np.linalg.inv(self.sheet.to_pixels((1, 1))), ink.outline(self.view))
        return geometry.plan_deskew(self.sheet, correction, np.concatenate([inked, marks]))

    def plan_dewarp(self, correction: float) -> Transform | str:
        if (photo := Photo.on(self)) is None:
            return ""
        move = self.document.options.orienter.plan(photo.image, photo.own_angle(correction))
        return photo.obstacle() or move if move.dewarped else ""

    def corrected(self, move: Transform) -> Image.Image:
        return moving.transformed(Photo.known_on(self).image, move)

    def _size(self, scale: float, max_pixels: int) -> tuple[int, int]:
        """The size of a render at `scale` pixels a unit, or smaller if it would be too large."""
        shown = self.sheet.shown_size
        scale = min(scale, math.sqrt(max_pixels / shown.prod()), _MAX_RENDER_SIDE_PX / shown.max())
        width, height = (max(1, round(side * scale)) for side in shown)
        return width, height
