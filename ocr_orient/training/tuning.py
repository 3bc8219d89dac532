"""Fine-tuning on a user's manifest: which rows teach which model, and which are held out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from ocr_orient.errors import InputError
from ocr_orient.manifest import Row
from ocr_orient.training import lines
from ocr_orient.training.page import tuning as page

HELD_OUT_SHARE = 0.25
_CROP_DOMAINS = ("lines", "words")


class Outcome(NamedTuple):
    """How one model did on the held-out images, as shares of them."""

    model: str
    held_out: int
    before: float
    after: float


def finetune(rows: Sequence[Row], folder: Path, minutes: float, seed: int) -> Iterator[Outcome]:
    """Tune the line classifier on the rows that are crops, and the page models on the others.

    Raises:
        InputError: A model has too few rows to both learn and be checked.
    """
    crops = [row for row in rows if row.domain in _CROP_DOMAINS]
    pages = [row for row in rows if row.domain not in _CROP_DOMAINS]
    parts = [("page models", page.finetune, pages), ("line classifier", lines.finetune, crops)]
    jobs = [(name, tune, _split(name, own, seed)) for name, tune, own in parts if own]
    if not jobs:
        raise InputError("the manifest has no approved rows")
    for name, tune, own in jobs:
        held_out = sum(row.split != "train" and row.angle is not None for row in own)
        yield Outcome(name, held_out, *tune(own, folder, minutes / len(jobs), seed))


def _split(name: str, rows: list[Row], seed: int) -> list[Row]:
    """Keep the manifest's splits if it has both kinds; otherwise hold out some whole groups."""
    labelled = [row for row in rows if row.angle is not None]
    if len({row.split == "train" for row in labelled}) == 2:
        return rows
    groups = sorted({row.group for row in labelled})
    if len(groups) < 2:
        raise InputError(f"the {name} need labelled images from at least two groups or files")
    held = set(Random(seed).sample(groups, max(1, round(HELD_OUT_SHARE * len(groups)))))
    return [replace(row, split="val" if row.group in held else "train") for row in rows]
