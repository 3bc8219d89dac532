"""The files to time, made from a manifest's `test` rows when they are first asked for."""

import itertools
from contextlib import ExitStack

import numpy as np
import pikepdf
from PIL import Image

from benchmarks.everything.jobs import ANGLE
from ocr_orient.manifest import read_manifest
from tests.files.builders import add_page, add_scan

SIZES = {"thumbnail": (300, 424), "A4": (2480, 3508), "A0": (9933, 14043), "48 MP": (6000, 8000)}
DIFFERENT_PAGES = 40


class Inputs:
    def __init__(self, manifest, folder):
        self._rows = [r for r in read_manifest(manifest) if (r.split, r.angle) == ("test", 0)]
        self._folder = folder

    def get(self, kind, size):
        """The path of an input. `size` is one of `SIZES`, or a count."""
        path = self._folder / f"{size}-{kind}"
        if not path.exists():
            make = {
                "scan.pdf": self._scan,
                "scan.tif": self._tiff,
                "text.pdf": self._text,
                "pages": self._pages,
                "lines": self._crops,
                "words": self._crops,
                "photo.jpg": self._photo,
            }
            make.get(kind, self._image)(path, size)
        return path

    def _of(self, domain):
        return [row for row in self._rows if row.domain == domain]

    def _image(self, path, size):
        """A tinted, grainy scan. A0 holds sixteen pages; one named `upright` is not turned."""
        pages = [row.gray() for row in self._of("documents") if row.source == "old-books"]
        across = 4 if size == "A0" else 1
        width, height = (side // across for side in SIZES[size])
        sheet = Image.new("L", SIZES[size], 255)
        for number in range(across**2):
            page = Image.fromarray(pages[number % len(pages)]).resize((width, height))
            sheet.paste(page, (number % across * width, number // across * height))
        if "upright" not in path.name:
            sheet = sheet.rotate(-ANGLE, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
        grain = np.random.default_rng(0).integers(0, 6, sheet.size[::-1], np.uint8)
        gray = np.asarray(sheet) // 10 * 9 + grain
        settings = {"compression": "tiff_lzw"} if path.suffix == ".tif" else {"compress_level": 1}
        Image.fromarray(np.dstack([gray + 12, gray + 6, gray])).save(
            path, dpi=(300, 300), **settings
        )

    def _photo(self, path, size):
        book = next(row for row in self._of("warped") if row.source == "open-books")
        Image.open(book.file).convert("RGB").resize(SIZES[size]).save(path)

    def _bilevel(self, count):
        """A4 at 200 dpi, each page skewed and every other one turned."""
        rng = np.random.default_rng(0)
        for number, row in enumerate(self._of("documents")[::3][: min(count, DIFFERENT_PAGES)]):
            page = Image.fromarray(row.gray()).resize((1654, 2339))
            page = page.rotate(rng.uniform(-3, 3), Image.Resampling.BILINEAR, fillcolor=255)
            level = 0.75 * np.median(page)
            yield Image.fromarray(np.rot90(np.asarray(page) > level, number % 2))

    def _scan(self, path, count):
        pdf = pikepdf.new()
        for page in self._bilevel(count):
            add_scan(pdf, page, "ccitt", dpi=200)
        pdf.save(path.with_suffix(".part"))
        repeat(path.with_suffix(".part"), count, path)

    def _tiff(self, path, count):
        first, *rest = itertools.islice(itertools.cycle(self._bilevel(count)), count)
        first.save(path, save_all=True, append_images=rest, compression="group4", dpi=(200, 200))

    def _text(self, path, count):
        pdf = pikepdf.new()
        line = "(Sixty lines of running text, set by software, fill each page of this file.) ' "
        for number in range(count):
            add_page(pdf, f"BT /F 10 Tf 12 TL 50 760 Td {line * 60} ET", (612, 792))
            pdf.pages[-1].Rotate = 90 * (number % 2)
        pdf.save(path)

    def _pages(self, path, count):
        """A folder of small JPEGs, every other one turned."""
        path.mkdir()
        rows = self._of("receipts")[:DIFFERENT_PAGES]
        pages = [Image.fromarray(np.rot90(r.gray(), n % 2)) for n, r in enumerate(rows)]
        for number, page in zip(range(count), itertools.cycle(pages)):
            page.save(path / f"{number}.jpg")

    def _crops(self, path, count):
        path.mkdir()
        rows = self._of(path.name.partition("-")[2])
        for number, row in zip(range(count), itertools.cycle(rows)):
            Image.open(row.file).convert("RGB").save(path / f"{number}.bmp")


def repeat(source, count, path):
    """Write a PDF of so many pages: the source's first, or all of them over again."""
    pdf = pikepdf.new()
    with ExitStack() as copies:
        while len(pdf.pages) < count:
            pages = copies.enter_context(pikepdf.open(source)).pages
            pdf.pages.extend(pages[: count - len(pdf.pages)])
        pdf.save(path)
