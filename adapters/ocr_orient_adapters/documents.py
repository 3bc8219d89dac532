"""One interface to the pages of any supported file, and a way to share them among processes."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from PIL import Image

from ocr_orient import Detection, Transform, decoding
from ocr_orient.errors import InputError, OrientError, UsageError
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import PageRecord

Result = TypeVar("Result")

# The format that a file's name promises.
FORMATS = {
    ".pdf": "PDF",
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif"), "JPEG"),
    ".png": "PNG",
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    ".webp": "WEBP",
    ".bmp": "BMP",
    **dict.fromkeys((".heic", ".heif"), "HEIF"),
}
# Fewer pages than this take less time than starting a process for them.
_MIN_SHARE = 4


class NoSuchPageError(UsageError):
    """A file has none of the chosen pages. In a folder, that only means that it is left alone."""


class Page(ABC):
    """One page, as a viewer shows it. It is valid until its document gives out the next."""

    number: int
    upright_by_tag = False

    @property
    @abstractmethod
    def view(self) -> np.ndarray:
        """Gray pixels to judge it by, got in the quickest way."""

    @abstractmethod
    def image(self) -> Image.Image:
        """The whole page: an image's own pixels, or a PDF page at the chosen dpi."""

    @abstractmethod
    def detect(self) -> tuple[Detection, str]:
        """The direction of its text, and what that was found from."""

    def was_deskewed(self) -> bool:
        """Whether it shows that an earlier run deskewed it. Pixels cannot."""
        return False

    @abstractmethod
    def plan(self, correction: float) -> Any:
        """How its document's writer is to turn it. The result has a 2 x 3 `matrix`."""

    @abstractmethod
    def plan_dewarp(self, correction: float) -> Transform | str:
        """How to turn and flatten its photo; otherwise what forbids that, or nothing if flat."""

    @abstractmethod
    def corrected(self, move: Transform) -> Image.Image:
        """Its own pixels, moved. For a PDF, the move must come from `plan_dewarp`."""


class Document(ABC):
    """An open file. `resources` holds whatever must be closed with it."""

    format: str
    page_count: int

    def __init__(self, path: Path, options: Options, resources: ExitStack) -> None:
        self.path, self.options, self.resources = path, options, resources

    @abstractmethod
    def page(self, number: int) -> Page:
        """A page, counted from 1."""

    @abstractmethod
    def obstacle(self, changes: Sequence[PageRecord]) -> OrientError | str:
        """Why these changes cannot be written without loss: an error, a remark, or nothing."""

    @abstractmethod
    def write(self, changes: Sequence[PageRecord], file: BinaryIO) -> str:
        """Write the file with these changes. Returns what was not carried over exactly, if any."""

    def chosen_pages(self) -> list[int]:
        """The numbers of the pages that the options ask for."""
        last = max(self.options.corrections or [0])
        if last > self.page_count:
            raise UsageError(f"{self.path}: no page {last}; it has {self.page_count}")
        numbers = self.options.page_numbers(self.page_count)
        if self.options.pages and not numbers and self.options.corrections is None:
            raise NoSuchPageError(f"{self.path}: --pages picks none of its {self.page_count}")
        return numbers

    def map(self, function: Callable[[Page], Result], numbers: Sequence[int]) -> Iterator[Result]:
        """Apply a picklable function to some pages, in `options.jobs` processes and any order."""
        jobs = min(self.options.jobs, len(numbers) // _MIN_SHARE)
        if jobs <= 1:
            yield from (function(self.page(number)) for number in numbers)
            return
        from ocr_orient_adapters.workers import CrashError, run_all

        # Each share opens the file anew, so their count must not grow with the pages.
        size = max(_MIN_SHARE, math.ceil(len(numbers) / (8 * jobs)))
        shares = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        work = partial(_map_share, function, self.path, self.options)
        for _, results in run_all(work, shares, jobs):
            if isinstance(results, CrashError):
                raise CrashError(self.path)
            yield from results


@contextmanager
def open_document(path: Path, options: Options) -> Iterator[Document]:
    """Open a PDF or an image file, by what it holds and whatever its name.

    Raises:
        InputError: It is missing, empty, damaged, too large or of another type.
        PasswordError: It is encrypted, and the password is missing or wrong.
    """
    start = decoding.header(path)
    with ExitStack() as resources:
        # Viewers allow junk before a PDF's header, but an image's metadata may quote one.
        if start.startswith(b"%PDF-") or (b"%PDF-" in start and named_format(path) in ("PDF", "")):
            from ocr_orient_adapters.pdf.document import PdfDocument

            yield PdfDocument(path, options, resources)
        else:
            from ocr_orient_adapters.image_files.document import ImageDocument

            yield ImageDocument(path, options, resources)


def named_format(path: Path) -> str:
    """The format that a file's name promises, or nothing for a name that we do not know."""
    return FORMATS.get(path.suffix.lower(), "")


def documents_in(folder: Path) -> list[Path]:
    """Every PDF and image under a folder, hidden files aside, in order.

    Raises:
        InputError: It is no folder, or holds none.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    found = [p for p in sorted(folder.rglob("[!.]*")) if named_format(p) and not p.is_dir()]
    if not found:
        raise InputError(f"{folder}: holds no PDF or image")
    return found


def read_pages(
    path: str | os.PathLike[str],
    *,
    pages: str | None = None,
    password: str | None = None,
    dpi: float = 300,
) -> Iterator[tuple[int, Image.Image]]:
    """Yield the number and the image of each chosen page of a PDF or an image file.

    Pages come as a viewer shows them, with `info["dpi"]` where it is known. `dpi` is for PDFs.
    """
    with open_document(Path(path), Options(pages=pages, password=password, dpi=dpi)) as document:
        for number in document.chosen_pages():
            yield number, document.page(number).image().copy()


def _map_share(
    function: Callable[[Page], Result], path: Path, options: Options, numbers: Sequence[int]
) -> list[Result]:
    with open_document(path, options) as document:
        return [function(document.page(number)) for number in numbers]
