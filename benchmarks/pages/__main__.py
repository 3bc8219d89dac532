"""python -m benchmarks.pages CORPUS_MANIFEST RENDERED_MANIFEST [--only PART ...]

`python -m benchmarks.rendered` makes the second manifest.
"""

import argparse
import json
import os
from pathlib import Path

import cv2

from benchmarks import docs
from benchmarks.pages import ablation, accuracy, figures, harm, speed, tables
from ocr_orient.manifest import read_manifest

PARTS = {
    part.__name__: part
    for part in (
        accuracy.turns,
        accuracy.all_methods,
        accuracy.skew,
        harm.harm,
        harm.calibration,
        ablation.ablation,
        speed.speed,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("rendered", type=Path)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--split", default="test", help="any other is printed and not stored")
    parser.add_argument("--slow", type=int, default=150, help="pages for the slow peers")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    os.environ["OMP_THREAD_LIMIT"] = "1"
    corpus, rendered = (
        [row for row in read_manifest(path) if row.split == options.split]
        for path in (options.corpus, options.rendered)
    )
    for name in options.only:
        results = PARTS[name](corpus, rendered, options.slow)
        print(json.dumps({name: results}))
        if options.split == "test":
            docs.store("pages", {name: results})
    if options.split == "test" and set(stored := docs.stored("pages")) == set(PARTS):
        tables.write(stored, docs.stored("protocol"))
        figures.draw(stored)


if __name__ == "__main__":
    main()
