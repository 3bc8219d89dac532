"""`python -m ocr_orient.training.page MANIFEST`: reproduce the shipped page models."""

import argparse
import logging
import math
import os
from pathlib import Path

import torch

from ocr_orient.manifest import read_manifest
from ocr_orient.training.loop import Schedule
from ocr_orient.training.page.lessons import Batch
from ocr_orient.training.page.networks import PageNetworks
from ocr_orient.training.page.train import train


def main() -> None:
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("manifest", type=Path)
    add("--run", type=Path, default=Path("runs/page"), help="checkpoints; a rerun resumes")
    add("--start", type=Path, help="a model folder to go on from, in place of random weights")
    add("--steps", type=int, default=40_000, help="length of the schedule")
    add("--minutes", type=float, default=math.inf, help="compress the schedule to this time")
    add("--rate", type=float, default=6e-3, help="peak learning rate")
    add("--batch", type=int, nargs=3, default=(320, 1280, 256), help="expert, resolver, scout")
    add("--pages", type=int, default=10_000, help="pages to render; each brings six signs")
    add("--workers", type=int, default=os.cpu_count(), help="processes that render")
    add("--seed", type=int, default=0, help="for the weights, the rendering and the batches")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    torch.manual_seed(options.seed)
    networks = PageNetworks()
    if options.start:
        networks.load(options.start)
    train(
        networks,
        read_manifest(options.manifest),
        options.run,
        Schedule(options.steps, options.rate, options.minutes, seed=options.seed),
        batch=Batch(*options.batch),
        pages=options.pages,
        workers=options.workers,
    )
    networks.save(options.run / "models")


if __name__ == "__main__":
    main()
