"""Character and word error rates: total edits over total length, with paired intervals."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ocr_orient.metrics import bootstrap_interval
from ocr_orient_adapters.extras import require


@dataclass(frozen=True)
class Edits:
    """The length of a true text, and the edits that turn a reading into it."""

    characters: int
    character_edits: int
    words: int
    word_edits: int


@dataclass(frozen=True)
class Trial:
    """One page at one added angle: each method's edits, and its seconds for correction and OCR.

    Attributes:
        page: From 1; `None` for a document that is scored as a whole.
    """

    file: str
    page: int | None
    angle: float
    edits: dict[str, Edits]
    seconds: dict[str, float]


def normalised(text: str) -> str:
    """After NFKC and case folding, with each run of whitespace as one space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def count_edits(truth: str, text: str) -> Edits:
    """The Levenshtein distances between the normalised texts."""
    distance = require("rapidfuzz.distance").Levenshtein.distance
    truth, text = normalised(truth), normalised(text)
    words = truth.split()
    return Edits(len(truth), distance(truth, text), len(words), distance(words, text.split()))


def summary(trials: Sequence[Trial], reference: str) -> dict[str, dict[str, Any]]:
    """Each method's rates in percent, and its CER minus the reference's, with 95% intervals.

    The views of one page are resampled together, and a single page gives no interval.
    """
    groups = [(trial.file, trial.page) for trial in trials]
    base = [trial.edits[reference] for trial in trials]
    characters, words = [e.characters for e in base], [e.words for e in base]

    def rate(name: str, edits: list[int], lengths: list[int]) -> dict[str, Any]:
        interval = None
        if len(set(groups)) > 1:
            interval = [round(100 * end, 2) for end in bootstrap_interval(edits, lengths, groups)]
        percent = round(100 * sum(edits) / max(sum(lengths), 1), 2)
        return {name: percent, f"{name}_interval": interval}

    rates = {}
    for method in trials[0].edits:
        edits = [trial.edits[method] for trial in trials]
        excess = [a.character_edits - b.character_edits for a, b in zip(edits, base, strict=True)]
        rates[method] = (
            rate("cer", [e.character_edits for e in edits], characters)
            | rate("wer", [e.word_edits for e in edits], words)
            | rate(f"cer_minus_{reference}", excess, characters)
            | {"seconds": round(sum(trial.seconds[method] for trial in trials), 3)}
        )
    return rates
