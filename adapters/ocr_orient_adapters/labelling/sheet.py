"""The manifest that labelling writes. It is also the memory from which a run resumes."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ocr_orient import Detection, Status, angles, images
from ocr_orient.errors import InputError, OutputError
from ocr_orient.tables import read_table, write_table
from ocr_orient_adapters import storage
from ocr_orient_adapters.fixing import thumbnail
from ocr_orient_adapters.labelling.labeller import Label
from ocr_orient_adapters.reports import FileReport, PageRecord
from ocr_orient_adapters.reports.corrections import read_corrections
from ocr_orient_adapters.reports.writing import write_report

FORMAT = 1
APPROVED, REVIEW = "approved", "review"
COLUMNS = (
    *("file", "angle", "status", "split", "group", "origin", "page", "signals", "sigma"),
    *("agreement", "note", "copies", "method", "pixels", "format"),
)
SHARES = {"train": 0.7, "test": 0.2, "val": 0.1}


class Sheet:
    """A manifest's rows by pixel hash. What a person has edited in it is kept.

    Raises:
        OutputError: Another kind of file is in its place.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pages_folder = path.with_name(f"{path.stem}-pages")
        self.review_page = path.with_name(f"{path.stem}-review.html")
        self.rows = {row["pixels"]: row for row in _read(path)} if path.exists() else {}
        self._splits = {row["group"]: row["split"] for row in self.rows.values()}
        self._counts = Counter(row["split"] for row in self.rows.values())

    def name(self, file: Path) -> str:
        """A file's path as the manifest gives it: from its own folder."""
        return Path(os.path.relpath(file.resolve(), self.path.parent.resolve())).as_posix()

    def needs(self, pixels: str, method: str) -> bool:
        """Whether a page is new, or in doubt and not yet tried by this method."""
        row = self.rows.get(pixels)
        return row is None or (row["status"] == REVIEW and row.get("method") != method)

    def place(self, pixels: str, group: str, **where: object) -> None:
        """Record where a page is. A new document joins the split that is furthest behind."""
        if pixels not in self.rows:
            behind = min(SHARES, key=lambda split: (self._counts[split] + 0.5) / SHARES[split])
            split = self._splits.setdefault(group, behind)
            self._counts[split] += 1
            self.rows[pixels] = {"pixels": pixels, "group": group, "split": split}
        self.rows[pixels] |= where

    def set_label(self, pixels: str, label: Label, method: str) -> None:
        """Record what the signals said."""
        fused = label.fused
        failure = label.failure and f"no answer from the vision model: {label.failure}"
        self.rows[pixels] |= {
            "angle": fused and angles.wrap(round(fused.angle, 2)),
            "status": REVIEW if label.doubt else APPROVED,
            "signals": fused and " ".join(fused.signals),
            "sigma": fused and round(fused.sigma, 2),
            "agreement": fused and round(fused.agreement, 3),
            "note": "; ".join(filter(None, (label.doubt, failure))),
            "method": "" if label.failure else method,  # So that the next run asks again.
        }

    def with_status(self, status: str) -> list[dict[str, Any]]:
        """The approved rows, or those to review."""
        return [row for row in self.rows.values() if row["status"] == status]

    def gray(self, row: dict[str, Any]) -> np.ndarray:
        """A row's pixels."""
        return images.pixels(images.load(self.path.parent / row["file"]))

    def save(self) -> None:
        """Write the manifest, whole or not at all."""
        rows = [row | {"format": FORMAT} for row in self.rows.values()]
        columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row if name)]))
        with storage.atomic(self.path) as file:
            file.write(write_table(rows, columns))

    def write_review(self, advice: str) -> None:
        """Write the page on which a person settles the doubtful rows, or remove a stale one."""
        reports = [self._for_review(row) for row in self.with_status(REVIEW)]
        if reports:
            write_report(self.review_page, reports, advice=advice)
        else:
            self.review_page.unlink(missing_ok=True)

    def apply(self, saved: Path) -> int:
        """Approve the pages that a person turned or confirmed on the review page, and count them.

        Raises:
            InputError: The corrections are for other pages.
        """
        count = 0
        for name, corrections in read_corrections(saved).items():
            row = self.rows.get(corrections.checksum)
            if row is None:
                raise InputError(f"{saved}: {name} is not a page of {self.path}, or has changed")
            for page, angle in corrections.pages.items():
                if page not in corrections.guessed:
                    cleared = dict.fromkeys(("sigma", "agreement", "note"))
                    row |= cleared | {"angle": angles.wrap(angle), "status": APPROVED}
                    row["signals"] = "person"
                    count += 1
        return count

    def _for_review(self, row: dict[str, Any]) -> FileReport:
        guess = row["angle"] or 0.0
        found = Detection(guess, 0.0, Status.UNSURE)
        picture = thumbnail(self.gray(row))
        record = PageRecord(1, found, guess, reason=row.get("note", ""), thumbnail=picture)
        return FileReport(row["file"], (record,), checksum=row["pixels"])


def _read(path: Path) -> list[dict[str, Any]]:
    try:
        table = read_table(path, ("file", "angle", "status", "split", "group", "pixels"))
    except InputError as error:
        raise OutputError(f"{error}; label resumes only a manifest that it wrote") from error
    rows = []
    for cells in table:
        status = cells["status"].lower()
        if (cells.number("format") or FORMAT) != FORMAT:
            raise InputError(f"{path}: made by another version of ocr-orient; upgrade it")
        if status not in (APPROVED, REVIEW):
            raise InputError(f"{cells.place}: the status is {APPROVED} or {REVIEW}, not {status!r}")
        rows.append(
            cells
            | {name: cells.number(name) for name in ("angle", "sigma", "agreement")}
            | {"file": cells.path("file"), "status": status, "split": cells["split"].lower()}
            # A row that a person added has no hash, and must not displace another such row.
            | {"pixels": cells["pixels"].lower() or cells["file"]}
        )
    return rows
