"""Train the dewarping networks on synthetic photos of a manifest's flat pages."""

import logging
from collections.abc import Iterator

from torch import Tensor

from ocr_orient.manifest import read_manifest
from ocr_orient.training import command, export, loop
from ocr_orient.training.dewarp.export import export_networks
from ocr_orient.training.dewarp.loss import batch_loss
from ocr_orient.training.dewarp.network import Networks
from ocr_orient.training.dewarp.photos import draw_batch
from ocr_orient.training.dewarp.pool import Pool, prepare

BATCHES_AT_ONCE = 4  # Making a photo takes many small steps, which a GPU prefers to share.


def main() -> None:
    """Prepare the pages, train, and export."""
    options = command.parse("dewarp", steps=8654, rate=3e-3, batch=32, rendered=1000)
    rows = read_manifest(options.manifest)
    train_rows, val_rows = ([row for row in rows if row.split == s] for s in ("train", "val"))
    made = prepare(train_rows, options.rendered, options.seed, options.workers)
    held = prepare(val_rows, 0, options.seed, options.workers)
    logging.info("%d textures to train on, %d to choose on", len(made[0]), len(held[0]))

    networks = Networks()
    if options.start:
        export.load_weights(networks, "dewarp", options.start)
    training, choosing = (_batches(Pool.of(*part), options.batch) for part in (made, held))
    val = [next(choosing) for _ in range(2 * BATCHES_AT_ONCE)]
    loop.train(
        networks,
        lambda: batch_loss(networks, next(training)),
        lambda: -sum(batch_loss(networks, batch).item() for batch in val) / len(val),
        loop.Schedule(options.steps, options.rate, options.minutes, seed=options.seed),
        options.run,
    )
    export_networks(networks, options.run / "models")


def _batches(pool: Pool, size: int) -> Iterator[dict[str, Tensor]]:
    while True:
        drawn = draw_batch(pool, size * BATCHES_AT_ONCE)
        for start in range(0, size * BATCHES_AT_ONCE, size):
            yield {name: values[start : start + size] for name, values in drawn.items()}


if __name__ == "__main__":
    main()
