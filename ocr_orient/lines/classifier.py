"""The line classifier: a glance, then a careful look, then a vote, and last the neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ocr_orient import images
from ocr_orient.images import ImageLike
from ocr_orient.lines.crops import HEIGHT, lay_flat, load_all, middle, strip, varied
from ocr_orient.runtime import Folder, Model

if TYPE_CHECKING:
    from ocr_orient.words import WordReader

QUICK, CAREFUL = "lines-quick", "lines-careful"

# In line heights: how much of a line is seen at first and at most, and the longest "word".
_GLANCE, _LOOK, _WORD = 3, 7, 5
# The probabilities that end the search. A second look at a word costs less than at a line.
_PLAIN_WORD, _PLAIN_LINE, _SETTLED = 0.99, 0.96, 0.95
# Scales and rises that vote with the careful look. Words in photos often slope across their box.
_SCALES = ((0.85, 0.0), (1.2, 0.0))
_SLOPES = ((1.35, 0.37), (1.35, -0.37))

_NEIGHBOURS = 3  # On each side.
_BATCH_PX = 2048  # A larger batch falls out of the processor's cache.


@dataclass(frozen=True)
class LineDirection:
    """Which way one crop lies.

    Attributes:
        turn: The degrees by which to turn the crop counter-clockwise: 0, 90, 180 or 270. It is 0
            for a line that is too unclear to turn.
        confidence: The probability that `guess` is right.
        guess: The likeliest turn, however unclear.
    """

    turn: int
    confidence: float
    guess: int


class LineClassifier:
    """Finds the quarter turn of cropped lines and words. Reusable, thread-safe and picklable.

    Args:
        threads: CPU threads for one call.
        models: A model folder, such as `ocr-orient train` writes.
        reader: For Latin words in photos: it gives a second opinion on short, unclear crops.
    """

    def __init__(
        self, *, threads: int = 1, models: Folder = None, reader: "WordReader | None" = None
    ) -> None:
        self._quick = Model(QUICK, models, threads)
        self._careful = Model(CAREFUL, models, threads)
        self._reader = reader

    def classify(
        self, crops: Iterable[ImageLike], *, neighbours: bool = True
    ) -> list[LineDirection]:
        """Each crop's direction, in the order given.

        Args:
            crops: Paths, PIL images or arrays, each holding one line.
            neighbours: The crops are one page's, in reading order, so a line that reads both ways
                may follow those around it. Pass `False` for crops that have nothing in common.

        Raises:
            InputError: A crop is not an image.
        """
        laid = [lay_flat(pixels) for pixels in load_all(crops)]
        if not laid:
            return []
        chances = self._chances([flat for flat, _ in laid])
        tall = np.array([was_tall for _, was_tall in laid])
        chances[tall] = chances[tall][:, [3, 0, 1, 2]]
        if neighbours and len(laid) > 1:
            chances = _with_neighbours(chances)
        threshold = self._careful.settings["threshold"]
        found = zip((90 * chances.argmax(1)).tolist(), chances.max(1).tolist(), strict=True)
        return [LineDirection(turn if p >= threshold else 0, p, turn) for turn, p in found]

    def _chances(self, flats: list[np.ndarray]) -> np.ndarray:
        short = np.array([_aspect(flat) <= _WORD for flat in flats])
        plain = np.where(short, _PLAIN_WORD, _PLAIN_LINE)
        found = logits(self._quick, [middle(flat, _GLANCE) for flat in flats])
        parts = {i: middle(_without_gaps(flats[i]), _LOOK) for i in _below(found, plain)}
        if not parts:
            return softmax(found)
        longer = [i for i in parts if not short[i]]
        found[longer] = logits(self._quick, [parts[i] for i in longer])
        unclear = _below(found, plain)
        found[unclear] = logits(self._careful, [parts[i] for i in unclear])
        for i in _below(found, _SETTLED):
            ways = _SCALES + _SLOPES if short[i] else _SCALES
            votes = logits(self._careful, [varied(parts[i], *way) for way in ways])
            found[i] = (found[i] + votes.sum(0)) / (1 + len(ways))
            if self._reader and short[i] and _below(found[[i]], _SETTLED):
                found[i] = found[i] / 2 + self._reader.legibility(flats[i])  # It errs less.
        return softmax(found)


def logits(model: Model, flats: Sequence[np.ndarray]) -> np.ndarray:
    """N x 4 calibrated logits for flat crops. Those of a like length share a batch."""
    by_length = defaultdict(list)
    for index, flat in enumerate(flats):
        width_px = 2 * round(HEIGHT * _aspect(flat) / 2)
        by_length[max(2 * HEIGHT, -(-width_px // 16) * 16)].append((index, flat, width_px))
    found = np.empty((len(flats), 4), np.float32)
    for canvas_px, lines in by_length.items():
        size = max(1, _BATCH_PX // canvas_px)
        for batch in (lines[start : start + size] for start in range(0, len(lines), size)):
            image = np.stack([strip(flat, width_px, canvas_px) for _, flat, width_px in batch])
            found[[index for index, _, _ in batch]] = model(image=image)[0]
    return found / model.settings["temperature"]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def _below(logits: np.ndarray, probability: float | np.ndarray) -> list[int]:
    return np.flatnonzero(softmax(logits).max(1) < probability).tolist()


def _aspect(flat: np.ndarray) -> float:
    return flat.shape[1] / flat.shape[0]


def _without_gaps(flat: np.ndarray) -> np.ndarray:
    """The line in gray. A long one loses its wide blanks, so that its middle holds text."""
    pixels = images.gray(np.ascontiguousarray(flat))
    if _aspect(flat) <= _LOOK:
        return pixels
    contrast = np.ptp(pixels, axis=0)
    inked = (contrast >= contrast.max() / 3).astype(np.uint8)[None]
    near = cv2.dilate(inked, np.ones((1, len(flat) | 1), np.uint8))[0] > 0
    return pixels[:, near] if near.sum() > len(flat) else pixels


def _with_neighbours(chances: np.ndarray) -> np.ndarray:
    """Weigh each unsettled line by the settled lines around it that lie along the same axis."""
    turns, settled = chances.argmax(1), chances.max(1) >= _SETTLED
    along = [np.flatnonzero(settled & (turns % 2 == axis)) for axis in (0, 1)]
    for index in np.flatnonzero(~settled):
        others = along[turns[index] % 2]
        place = int(np.searchsorted(others, index))
        near = turns[others[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]]
        if len(near) and np.bincount(near).max() > 0.8 * len(near):
            chances[index, np.bincount(near).argmax()] *= 2 * _SETTLED / (1 - _SETTLED)
            chances[index] /= chances[index].sum()
    return chances
