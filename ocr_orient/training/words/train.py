"""Train the word reader on rendered lettering and a manifest's `words`. No crop is turned."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.lines.crops import HEIGHT
from ocr_orient.manifest import Row
from ocr_orient.training import loop, strips
from ocr_orient.training.chance import Chance
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.synthetic.lettering import Lettering, Stock
from ocr_orient.training.words.network import MAX_TOKENS, Reader
from ocr_orient.words import alphabet, layout
from ocr_orient.words.alphabet import END, MAX_LENGTH, UNREADABLE

log = logging.getLogger(__name__)

REAL_SHARE = 0.1
_PAD = -1
_PLAIN = re.compile(r"[0-9A-Za-z]{1,25}")


class Batches:
    """Network inputs with their targets, from rendered and real crops."""

    def __init__(self, stock: Stock, rows: Sequence[Row], pictures: Sequence[np.ndarray]) -> None:
        self._textures = strips.Textures(pictures)
        self._lettering = Lettering(stock, self._textures)
        self._real = strips.Crops([row.gray() for row in rows], longest_px=160)
        self._rendered_targets = targets(stock.texts)
        self._real_targets = targets([row.text for row in rows])

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Images, whether each lies on its side, and targets."""
        real_count = max(1, round(count * REAL_SHARE))
        real = torch.randint(len(self._real_targets), (real_count,), device=DEVICE)
        made = torch.randint(len(self._rendered_targets), (count - real_count,), device=DEVICE)
        pixels, seen = self._real.draw(real, _stretched)
        stain = Chance(real_count, axes=3).uniform(0, 0.25, 0.4) * pixels.std((1, 2), keepdim=True)
        parts = [
            (pixels + stain * self._textures.draw(real_count, layout.CANVAS), seen),
            self._lettering.draw(made, _stretched),
        ]
        images, on_side = strips.finish(parts, torch.full((1,), 0.4, device=DEVICE))
        wanted = torch.cat([self._real_targets[real], self._rendered_targets[made]])
        return images, on_side, wanted.long()


def targets(texts: Sequence[str]) -> Tensor:
    """Each text's classes and its closing mark, padded to one length."""
    table = np.full((len(texts), MAX_LENGTH + 1), _PAD, np.int8)
    for row, text in zip(table, texts, strict=True):
        classes = alphabet.encode(text.strip())
        if 2 * len(classes) <= len(text):
            classes = []
        whole = 0 < len(classes) <= MAX_LENGTH
        classes = [*classes[:MAX_LENGTH], END if whole else UNREADABLE]
        row[: len(classes)] = classes
    return torch.from_numpy(table).to(DEVICE)


def loss(reader: Reader, images: Tensor, on_side: Tensor, wanted: Tensor) -> Tensor:
    """The decoder's loss, and two that speed up the encoder: its direction, and its spelling."""
    with loop.fast_math():
        tokens, directions, bias = reader.encoder.encode(images)
        logits = reader.decoder.whole(_previous(wanted), *reader.encoder.memory(tokens), bias)
        spelling = reader.spelling(tokens[:, :MAX_TOKENS])
    reading = F.cross_entropy(
        logits.float().flatten(0, 1), wanted.flatten(), ignore_index=_PAD, label_smoothing=0.03
    )
    whole = (wanted == END).any(1)
    direction = F.nll_loss(directions.float(), 3 * on_side.long(), reduction="none")
    lengths = (wanted > UNREADABLE).sum(1)
    spelled = F.ctc_loss(
        spelling.float().log_softmax(2).transpose(0, 1),
        wanted.clamp(min=UNREADABLE),
        torch.full((len(wanted),), MAX_TOKENS),
        lengths.cpu(),
        reduction="none",
        zero_infinity=True,
    )
    spelled = (spelled * (whole & ~on_side)).sum() / lengths.sum().clamp(min=1)
    return reading + 0.3 * (direction * whole).mean() + 0.4 * spelled


def accuracy(reader: Reader, images: Tensor, wanted: Tensor) -> float:
    """The share of words in which every character is right, ignoring case."""
    folded = torch.tensor(alphabet.FOLDED, device=DEVICE)
    guess = reader(images, _previous(wanted)).argmax(2)
    return ((folded[guess] == folded[wanted]) | (wanted == _PAD)).all(1).float().mean().item()


def train(
    reader: Reader, rows: list[Row], stock: Stock, run: Path, schedule: loop.Schedule, batch: int
) -> None:
    """Train on the `train` rows and the stock, keeping what is best on `val` and rendered words."""
    labelled = [row for row in rows if row.text and row.domain in ("words", "lines")]
    pictures = [row.gray() for row in rows if row.split == "train" and row.angle is None]
    real = [row for row in labelled if row.split == "train"]
    # What real signs say is also worth seeing in many fonts.
    said = [row.text for row in real if row.domain == "words" and _PLAIN.fullmatch(row.text)]
    texts = stock.texts + said * (len(stock.texts) // 12 // (len(said) + 1))
    batches = Batches(stock._replace(texts=texts), real, pictures)
    held = [row for row in labelled if row.split == "val" and row.domain == "words"]
    val_images = torch.from_numpy(np.stack([layout.lay_out(row.gray()) for row in held])).to(DEVICE)
    val_targets = targets([row.text for row in held]).long()
    fixed = [batches.draw(batch)[::2] for _ in range(8)]

    def score() -> float:
        real = accuracy(reader, val_images, val_targets)
        rendered = sum(accuracy(reader, *pair) for pair in fixed) / len(fixed)
        log.info("val words %.3f, rendered words %.3f", real, rendered)
        return (real + 4 * rendered) / 5  # A few hundred real words alone would choose by luck.

    loop.train(reader, lambda: loss(reader, *batches.draw(batch)), score, schedule, run)


def _previous(wanted: Tensor) -> Tensor:
    return F.pad(wanted[:, :-1].clamp(min=END), (1, 0), value=END)


def _stretched(aspect: Tensor) -> strips.View:
    width = HEIGHT * torch.maximum(aspect, 1 / aspect) ** layout.STRETCH
    whole = torch.ones_like(aspect)
    return strips.view(
        aspect, layout.CANVAS, width.clamp(max=layout.CANVAS), whole, shift=0 * whole
    )
