"""Train the line classifier on upright crops. Equivariance teaches it the other three turns."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.lines.crops import HEIGHT
from ocr_orient.training import loop, strips
from ocr_orient.training.chance import Chance
from ocr_orient.training.lines.network import Classifier
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.synthetic.lettering import Lettering, Stock

log = logging.getLogger(__name__)

Kinds: TypeAlias = Mapping[str, Sequence[np.ndarray]]

WIDTH = 80  # A short window makes every letter count, and costs less.
LETTERING_SHARE = 0.33
# Of the other crops: each kind's share, and the share of those that lose resolution.
MIX = {
    "text": (0.29, 0.2),
    "sign": (0.12, 0.35),
    "figures": (0.12, 0.25),
    "column": (0.04, 0.3),
    "page_lines": (0.24, 0.1),
    "receipt_lines": (0.08, 0.15),
    "lines": (0.035, 0.3),
    "words": (0.075, 0.3),
}


class Batches:
    """Network inputs and their turns (0 to 3), from crops of the kinds in `MIX` and lettering."""

    def __init__(
        self, kinds: Kinds, pictures: Sequence[np.ndarray], stock: Stock | None = None
    ) -> None:
        self._textures = strips.Textures(pictures)
        self._lettering = stock and Lettering(stock, self._textures)
        self._texts = torch.tensor(
            [i for i, text in enumerate(stock.texts) if text.strip()] if stock else [],
            device=DEVICE,
        )
        self._crops = strips.Crops([crop for crops in kinds.values() for crop in crops])
        each = [(MIX[k][0] / len(crops), MIX[k][1]) for k, crops in kinds.items() for _ in crops]
        chances, coarse = torch.tensor(each, dtype=torch.float64, device=DEVICE).T
        self._chances, self._coarse = chances.cumsum(0) / chances.sum(), coarse.float()

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        lettered = round(count * LETTERING_SHARE) if self._lettering else 0
        lots = torch.rand(count - lettered, dtype=torch.float64, device=DEVICE)
        index = torch.searchsorted(self._chances[:-1], lots)
        pixels, seen = self._crops.draw(index, _window)
        stain = Chance(len(index), axes=3).uniform(0, 0.5, 0.3) * pixels.std((1, 2), keepdim=True)
        parts = [(pixels + stain * self._textures.draw(len(index), WIDTH), seen)]
        if self._lettering:
            texts = self._texts[torch.randint(len(self._texts), (lettered,), device=DEVICE)]
            parts.append(self._lettering.draw(texts, _window))
        images, on_side = strips.finish(parts, F.pad(self._coarse[index], (0, lettered), value=0.5))
        return images, 3 * on_side.long()


def loss(classifier: Classifier, images: Tensor, turns: Tensor) -> Tensor:
    """Both networks' cross-entropy."""
    with loop.fast_math():
        both = classifier(images)
    return F.cross_entropy(both.float(), turns.repeat(2), label_smoothing=0.001)


def train(
    classifier: Classifier,
    training: Batches,
    validation: Batches,
    run: Path,
    schedule: loop.Schedule,
    batch: int,
) -> None:
    """Train, keeping what has the least loss on fixed batches from both sources."""
    fixed = [source.draw(batch) for source in (training, validation) for _ in range(8)]
    turns = torch.cat([turns for _, turns in fixed])

    def score() -> float:
        total = 0.0
        for name, network in classifier.named_children():
            logits = torch.cat([network(images) for images, _ in fixed])
            right = (logits.argmax(1) == turns).float().view(2, -1).mean(1)
            log.info("%s: damaged train crops %.4f, damaged val crops %.4f", name, *right.tolist())
            total -= F.cross_entropy(logits, turns).item()
        return total

    loop.train(classifier, lambda: loss(classifier, *training.draw(batch)), score, schedule, run)


def _window(aspect: Tensor) -> strips.View:
    """As much of the crop as fits, with its aspect kept."""
    length = HEIGHT * torch.maximum(aspect, 1 / aspect)
    width = length.clamp(max=WIDTH)
    shift = Chance(len(aspect), axes=3).uniform(-1.6, 1.6, 0.6).clamp(-1, 1)
    return strips.view(aspect, WIDTH, width, width / length, shift)
