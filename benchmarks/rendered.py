"""Render the two sets of damaged pages, in fonts and sentences that training never sees.

    python -m benchmarks.rendered CORPUS_MANIFEST FOLDER

FOLDER gets a manifest whose `val` split is for study and calibration, and whose `test` split is
for reports. A row's `source` is its script. The images are uncompressed: allow 22 GB.
"""

import argparse
from pathlib import Path
from random import Random

import cv2

from ocr_orient.manifest import read_manifest
from ocr_orient.tables import write_table
from ocr_orient.training.synthetic import pages, scan, text

PAGES = {"val": 13000, "test": 5000}
BLANKS_A_PAGE = 0.06


def render(rng, pictures, textless):
    """A damaged image, and its manifest cells."""
    if textless:
        back = pages.render_page(rng, True) if rng.random() < 0.3 else None
        pixels = scan.scanned(rng, pages.compose_textless(rng, pictures), back)
        return pixels, {"angle": "", "domain": "no_text", "source": "textless"}
    page = pages.compose_page(rng, True, pictures, rng.randint(950, 1200))
    script = page.script if page.script in text.MAJOR_SCRIPTS else "other"
    return scan.scanned(rng, page.pixels), {"angle": 0, "domain": page.kind, "source": script}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="its no_text photos become figures")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    corpus, rows = read_manifest(options.corpus), []
    for split, count in PAGES.items():
        pictures = [row.gray() for row in corpus if row.angle is None and row.split == split]
        for number in range(round(count * (1 + BLANKS_A_PAGE))):
            name = f"{split}-{number:04}.bmp"
            pixels, cells = render(Random(name), pictures, textless=number >= count)
            cv2.imwrite(str(options.folder / name), pixels)
            rows.append({"file": name, "split": split, "level": "exact"} | cells)
        (options.folder / "manifest.csv").write_bytes(write_table(rows, list(rows[0])))


if __name__ == "__main__":
    main()
