"""Fine-tune the shipped page models on a user's pages, without forgetting the rest."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch.nn import functional as F

from ocr_orient import angles, evaluation, manifest, runtime
from ocr_orient.manifest import Row
from ocr_orient.page import views
from ocr_orient.page.cascade import Cascade
from ocr_orient.training import loop
from ocr_orient.training.page import calibration, examples, rehearsal
from ocr_orient.training.page.lessons import Batch, Lesson, lessons
from ocr_orient.training.page.networks import PageNetworks
from ocr_orient.training.page.pool import Pool

BATCH = Batch(expert=2, resolver=48, scout=4)  # Of the user's pages, and as many again rehearsed.
RATE = 2.5e-4
STEPS_A_PAGE = 60
REHEARSAL_WEIGHT = 4.0
MAX_SIDE = 1500  # Larger pages are shrunk, so that thousands fit in memory.
MAX_HELD_OUT = 400
PRIOR_STRENGTH = 30.0  # A few held-out pages only nudge the shipped calibration.


def finetune(
    rows: Sequence[Row], folder: Path, minutes: float, seed: int = 0
) -> tuple[float, float]:
    """Learn from the `train` rows, and write the result into a model folder.

    Against forgetting, half of each batch is bundled images, on which the networks must keep the
    shipped ones' answers. The other rows recalibrate the confidence, and choose nothing.

    Returns:
        The share of those other rows whose angle is found to 15°, before and after.

    Raises:
        InputError: An image is unreadable, or stands in two splits.
    """
    pixels = [_shrunk(row.gray()) for row in rows]
    manifest.check_leakage(rows, map(manifest.pixel_hash, pixels))
    learn = [index for index, row in enumerate(rows) if row.split == "train"]
    own = examples.from_rows([rows[i] for i in learn], [pixels[i] for i in learn])
    shares = {row.domain: 0.15 if row.angle is None else 1.0 for row in rows}
    new = Pool(own, dict.fromkeys(Batch._fields, shares))
    old = Pool(rehearsal.load(), rehearsal.MIXES)

    networks = PageNetworks()
    networks.load(runtime.SHIPPED)
    shipped = copy.deepcopy(networks).to(loop.DEVICE).requires_grad_(False)

    def loss() -> torch.Tensor:
        for network in (*networks.children(), *shipped.children()):
            network.eval()  # A few pages must not move the normalisation's statistics.
        learning = [lesson.loss() for lesson in lessons(networks, new, BATCH)]
        drift = [_drift(networks, lesson) for lesson in lessons(shipped, old, BATCH)]
        return torch.stack(learning).sum() + REHEARSAL_WEIGHT * torch.stack(drift).sum()

    schedule = loop.Schedule(STEPS_A_PAGE * len(own), RATE, minutes, weight_decay=0, seed=seed)
    with tempfile.TemporaryDirectory() as run:
        loop.train(networks, loss, lambda: 0.0, schedule, Path(run))
    networks.save(folder)

    held = [row for row in rows if row.split != "train"]
    held = Random(seed).sample(held, min(len(held), MAX_HELD_OUT))
    calibration.calibrate(folder, held, runtime.Model("resolver").settings, PRIOR_STRENGTH)
    return accuracy(None, held), accuracy(folder, held)


def accuracy(models: Path | None, rows: Sequence[Row]) -> float:
    """The share of the images with text that are found to 15°, at seeded random angles."""
    cascade, rng, right = Cascade(models, threads=1), Random(1), []
    for row in rows:
        if row.angle is not None:
            angle = rng.randrange(4) * 90 + rng.choice([0, rng.uniform(-45, 45)])
            found = cascade.detect(evaluation.turned(row.gray(), angle))
            right.append(abs(angles.difference(found.angle, row.angle + angle)) <= 15)
    return float(np.mean(right))


def _drift(networks: PageNetworks, shipped: Lesson) -> torch.Tensor:
    with loop.fast_math():
        now, then = networks.get_submodule(shipped.network)(shipped.views), shipped.answer
    drift = F.kl_div(now.ring.log_softmax(1), then.ring.softmax(1), reduction="batchmean")
    drift = drift + 0.05 * F.mse_loss(now.text, then.text)
    return drift + 6 * F.mse_loss(now.spots, then.spots) if shipped.network == "scout" else drift


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    scale = min(1, MAX_SIDE / views.side(pixels))
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
