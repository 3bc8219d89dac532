"""Manifests: CSV files that list labelled images, for training and evaluation."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ocr_orient import images
from ocr_orient.errors import InputError
from ocr_orient.tables import Cells, read_table

PAGE_DOMAINS = ("documents", "tables_forms", "receipts", "screens_slides")
NOT_PAGES = ("lines", "words", "warped")  # Domains that are for the other models.


@dataclass(frozen=True)
class Row:
    """One labelled image. Only `file` and `angle` are required in the CSV.

    Attributes:
        file: The image, resolved against the manifest's folder.
        angle: The text's clockwise angle as stored, or `None` for an image without text.
        group: Images of one document or scene; they must share a split.
        level: `exact` if the angle is true to a hundredth of a degree, otherwise `about`.
        text: A word's or line's transcription.
        text_file: A page's transcription.
    """

    file: Path
    angle: float | None
    domain: str
    source: str
    group: str
    split: str
    level: str
    text: str
    text_file: Path | None

    def gray(self) -> np.ndarray:
        """The image's gray pixels, as a viewer shows them."""
        return images.pixels(images.load(self.file))


def read_manifest(path: Path) -> list[Row]:
    """Read every row but those whose `status` is `review`, which hold a mere guess.

    Raises:
        InputError: The file is unreadable, or a row is malformed.
    """
    table = read_table(path, required=("file", "angle"))
    approved = (cells for cells in table if cells.get("status", "").lower() != "review")
    return [_row(cells, path.parent) for cells in approved]


def pixel_hash(pixels: np.ndarray) -> str:
    """Identifies an image by what it shows, whatever its file's name and format."""
    return hashlib.sha256(str(pixels.shape).encode() + pixels.tobytes()).hexdigest()


def check_leakage(rows: Iterable[Row], hashes: Iterable[str]) -> None:
    """Raise `InputError` if a group, or the same pixels, stand in two splits."""
    seen: dict[str, Row] = {}
    for row, digest in zip(rows, hashes, strict=True):
        for key, what in ((row.group, f"the group {row.group}"), (digest, "their pixels")):
            first = seen.setdefault(key, row)
            if first.split != row.split:
                raise InputError(
                    f"{first.file} ({first.split}) and {row.file} ({row.split}) share {what}; "
                    "put them in one split"
                )


def _row(cells: Cells, folder: Path) -> Row:
    angle = cells.number("angle")
    return Row(
        file=folder / cells.path("file"),
        angle=angle,
        domain=cells.get("domain", "").lower() or ("no_text" if angle is None else "documents"),
        source=cells.get("source") or "unnamed",
        group=cells.get("group") or cells["file"],
        split=cells.get("split", "").lower() or "test",
        level=cells.get("level", "").lower() or "about",
        text=cells.get("text") or "",
        text_file=folder / cells.path("text_file") if cells.get("text_file") else None,
    )
