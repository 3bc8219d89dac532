"""`python -m ocr_orient.training.lines MANIFEST`: reproduce the shipped line classifier."""

from collections import defaultdict
from concurrent.futures import Executor

import numpy as np

from ocr_orient.manifest import PAGE_DOMAINS, Row, read_manifest
from ocr_orient.training import command, export
from ocr_orient.training.lines import harvest
from ocr_orient.training.lines.network import Classifier
from ocr_orient.training.lines.save import save
from ocr_orient.training.lines.train import Batches, train
from ocr_orient.training.loop import Schedule
from ocr_orient.training.synthetic import lettering, lines


def real_crops(rows: list[Row], workers: Executor) -> dict[str, list[np.ndarray]]:
    """The rows' lines and words, and lines cut from their pages, upright and by kind."""
    kinds = defaultdict(list)
    for row in rows:
        if row.domain in ("lines", "words") and row.angle is not None:
            kinds[row.domain].append(harvest.upright_crop(row))
    pages = [row for row in rows if row.domain in PAGE_DOMAINS]
    for row, crops in zip(pages, workers.map(harvest.page_lines, pages), strict=True):
        kinds["receipt_lines" if row.domain == "receipts" else "page_lines"] += crops
    return kinds


def main() -> None:
    options = command.parse("lines", steps=40_000, rate=8e-3, batch=1024, rendered=200_000)
    classifier = Classifier()
    if options.start:
        export.load_weights(classifier, "lines", options.start)
    rows = read_manifest(options.manifest)
    training = [row for row in rows if row.split == "train"]
    with command.workers(options.workers) as workers:
        kinds = real_crops(training, workers)
        held = real_crops([row for row in rows if row.split == "val"], workers)
        for line in lines.render(options.rendered, options.seed, workers):
            kinds[line.kind].append(line.pixels)
        stock = lettering.prepare(2 * options.rendered, options.seed, workers)
    pictures = [row.gray() for row in training if row.angle is None]
    sources = Batches(kinds, pictures, stock), Batches(held, pictures)
    schedule = Schedule(
        options.steps, options.rate, options.minutes, weight_decay=0.02, seed=options.seed
    )
    train(classifier, *sources, options.run, schedule, options.batch)
    # Pages give far more lines than the manifest has crops, and easier ones.
    upright = [crop for kind, crops in held.items() for crop in crops[:: 8 if "_" in kind else 1]]
    save(classifier, options.run / "models", upright)


if __name__ == "__main__":
    main()
