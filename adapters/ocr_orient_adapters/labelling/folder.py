"""Labelling every page under a folder, resuming where an earlier run stopped."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from ocr_orient import images
from ocr_orient.errors import InputError, MissingExtraError, OrientError
from ocr_orient.manifest import pixel_hash
from ocr_orient_adapters import storage
from ocr_orient_adapters.documents import documents_in, open_document
from ocr_orient_adapters.labelling.labeller import Labeller
from ocr_orient_adapters.labelling.sheet import Sheet
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.workers import in_threads

PDF_DPI = 200
SAVE_EVERY_S = 15


@dataclass(frozen=True)
class _Page:
    pixels: str
    gray: np.ndarray
    group: str
    where: Mapping[str, object]


@dataclass
class FolderRun:
    """One pass over a folder.

    Attributes:
        method: Names the labeller's settings. A doubtful page is tried again when they change.
        by_folder: Take each folder for one document, and not each file.
        labelled: How many pages this run has labelled.
        unanswered: For how many of them the vision model gave no answer.
        copies: By pixel hash, the pages that repeat an earlier one. They get no row.
        errors: One for each file that could not be read.
    """

    folder: Path
    sheet: Sheet
    labeller: Labeller
    method: str
    options: Options
    by_folder: bool = False
    labelled: int = 0
    unanswered: int = 0
    copies: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    errors: list[OrientError] = field(default_factory=list)
    _seen: dict[str, object] = field(default_factory=dict)

    def run(self, progress: Callable[[int, int], None]) -> None:
        """Label what the sheet lacks. It is saved as the work goes on, and however that ends."""
        exported = self.sheet.pages_folder.resolve()
        files = [p for p in documents_in(self.folder) if exported not in p.resolve().parents]
        self.sheet.save()  # An unwritable target fails now, and not after the work.
        saved = time.monotonic()
        try:
            pages = self._unlabelled(files, progress)
            for page, label in in_threads(
                lambda p: self.labeller(p.gray), pages, self.options.jobs
            ):
                self.sheet.place(page.pixels, page.group, **page.where)
                self.sheet.set_label(page.pixels, label, self.method)
                self.labelled += 1
                self.unanswered += bool(label.failure)
                if time.monotonic() - saved > SAVE_EVERY_S:
                    self.sheet.save()
                    saved = time.monotonic()
            self._tidy()
        finally:
            self.sheet.save()

    def _unlabelled(
        self, files: list[Path], progress: Callable[[int, int], None]
    ) -> Iterator[_Page]:
        for done, path in enumerate(files):
            progress(done, len(files))
            try:
                for page in self._distinct_pages(path):
                    if self.sheet.needs(page.pixels, self.method):
                        yield page
                    else:
                        self.sheet.place(page.pixels, page.group, **page.where)
            except (InputError, MissingExtraError) as error:
                self.errors.append(error)

    def _distinct_pages(self, path: Path) -> Iterator[_Page]:
        origin = self.sheet.name(path)
        group = self.sheet.name(path.parent) if self.by_folder else origin
        with open_document(path, self.options) as document:
            several = document.page_count > 1
            for number in document.chosen_pages():
                gray = images.pixels(document.page(number).image())
                pixels = f"sha256:{pixel_hash(gray)[:32]}"
                if pixels in self._seen:
                    self.copies[pixels].append(f"{origin}, page {number}" if several else origin)
                    continue
                plain = not several and document.format != "PDF"
                file = origin if plain else self._export(gray, path, number, pixels)
                self._seen[pixels] = file
                where = {"file": file, "origin": origin, "page": number if several else None}
                yield _Page(pixels, gray, group, where)

    def _export(self, gray: np.ndarray, path: Path, number: int, pixels: str) -> str:
        """Training reads one plain image a row."""
        target = self.sheet.pages_folder / f"{path.stem[:50]}-{number}-{pixels[-8:]}.png"
        if not target.exists():
            with storage.atomic(target) as file:
                Image.fromarray(gray).save(file, "PNG", compress_level=3)
        return self.sheet.name(target)

    def _tidy(self) -> None:
        """Name each page's copies, and drop the rows whose image is gone or now shows another."""
        current = set(self._seen.values())
        for pixels, row in list(self.sheet.rows.items()):
            if pixels in self._seen:
                row["copies"] = "; ".join(self.copies.get(pixels, ()))
            elif row["file"] in current or not (self.sheet.path.parent / row["file"]).exists():
                del self.sheet.rows[pixels]
