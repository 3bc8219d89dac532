"""Train the dewarping networks on synthetic photos of a manifest's flat pages."""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import torch
from torch import Tensor

from ocr_orient.manifest import read_manifest
from ocr_orient.training import loop
from ocr_orient.training.dewarp.loss import batch_loss
from ocr_orient.training.dewarp.network import Networks
from ocr_orient.training.dewarp.photos import draw_batch
from ocr_orient.training.dewarp.pool import Pool, prepare

BATCHES_AT_ONCE = 4  # Making a photo takes many small steps, which a GPU prefers to share.


def main() -> None:
    """Prepare the pages, then train."""
    options = _options()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    cv2.setNumThreads(1)
    rows = read_manifest(options.manifest)
    train_rows, val_rows = ([row for row in rows if row.split == s] for s in ("train", "val"))
    made = prepare(train_rows, options.synthetic, options.seed, options.workers, options.every)
    held = prepare(val_rows, 0, options.seed, options.workers, options.every)
    logging.info("%d textures to train on, %d to choose on", len(made[0]), len(held[0]))

    torch.manual_seed(options.seed)
    networks = Networks()
    training, choosing = (_batches(Pool.of(*part), options.batch) for part in (made, held))
    val = [next(choosing) for _ in range(2 * BATCHES_AT_ONCE)]
    loop.train(
        networks,
        lambda: batch_loss(networks, next(training)),
        lambda: -sum(batch_loss(networks, batch).item() for batch in val) / len(val),
        loop.Schedule(
            options.steps, 3e-3, options.minutes, checks=options.checks, seed=options.seed
        ),
        options.run,
    )


def _batches(pool: Pool, size: int) -> Iterator[dict[str, Tensor]]:
    while True:
        drawn = draw_batch(pool, size * BATCHES_AT_ONCE)
        for start in range(0, size * BATCHES_AT_ONCE, size):
            yield {name: values[start : start + size] for name, values in drawn.items()}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--run", type=Path, required=True, help="the folder for checkpoints")
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="end by then")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--checks", type=int, default=10, help="how often to score on val")
    parser.add_argument("--synthetic", type=int, default=1000, help="pages to render")
    parser.add_argument("--every", type=int, default=1, help="use only every nth row")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


if __name__ == "__main__":
    main()
