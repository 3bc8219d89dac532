"""The word reader at inference: encode a batch once, then decode it a character at a time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ocr_orient.images import ImageLike
from ocr_orient.lines.classifier import softmax
from ocr_orient.lines.crops import HEIGHT, lay_flat, load_all, varied
from ocr_orient.runtime import Folder, Model
from ocr_orient.words import alphabet
from ocr_orient.words.alphabet import END, MAX_LENGTH, UNREADABLE
from ocr_orient.words.layout import CANVAS, lay_out

ENCODER, DECODER = "words-encoder", "words-decoder"

_Reading: TypeAlias = tuple[str, float]  # A text, and the network's own probability of it.

_BATCH = 16
_DOUBTFUL = 0.4  # Below this, a crop is read again at these scales, and the readings vote.
_SCALES = (0.85, 1.2)
_SAME_LETTER = np.equal.outer(alphabet.FOLDED, alphabet.FOLDED).astype(np.float32)


@dataclass(frozen=True)
class Word:
    """What one crop says, and the probability that this is right, ignoring case."""

    text: str
    confidence: float


class WordReader:
    """Reads Latin letters and digits, up to 25 characters, at any quarter turn.

    Reusable, thread-safe and picklable.

    Args:
        threads: CPU threads for one call.
        models: A model folder.
    """

    def __init__(self, *, threads: int = 1, models: Folder = None) -> None:
        self._encoder = Model(ENCODER, models, threads)
        self._decoder = Model(DECODER, models, threads)

    def read(self, crops: Iterable[ImageLike]) -> list[Word]:
        """The text of each crop (a path, a PIL image or an array), in the order given.

        Raises:
            InputError: A crop is not an image.
        """
        pixels = load_all(crops)
        readings = [[reading] for reading in self._readings(pixels)]
        doubtful = [i for i, [(_, chance)] in enumerate(readings) if chance < _DOUBTFUL]
        again = [(i, scale) for i in doubtful for scale in _SCALES]
        views = [varied(lay_flat(pixels[i])[0], scale) for i, scale in again]
        for (index, _), reading in zip(again, self._readings(views), strict=True):
            readings[index].append(reading)
        return [self._agreed(each) for each in readings]

    def legibility(self, pixels: np.ndarray) -> np.ndarray:
        """The log-probability that the text of one crop lies at each turn."""
        flat, turned = lay_flat(pixels)
        _, _, bias = self._encoder(image=lay_out(flat)[None])
        # The bias repeats each turn's value over its tokens, which go by the length of its side.
        starts = np.cumsum([0, CANVAS, HEIGHT, CANVAS]) * bias.shape[1] // (2 * (CANVAS + HEIGHT))
        return np.roll(bias[0, starts], turned)

    def steps(self, image: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The class chosen and the logits for B x 1 x H x W inputs, until every word has ended."""
        keys, values, bias = self._encoder(image=image)
        cache = np.zeros((len(image), 0, self._decoder.settings["cache_width"]), np.float32)
        chosen, ended = np.full(len(image), END, np.int64), np.zeros(len(image), bool)
        while not ended.all() and cache.shape[1] <= MAX_LENGTH:
            logits, cache = self._decoder(
                previous=chosen, cache=cache, keys=keys, values=values, bias=bias
            )
            # "O" and "o" must not split their vote and lose to "0": case only breaks the tie.
            chances = softmax(logits)
            chosen = (chances @ _SAME_LETTER + 1e-3 * chances).argmax(1)
            ended |= chosen <= UNREADABLE
            yield chosen, logits

    def _readings(self, crops: list[np.ndarray]) -> Iterator[_Reading]:
        for start in range(0, len(crops), _BATCH):
            image = np.stack([lay_out(crop) for crop in crops[start : start + _BATCH]])
            classes, logits = (np.stack(part, 1) for part in zip(*self.steps(image), strict=True))
            yield from map(_reading, classes, logits)

    def _agreed(self, readings: list[_Reading]) -> Word:
        def support(text: str) -> float:
            return sum(chance for other, chance in readings if other.lower() == text.lower())

        text = max((text for text, _ in readings), key=support)
        chance = min(support(text) / len(readings), 1 - 1e-6)
        slope, offset = self._decoder.settings["calibration"]
        odds = (chance / (1 - chance)) ** slope * math.exp(offset)
        return Word(text, odds / (1 + odds))


def _reading(classes: np.ndarray, logits: np.ndarray) -> _Reading:
    length = min([MAX_LENGTH, *np.flatnonzero(classes <= UNREADABLE)])
    text = alphabet.decode(classes[:length].tolist())
    if classes[length] != END or not text:
        return text, 0.0
    each = (softmax(logits) * _SAME_LETTER[classes])[: length + 1].sum(1, dtype=float)
    return text, float(each.prod())
