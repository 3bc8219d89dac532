"""The line classifier: a glance, then a careful look, then a vote, and last the neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocr_orient import images
from ocr_orient.images import ImageLike
from ocr_orient.lines.crops import HEIGHT, lay_flat, load_all, strip
from ocr_orient.runtime import Folder, Model

QUICK, CAREFUL = "lines-quick", "lines-careful"

# How much of a line each stage sees, in line heights, and the probability that ends the search.
_GLANCE, _SKIM, _LOOK = 3, 8, 8
_PLAIN, _SETTLED = 0.96, 0.95
_SCALES = (0.85, 1.2)  # These vote with the careful look itself.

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
    """

    def __init__(self, *, threads: int = 1, models: Folder = None) -> None:
        self._quick = Model(QUICK, models, threads)
        self._careful = Model(CAREFUL, models, threads)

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
        found = logits(self._quick, flats, _GLANCE)
        unclear = [i for i in _below(found, _PLAIN) if _aspect(flats[i]) > 1.5 * _GLANCE]
        if unclear:
            found[unclear] = logits(self._quick, [flats[i] for i in unclear], _SKIM)
        if unclear := _below(found, _PLAIN):
            found[unclear] = logits(self._careful, [flats[i] for i in unclear], _LOOK)
        if unclear := _below(found, _SETTLED):
            views = [_zoomed(flats[i], scale) for i in unclear for scale in _SCALES]
            votes = logits(self._careful, views, _LOOK).reshape(len(unclear), -1, 4)
            found[unclear] = (found[unclear] + votes.sum(1)) / (1 + len(_SCALES))
        return softmax(found)


def logits(model: Model, flats: Sequence[np.ndarray], span: int) -> np.ndarray:
    """N x 4 calibrated logits, from at most `span` line heights of each flat crop.

    Crops of a like length share a batch.
    """
    by_length = defaultdict(list)
    for index, flat in enumerate(flats):
        part = _excerpt(flat, span)
        width_px = 2 * round(HEIGHT * _aspect(part) / 2)
        by_length[max(2 * HEIGHT, -(-width_px // 16) * 16)].append((index, part, width_px))
    found = np.empty((len(flats), 4), np.float32)
    for canvas_px, lines in by_length.items():
        size = max(1, _BATCH_PX // canvas_px)
        for batch in (lines[start : start + size] for start in range(0, len(lines), size)):
            image = np.stack([strip(part, width_px, canvas_px) for _, part, width_px in batch])
            found[[index for index, _, _ in batch]] = model(image=image)[0]
    return found / model.settings["temperature"]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def _below(logits: np.ndarray, probability: float) -> list[int]:
    return np.flatnonzero(softmax(logits).max(1) < probability).tolist()


def _aspect(flat: np.ndarray) -> float:
    return flat.shape[1] / flat.shape[0]


def _excerpt(flat: np.ndarray, span: int) -> np.ndarray:
    """The middle of a long line, or for a longer look, its middle once the blanks are closed."""
    if span > _GLANCE and _aspect(flat) > span:
        pixels = images.gray(np.ascontiguousarray(flat))
        contrast = np.ptp(pixels, axis=0)
        inked = (contrast >= contrast.max() / 3).astype(np.uint8)[None]
        near = cv2.dilate(inked, np.ones((1, len(flat) | 1), np.uint8))[0] > 0
        flat = pixels[:, near] if near.sum() >= len(flat) else pixels
    cut = max(0, flat.shape[1] - span * len(flat)) // 2
    return flat[:, cut : flat.shape[1] - cut]


def _zoomed(flat: np.ndarray, scale: float) -> np.ndarray:
    """The line with its margins trimmed or widened, which scales its text in the input."""
    margin = round(len(flat) * (1 / scale - 1) / 2)
    rows = np.arange(-margin, len(flat) + margin).clip(0, len(flat) - 1)
    padded = flat[rows]
    return padded if _aspect(padded) >= 1 else flat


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
