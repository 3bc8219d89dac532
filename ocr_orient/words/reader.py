"""The word reader at inference: encode a batch once, then decode it a character at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ocr_orient.images import ImageLike
from ocr_orient.lines.classifier import softmax
from ocr_orient.lines.crops import load_all
from ocr_orient.runtime import Folder, Model
from ocr_orient.words import alphabet
from ocr_orient.words.alphabet import END, MAX_LENGTH, UNREADABLE
from ocr_orient.words.layout import lay_out

ENCODER, DECODER = "words-encoder", "words-decoder"

_BATCH = 16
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
        words = []
        for start in range(0, len(pixels), _BATCH):
            image = np.stack([lay_out(crop) for crop in pixels[start : start + _BATCH]])
            steps = zip(*self.steps(image), strict=True)
            classes, logits = (np.stack(parts, 1) for parts in steps)
            words += map(self._word, classes, logits)
        return words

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

    def _word(self, classes: np.ndarray, logits: np.ndarray) -> Word:
        length = min([MAX_LENGTH, *np.flatnonzero(classes <= UNREADABLE)])
        text = alphabet.decode(classes[:length].tolist())
        if classes[length] != END or not text:
            return Word(text, 0.0)
        each = (softmax(logits) * _SAME_LETTER[classes])[: length + 1].sum(1, dtype=float)
        whole = np.clip(each.prod(), 1e-12, 1 - 1e-6)
        slope, offset = self._decoder.settings["calibration"]
        odds = (whole / (1 - whole)) ** slope * np.exp(offset)
        return Word(text, float(odds / (1 + odds)))
