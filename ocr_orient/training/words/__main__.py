"""`python -m ocr_orient.training.words MANIFEST`: reproduce the shipped word reader."""

from ocr_orient.manifest import read_manifest
from ocr_orient.training import command, export
from ocr_orient.training.loop import Schedule
from ocr_orient.training.synthetic import lettering
from ocr_orient.training.words.network import Reader
from ocr_orient.training.words.save import calibrate, save
from ocr_orient.training.words.train import train


def main() -> None:
    options = command.parse("words", steps=40_000, rate=2e-3, batch=512, rendered=1_500_000)
    reader = Reader()
    if options.start:
        export.load_weights(reader, "words", options.start)
    with command.workers(options.workers) as workers:
        stock = lettering.prepare(options.rendered, options.seed, workers)
    schedule = Schedule(options.steps, options.rate, options.minutes, checks=20, seed=options.seed)
    rows = read_manifest(options.manifest)
    train(reader, rows, stock, options.run, schedule, options.batch)
    save(reader, options.run / "models")
    calibrate(options.run / "models", [r for r in rows if (r.domain, r.split) == ("words", "val")])


if __name__ == "__main__":
    main()
