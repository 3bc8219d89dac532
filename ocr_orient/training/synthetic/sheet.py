"""A pen that sets words, and a sheet that takes them and remembers where they went."""

from dataclasses import dataclass, field
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from ocr_orient.training.synthetic import fonts, text

# Shaping is most of a page's cost, so past this many words a pen repeats itself.
VOCABULARY = 70
_VOWEL_MARKS = {"Hebr": "\u05b0\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9", "Arab": "\u064e\u064f\u0650"}


class Pen:
    """One font at one size, in one language. Words are masks two ems high, on one baseline."""

    def __init__(self, rng: Random, script: str, size: float, *, held_out: bool) -> None:
        self.rng, self.script, self.size = rng, script, max(6, round(size))
        self.font = fonts.pick(rng, script, held_out=held_out)
        self.capitals = rng.random() < 0.15
        self.tracking = rng.uniform(0.05, 0.4) if rng.random() < 0.06 else 0
        self.right_to_left = script in text.RIGHT_TO_LEFT
        self.space = self.size * (0.05 if script in text.UNSPACED else rng.uniform(0.25, 0.6))
        marks = self.font.characters.intersection(_VOWEL_MARKS.get(script, ""))
        self._marks = sorted(marks) if rng.random() < 0.3 else []
        self._words = text.words(rng, script, self.font, held_out=held_out)
        self._used: dict[str, list[np.ndarray]] = {"word": [], "number": [], "glyph": []}

    def take(self, kind: str = "word") -> np.ndarray:
        """The mask of the next `word`, `number`, or single `glyph` for vertical writing."""
        used = self._used[kind]
        if len(used) >= VOCABULARY * (2 if kind == "glyph" else 1):
            return self.rng.choice(used)
        string = text.number(self.rng) if kind == "number" else next(self._words)
        if kind == "glyph":
            string = self.rng.choice([c for c in string if not c.isascii()] or string)
        elif not self.font.characters.issuperset(string):
            string = next(self._words)
        used.append(self._draw(string.upper() if self.capitals else string))
        return used[-1]

    def _draw(self, string: str) -> np.ndarray:
        if self._marks:
            string = "".join(c + self.rng.choice(self._marks) * c.isalpha() for c in string)
        font = self.font.at(self.size)
        image = Image.new("L", (2 * self.size * (len(string) + 1), 2 * self.size))
        draw, x = ImageDraw.Draw(image), self.size / 2
        spaced = self.tracking and self.script in ("Latn", "Cyrl", "Grek", "Hani", "Hira")
        for part in string if spaced else [string]:
            draw.text((x, round(1.35 * self.size)), part, 255, font, anchor="ls")
            x += font.getlength(part) + self.tracking * self.size if spaced else 0
        left, _, right, _ = image.getbbox() or (0, 0, 1, 0)
        return np.asarray(image.crop((left, 0, right, image.height)))


@dataclass
class Sheet:
    """Ink coverage from 0 to 255, and the (x, y, em size) of each word on it."""

    ink: np.ndarray
    words: list[tuple[float, float, float]] = field(default_factory=list)

    def stamp(self, mask: np.ndarray, x: float, y: float) -> None:
        """Add a mask with its top left corner at (x, y), as far as it fits."""
        left, top = round(x), round(y)
        mask = mask[max(0, -top) :, max(0, -left) :]
        area = self.ink[max(0, top) :, max(0, left) :][: mask.shape[0], : mask.shape[1]]
        np.maximum(area, mask[: area.shape[0], : area.shape[1]], out=area)

    def line(
        self, pen: Pen, x: float, y: float, width: float, align: float = 0, kind: str = "word"
    ) -> None:
        """Fill a line whose em box starts at `y`. `align` is 0 for its start, 1 for its end."""
        masks = [pen.take(kind)]
        used = masks[0].shape[1] + pen.space
        while kind == "word":
            mask = pen.take("number" if pen.rng.random() < 0.04 else kind)
            if used + mask.shape[1] > width:
                break
            masks.append(mask)
            used += mask.shape[1] + pen.space
        x += max(0, width - used) * (1 - align if pen.right_to_left else align)
        for mask in masks[:: -1 if pen.right_to_left else 1]:
            self.word(pen, mask[:, : max(round(width), 2 * pen.size)], x, y)
            x += mask.shape[1] + pen.space

    def word(self, pen: Pen, mask: np.ndarray, x: float, y: float) -> None:
        """Place one of the pen's masks."""
        self.stamp(mask, x, y - pen.size // 2)
        self.words.append((x + mask.shape[1] / 2, y + pen.size / 2, pen.size))
