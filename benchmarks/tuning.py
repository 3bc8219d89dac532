"""Does `ocr-orient train` learn a kind of page that training lacks, and keep the rest?

    python -m benchmarks.tuning CORPUS_MANIFEST

The kind is an invented script. 50 pages teach it, and 200 others measure it.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks import docs
from ocr_orient.manifest import PAGE_DOMAINS, read_manifest
from ocr_orient.training.page.tuning import accuracy
from ocr_orient.training.synthetic.scan import scanned
from ocr_orient.training.synthetic.sheet import Sheet
from ocr_orient.training.tuning import finetune

TEACHING, HELD_OUT = 50, 200


def alphabet(size, thickness):
    """Thirty glyphs of random strokes, with the same shapes at every call."""
    shapes, glyphs = np.random.default_rng(1), []
    for _ in range(30):
        glyph = np.zeros((96, 64), np.uint8)
        points = shapes.integers(0, 4, (5, 2)) * (16, 20) + (8, 18)
        cv2.polylines(glyph, [points.astype(np.int32)], False, 255, thickness, cv2.LINE_AA)
        glyphs.append(cv2.resize(glyph, (size * 2 // 3, size), interpolation=cv2.INTER_AREA))
    return glyphs


def invented_page(rng):
    """Centred lines between equal margins, so that only the glyphs say which way is up."""
    size, sheet = rng.randint(16, 30), Sheet(np.zeros((1200, 880), np.uint8))
    glyphs = alphabet(size, rng.randint(5, 10))
    glyphs += [np.zeros_like(glyphs[0])] * 6
    margin = rng.randint(60, 400)
    for y in range(margin, 1200 - margin, round(size * rng.uniform(1.1, 1.8))):
        line = np.hstack(rng.choices(glyphs, k=round(rng.uniform(500, 1100) / size)))
        sheet.stamp(line, (880 - line.shape[1]) / 2, y)
    return scanned(rng, 255 - sheet.ink)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--split", default="test", help="the real images to check forgetting on")
    options = parser.parse_args()
    real = [row for row in read_manifest(options.corpus) if row.split == options.split]
    with TemporaryDirectory() as name:
        folder, lines = Path(name), ["file,angle,split"]
        for number in range(TEACHING + HELD_OUT):
            cv2.imwrite(str(folder / f"{number}.bmp"), invented_page(Random(number)))
            lines.append(f"{number}.bmp,0,{'train' if number < TEACHING else 'val'}")
        (folder / "manifest.csv").write_text("\n".join(lines))
        models, started = folder / "models", time.perf_counter()
        (outcome,) = finetune(read_manifest(folder / "manifest.csv"), models, options.minutes, 0)
        results = {"seconds": round(time.perf_counter() - started), "invented": outcome._asdict()}
        for key, domains in (("pages", PAGE_DOMAINS), ("scene_text", ("scene_text",))):
            rows = [row for row in real if row.domain in domains]
            results[key] = {"before": accuracy(None, rows), "after": accuracy(models, rows)}
    print(json.dumps(results, indent=1))
    docs.store("tuning", {"minutes": options.minutes} | results)


if __name__ == "__main__":
    main()
