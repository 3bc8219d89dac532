"""How many turned corpus pages `ocr-orient label` approves, and how many of those are right.

    python -m benchmarks.labels MANIFEST --pages 150

A seeded sample of pages is turned by random angles and labelled with default settings: English
Tesseract and no vision model. A scan's own skew is not in the corpus, so it is taken from our
detector on the page as stored; the labels owe nothing to that detector.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from PIL import Image

import ocr_orient
from benchmarks import docs
from benchmarks.cer import cpu_seconds
from ocr_orient import angles
from ocr_orient.manifest import PAGE_DOMAINS, Row, read_manifest
from ocr_orient.tables import read_table
from ocr_orient_adapters import cli


def true_angle(row: Row, added: float) -> float:
    assert row.angle is not None
    if row.level == "exact":
        return row.angle + added
    own_skew = angles.skew(ocr_orient.detect(row.file).angle - row.angle)
    return row.angle + own_skew + added


def labelled(pages: list[tuple[Row, float]], folder: Path) -> dict[int, float]:
    """The approved angles, by the page's place in the list."""
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    for index, (row, added) in enumerate(pages):
        page = Image.open(row.file).convert("L")
        view = page.rotate(-added, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
        view.save(folder / "pages" / f"{index}.png", compress_level=1)
    manifest = folder / "manifest.csv"
    cli.app(["label", str(folder / "pages"), "-o", str(manifest), "-j1"], standalone_mode=False)
    rows = [row for row in read_table(manifest, ["file"]) if row["status"] == "approved"]
    return {int(Path(row["file"]).stem): float(row["angle"]) for row in rows}


def rates(errors: list[float | None]) -> dict[str, float]:
    approved = [error for error in errors if error is not None]
    return {
        "pages": len(errors),
        "approved": len(approved),
        "within_2_deg": sum(error <= 2 for error in approved),
        "wrong_turn": sum(error > 45 for error in approved),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--pages", type=int, default=150)
    parser.add_argument("--split", default="test")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the pages and labels")
    options = parser.parse_args()
    rows = read_manifest(options.manifest)
    rows = [row for row in rows if row.split == options.split and row.domain in PAGE_DOMAINS]
    rng = random.Random(0)
    pages = [(row, rng.uniform(0, 360)) for row in rng.sample(rows, len(rows))][: options.pages]
    with tempfile.TemporaryDirectory() as scratch:
        found = labelled(pages, options.keep or Path(scratch))
    errors = [
        abs(angles.difference(found[index], true_angle(*page))) if index in found else None
        for index, page in enumerate(pages)
    ]
    scored = [(row, error) for (row, _), error in zip(pages, errors, strict=True)]
    results = {
        "split": options.split,
        "all": rates(errors),
        **{name: rates([e for row, e in scored if row.domain == name]) for name in PAGE_DOMAINS},
        "misses": {f"{r.source}/{r.file.name}": round(e, 1) for r, e in scored if e and e > 2},
    }
    docs.store("labels", results)
    print(json.dumps(results, indent=1), f"{cpu_seconds():.0f} s of CPU", sep="\n")


if __name__ == "__main__":
    main()
