"""An open image file, whose pages are its frames."""

import importlib
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

import numpy as np
from PIL import Image

from ocr_orient import Detection, Transform, decoding, images, moving
from ocr_orient.errors import InputError
from ocr_orient_adapters.documents import Document, Page
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import PageRecord

# Each of these modules has `obstacle(page)` and `write(document, changes, file)`.
_WRITERS = {"JPEG": "jpeg", "PNG": "png", "TIFF": "tiff"}


class ImageDocument(Document):
    """Only a TIFF has several pages. The further frames of other formats are not pages."""

    def __init__(self, path: Path, options: Options, resources: ExitStack) -> None:
        super().__init__(path, options, resources)
        self.file = resources.enter_context(decoding.open_image(path))
        # Phones append previews to a JPEG, and Pillow then calls it MPO.
        self.format = "JPEG" if self.file.format == "MPO" else str(self.file.format)
        self._page: ImagePage | None = None
        with decoding.guarded(path):
            self.frame_count = getattr(self.file, "n_frames", 1)
            self.page_count = self.frame_count if self.format == "TIFF" else 1
            if self.format == "TIFF":
                self.file.seek(self.frame_count - 1)
                if self.file.tag_v2.next:  # type: ignore[attr-defined]
                    raise InputError(f"{path}: damaged or truncated (its list of pages is broken)")

    def page(self, number: int) -> "ImagePage":
        if self._page is None or self._page.number != number:
            with decoding.guarded(self.path):
                if self.format == "TIFF":
                    self.file.seek(number - 1)
                decoding.check_size(self.file, self.path)
                self._page = ImagePage(self, number)
        return self._page

    def obstacle(self, changes: Sequence[PageRecord]) -> str:
        causes = (self._writer.obstacle(self.page(change.page)) for change in changes)
        cause = next(filter(None, causes), "")
        if self.frame_count > self.page_count and self.format != "JPEG":
            cause = "its other frames"
        return cause and f"left unchanged, because rewriting it would lose {cause}"

    def write(self, changes: Sequence[PageRecord], file: BinaryIO) -> str:
        return self._writer.write(self, changes, file)

    @property
    def _writer(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{_WRITERS.get(self.format, 'others')}")


class ImagePage(Page):
    """A frame. `orientation` is its EXIF tag, and `stored` the Pillow image that it is read by."""

    def __init__(self, document: ImageDocument, number: int) -> None:
        self.document, self.number, self.stored = document, number, document.file
        self.orientation = images.orientation(self.stored)
        self.upright_by_tag = self.orientation != 1
        self.info = dict(self.stored.info)  # Pillow edits the original as it turns the pixels.

    @cached_property
    def view(self) -> np.ndarray:
        with decoding.guarded(path := self.document.path):
            return images.view(path if self.document.format == "JPEG" else self.image())

    def image(self) -> Image.Image:
        return self._shown

    def detect(self) -> tuple[Detection, str]:
        return self.document.options.orienter.detect(self.view), "by its pixels"

    def plan(self, correction: float) -> Transform:
        if self.document.format != "JPEG":
            return Transform(correction, self.image().size, images.pixel_aspect(self.image()))
        # A JPEG may be turned without ever being decoded whole.
        size, aspect = self.stored.size, images.pixel_aspect(self.stored)
        if self.orientation >= 5:
            size, aspect = size[::-1], 1 / aspect
        return Transform(correction, size, aspect)

    def plan_dewarp(self, correction: float) -> Transform | str:
        move = self.document.options.orienter.plan(self.image(), correction)
        return move if move.dewarped else ""

    def corrected(self, move: Transform) -> Image.Image:
        """The upright pixels, in the frame's own mode."""
        return moving.transformed(self.image(), move)

    def swaps_axes(self, move: Transform) -> bool:
        """Whether the stored rows become columns, through the tag and the move together."""
        return (self.orientation >= 5) != move.swaps_axes

    @cached_property
    def _shown(self) -> Image.Image:
        with decoding.guarded(self.document.path):
            return images.shown(self.stored)
