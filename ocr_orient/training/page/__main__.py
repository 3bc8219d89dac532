"""`python -m ocr_orient.training.page MANIFEST`: reproduce the shipped page models."""

from ocr_orient.manifest import read_manifest
from ocr_orient.training import command
from ocr_orient.training.loop import Schedule
from ocr_orient.training.page import calibration
from ocr_orient.training.page.lessons import Batch
from ocr_orient.training.page.networks import PageNetworks
from ocr_orient.training.page.train import train


def main() -> None:
    batch = Batch(expert=320, resolver=1280, scout=256)
    options = command.parse("page", steps=12_618, rate=6e-3, batch=batch, rendered=8000)
    networks = PageNetworks()
    if options.start:
        networks.load(options.start)
    rows = read_manifest(options.manifest)
    train(
        networks,
        rows,
        options.run,
        Schedule(options.steps, options.rate, options.minutes, seed=options.seed),
        batch=Batch(*options.batch),
        pages=options.rendered,
        workers=options.workers,
    )
    networks.save(options.run / "models")
    calibration.calibrate_on_val(options.run / "models", rows)


if __name__ == "__main__":
    main()
