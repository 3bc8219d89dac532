"""What signs, labels and parts say: words, numbers, codes and short phrases, in ASCII."""

import string
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random

from ocr_orient.training.synthetic import text

DICTIONARY = Path("/usr/share/dict/words")
LONGEST = 42

_LENGTHS = dict(enumerate([2, 6, 12, 16, 15, 13, 11, 8, 6, 4, 2.5, 1.5, 1, 0.5], start=1))
_KINDS = {"word": 76, "letters": 5, "code": 3, "digits": 6, "number": 4, "phrase": 4.5}
_KINDS |= {"line": 1, "nothing": 0.5}


def inscription(rng: Random) -> str:
    """One crop's text. A few are too long to read, or empty."""
    match rng.choices(list(_KINDS), list(_KINDS.values()))[0]:
        case "word":
            return _cased(rng, _word(rng) + ("'s" if rng.random() < 0.015 else ""))
        case "letters":
            return _cased(rng, "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 8))))
        case "code":
            marks = string.ascii_uppercase + string.digits * 3
            parts = range(rng.choice([1, 1, 1, 2, 3]))
            return "-".join("".join(rng.choices(marks, k=rng.randint(2, 7))) for _ in parts)
        case "digits":
            return _digits(rng)
        case "number":
            return text.number(rng)
        case "phrase":
            return _cased(rng, _phrase(rng, rng.randint(4, 20)))
        case "line":
            return _cased(rng, _phrase(rng, rng.randint(24, LONGEST)))
    return " " * rng.randint(2, 12)


@cache
def word_lists() -> list[dict[int, list[str]]]:
    """Dictionary words, running English and other Latin languages, each by length."""
    english, *others = text.languages().get("Latn") or [[]]
    sources = [
        DICTIONARY.read_text(encoding="utf-8").split(),
        " ".join(english).split(),
        " ".join(sentence for language in others for sentence in language[::10]).split(),
    ]
    lists = []
    for source in sources:
        by_length = defaultdict(list)
        for word in source:
            plain = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
            if plain.isalpha():
                by_length[len(plain)].append(plain)
        lists.append(dict(by_length))
    return lists


def _word(rng: Random) -> str:
    length = rng.choices(list(_LENGTHS), list(_LENGTHS.values()))[0]
    words = rng.choices(word_lists(), [62, 28, 10])[0].get(length)
    return rng.choice(words or word_lists()[0][length])


def _digits(rng: Random) -> str:
    if rng.random() < 0.12:
        return str(rng.randint(1900, 2040))
    length = rng.choices([1, 2, 3, 4, 5, 6, 8, 10, 13], [3, 6, 5, 3, 2, 1, 1, 1, 0.5])[0]
    return "".join(rng.choices("00011" + string.digits * 2, k=length))


def _phrase(rng: Random, length: int) -> str:
    joints = rng.choice([" ", " ", " ", "", "-", ".", "     &/@+#:,"]) or [""]
    phrase = _word(rng)
    while len(phrase) < length:
        phrase += rng.choice(joints) + (_word(rng) if rng.random() < 0.9 else _digits(rng))
    return phrase[:LONGEST]


def _cased(rng: Random, words: str) -> str:
    return rng.choices([str.upper, str.capitalize, str.lower], [48, 27, 25])[0](words)
