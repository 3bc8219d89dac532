"""What the training commands share: their options and their worker processes."""

import argparse
import logging
import math
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import torch

from ocr_orient.training.synthetic import fonts, text


def parse(
    name: str, *, steps: int, rate: float, batch: int | tuple[int, ...], rendered: int
) -> argparse.Namespace:
    """Read the command line, with these defaults, then start logging and seed torch."""
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("manifest", type=Path)
    add("--run", type=Path, default=Path("runs", name), help="checkpoints; a rerun resumes")
    add("--start", type=Path, help="a model folder to go on from, in place of random weights")
    add("--steps", type=int, default=steps, help="length of the schedule")
    add("--minutes", type=float, default=math.inf, help="compress the schedule to this time")
    add("--rate", type=float, default=rate, help="peak learning rate")
    sizes = len(batch) if isinstance(batch, tuple) else None
    add("--batch", type=int, nargs=sizes, default=batch, help="examples a step, for each network")
    add("--rendered", type=int, default=rendered, help="pages or texts to render beforehand")
    add("--workers", type=int, default=os.cpu_count(), help="processes that make them")
    add("--seed", type=int, default=0, help="for the weights, the rendering and the batches")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(options.seed)
    return options


def workers(
    count: int, start: Callable[..., None] | None = None, arguments: tuple = ()
) -> ProcessPoolExecutor:
    """Processes that inherit the fonts and texts, and each call `start`. Precede any GPU use."""
    fonts.families(False)
    text.languages(False)
    cv2.setNumThreads(0)  # Its thread pool does not survive a fork.
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), start, arguments)
