"""The reader's classes: two marks, then the characters."""

import string

END = 0  # It also starts a word.
UNREADABLE = 1  # Too long, in another script, or no text at all.
FIRST_CHARACTER = 2
CHARACTERS = string.digits + string.ascii_letters + " .,:-/&%$#@+"
CLASSES = FIRST_CHARACTER + len(CHARACTERS)
MAX_LENGTH = 25

_CLASS_OF = {character: FIRST_CHARACTER + i for i, character in enumerate(CHARACTERS)}
FOLDED = [END, UNREADABLE, *(_CLASS_OF[c.lower()] for c in CHARACTERS)]  # Each class, uncased.


def encode(text: str) -> list[int]:
    """The classes of a text, without the characters that have none."""
    return [_CLASS_OF[character] for character in text if character in _CLASS_OF]


def decode(classes: list[int]) -> str:
    """The text of a run of classes, without the marks."""
    return "".join(CHARACTERS[c - FIRST_CHARACTER] for c in classes if c >= FIRST_CHARACTER)


def comparable(text: str) -> str:
    """A text as word accuracy compares it: its letters and digits, ignoring case."""
    return "".join(filter(str.isalnum, text.lower()))
