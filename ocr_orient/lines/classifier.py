"""The line classifier: a glance, then a careful look, then a vote, and last the neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ocr_orient.images import ImageLike
from ocr_orient.lines.crops import HEIGHT, lay_flat, load_all, strip
from ocr_orient.runtime import Folder, Model

QUICK, CAREFUL = "lines-quick", "lines-careful"

# How much of a line each stage sees, in line heights, and the probability that ends the search.
_GLANCE, _LOOK, _VOTE = 4, 8, 48
_PLAIN, _SETTLED = 0.995, 0.95
_SCALES = (0.8, 1.0, 1.25)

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
        if neighbours:
            chances = _with_neighbours(chances)
        threshold = self._careful.settings["threshold"]
        found = zip((90 * chances.argmax(1)).tolist(), chances.max(1).tolist(), strict=True)
        return [LineDirection(turn if p >= threshold else 0, p, turn) for turn, p in found]

    def _chances(self, flats: list[np.ndarray]) -> np.ndarray:
        chances = softmax(logits(self._quick, flats, _GLANCE))
        stages = ((_PLAIN, _LOOK, [1.0]), (_SETTLED, _VOTE, _SCALES))
        for enough, span, scales in stages:
            unclear = np.flatnonzero(chances.max(1) < enough)
            if len(unclear):
                rest = [flats[i] for i in unclear]
                votes = [logits(self._careful, rest, span, scale) for scale in scales]
                chances[unclear] = softmax(np.mean(votes, axis=0))
        return chances


def logits(model: Model, flats: Sequence[np.ndarray], span: int, scale: float = 1) -> np.ndarray:
    """N x 4 calibrated logits, from the middle `span` line heights of each flat crop.

    Crops of a like length share a batch. `scale` stretches them along the line.
    """
    by_length = defaultdict(list)
    for index, flat in enumerate(flats):
        height, width = flat.shape[:2]
        cut = max(0, width - span * height) // 2
        width_px = 2 * round(HEIGHT * scale * (width - 2 * cut) / height / 2)
        canvas_px = max(2 * HEIGHT, -(-width_px // 16) * 16)
        by_length[canvas_px].append((index, flat[:, cut : width - cut], width_px))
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
