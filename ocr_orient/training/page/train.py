"""Train the three page networks together, from a manifest and rendered images."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import torch

from ocr_orient import manifest
from ocr_orient.errors import InputError
from ocr_orient.manifest import Row
from ocr_orient.training import loop
from ocr_orient.training.page import examples
from ocr_orient.training.page.lessons import Batch, lessons
from ocr_orient.training.page.mining import Mining
from ocr_orient.training.page.networks import PageNetworks
from ocr_orient.training.page.pool import Pool

log = logging.getLogger(__name__)

DOMAIN_WEIGHTS = {
    "documents": 0.35,
    "tables_forms": 0.20,
    "receipts": 0.15,
    "screens_slides": 0.15,
    "scene_text": 0.15,
}


def _mix(real: float, pages: float, signs: float, textless: float) -> dict[str, float]:
    return {domain: real * weight for domain, weight in DOMAIN_WEIGHTS.items()} | {
        "rendered_page": pages,
        "rendered_sign": signs,
        "no_text": textless * 0.4,
        "rendered_blank": textless * 0.3,
        "rendered_backdrop": textless * 0.3,
    }


MIXES = {
    "resolver": _mix(real=0.33, pages=0.24, signs=0.08, textless=0.07)
    | {"rendered_specimen": 0.28},
    "scout": _mix(real=0.40, pages=0.40, signs=0.10, textless=0.10),
    "expert": _mix(real=0.17, pages=0.10, signs=0.37, textless=0.08)
    | {"scene_text": 0.08, "rendered_specimen": 0.22},
}
MACRO = dict.fromkeys(MIXES, dict.fromkeys(DOMAIN_WEIGHTS, 1.0))


def train(
    networks: PageNetworks,
    rows: list[Row],
    run: Path,
    schedule: loop.Schedule,
    *,
    batch: Batch,
    pages: int,
    workers: int,
) -> None:
    """Train on the `train` rows and `pages` rendered pages, keeping what is best on `val`.

    Raises:
        InputError: A domain is missing, or a group or an image stands in two splits.
    """
    missing = {*DOMAIN_WEIGHTS, "no_text"} - {row.domain for row in rows if row.split == "train"}
    if missing:
        raise InputError(f"the manifest's train split has no {', '.join(sorted(missing))}")
    # Words are pasted into rendered signs, but not those cut from a photo that is held out.
    held_out = {row.group for row in rows if row.split != "train"}
    rows = [
        row
        for row in rows
        if row.domain in (*DOMAIN_WEIGHTS, "no_text")
        or (row.domain == "words" and row.group not in held_out)
    ]
    with ThreadPoolExecutor(workers) as threads:
        pixels = dict(zip(rows, threads.map(Row.gray, rows), strict=True))
    manifest.check_leakage(rows, map(manifest.pixel_hash, pixels.values()))

    def real(split: str) -> list[examples.Example]:
        chosen = [row for row in rows if row.split == split and row.domain != "words"]
        return examples.from_rows(chosen, [pixels[row] for row in chosen])

    stock = [row for row in rows if row.split == "train"]
    pictures = [pixels[row] for row in stock if row.angle is None]
    words = [pixels[row] for row in stock if row.domain == "words" and row.angle == 0]
    shown = real("train") + examples.rendered(pages, pictures, words, schedule.seed, workers)
    log.info("training on %d images", len(shown))
    training, validation = Pool(shown, MIXES), Pool(real("val"), MACRO)
    mining = Mining(training, [example.domain for example in shown])
    del shown

    def loss() -> torch.Tensor:
        taught = list(lessons(networks, training, batch))
        for lesson in taught:
            mining.note(lesson)
        return torch.stack([lesson.loss() for lesson in taught]).sum()

    loop.train(networks, loss, lambda: score(networks, validation, batch), schedule, run)


def score(networks: PageNetworks, pool: Pool, batch: Batch) -> float:
    """The networks' mean `Lesson.score`, on the same views at every call."""
    torch.manual_seed(0)
    scores: dict[str, list[float]] = {}
    for _ in range(12):
        for lesson in lessons(networks, pool, batch):
            scores.setdefault(lesson.network, []).append(lesson.score())
    log.info(", ".join(f"{name} {fmean(values):.3f}" for name, values in scores.items()))
    return fmean(map(fmean, scores.values()))
