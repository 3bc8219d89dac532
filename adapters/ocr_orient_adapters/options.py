"""Everything that a user can choose about fixing a file, in one object."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from ocr_orient import Orienter, angles
from ocr_orient.errors import UsageError
from ocr_orient.runtime import Folder


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to judge and correct a file's pages.

    Attributes:
        deskew: Correct any angle, not only quarter turns.
        dewarp: Flatten curved and photographed pages: all that need it, or those of these numbers.
        models: A folder made by `ocr-orient train`, in place of the shipped weights.
        pages: The pages to look at, from 1: `"1-3,7,10-"`, `"odd"` or `"even"`. All by default.
        angle: Take the text of those pages to be turned clockwise by this, without looking.
        corrections: The same for single pages, by number. Pages that it lacks are left alone.
        checksum: That of the file for which the corrections were made. Another is refused.
        password: Opens an encrypted PDF.
        rasterizer: What renders PDF pages: `"pdfium"`, `"pymupdf"` or `"pdf2image"`.
        dpi: The resolution at which a PDF's pages are written as images.
        break_signatures: Correct a signed PDF, which makes its signatures invalid.
        in_place: Allow the target to be the source.
        dry_run: Decide, but write nothing.
        thumbnails: Put a small picture of each page in its record.
        jobs: Processes that share the file's pages.
    """

    deskew: bool = True
    dewarp: bool | tuple[int, ...] = False
    models: Folder = None
    pages: str | None = None
    angle: float | None = None
    corrections: Mapping[int, float] | None = None
    checksum: str = ""
    password: str | None = field(default=None, repr=False)
    rasterizer: str = "pdfium"
    dpi: float = 300
    break_signatures: bool = False
    in_place: bool = False
    dry_run: bool = False
    thumbnails: bool = False
    jobs: int = 1

    def __post_init__(self) -> None:
        self.page_numbers(0)
        if self.angle is not None and not math.isfinite(self.angle):
            raise UsageError(f"the angle must be a number of degrees, not {self.angle}")
        if self.angle is not None and not self.deskew and angles.skew(self.angle):
            raise UsageError(f"--angle {self.angle:g} is a skew, which --no-deskew forbids")

    @property
    def orienter(self) -> Orienter:
        """The models, loaded once a process."""
        models = os.fspath(self.models) if self.models else None
        return _orienter(self.deskew, bool(self.dewarp), models)

    def page_numbers(self, page_count: int) -> list[int]:
        """The chosen pages of a file that has this many, in order."""
        chosen = set(range(1, page_count + 1))
        if self.pages is not None:
            chosen &= {n for part in self.pages.split(",") for n in _range(part, page_count)}
        return sorted(chosen if self.corrections is None else chosen & set(self.corrections))

    def dewarps(self, page_number: int) -> bool:
        """Whether this page is to be flattened if it is not flat."""
        return page_number in self.dewarp if isinstance(self.dewarp, tuple) else self.dewarp

    def forced_angle(self, page_number: int) -> float | None:
        """The correction that the user asked for, if any."""
        angle = self.angle if self.corrections is None else self.corrections[page_number]
        return None if angle is None else angles.wrap(float(angle))


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _orienter(deskew: bool, dewarp: bool, models: str | None) -> Orienter:
    return Orienter(deskew=deskew, dewarp=dewarp, models=models)


def _range(part: str, page_count: int) -> range:
    text = re.sub(r"\s*[-\N{EN DASH}]\s*", "-", part.strip().lower())
    if text in ("odd", "even"):
        return range(1 if text == "odd" else 2, page_count + 1, 2)
    if match := re.fullmatch(r"(\d{1,12})(-(\d{0,12}))?", text):
        first = int(match[1])
        last = int(match[3] or max(first, page_count)) if match[2] else first
        if 1 <= first <= last:
            return range(first, min(last, page_count) + 1)
    raise UsageError(f"{part!r} is not a page or a range; write 1-3,7,10- or odd or even")
