"""Words as signs show them, typeset, warped and painted a batch at a time on the device."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.lines.crops import HEIGHT
from ocr_orient.training.atlas import stretch
from ocr_orient.training.chance import Chance
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.strips import Layout, Textures, View
from ocr_orient.training.synthetic import fonts, glyphs, vocabulary
from ocr_orient.training.synthetic.glyphs import BASELINE, CAP_HEIGHT, COLUMNS, ORIGIN, ROWS

_SLOTS = vocabulary.LONGEST + 2  # A stray character stands at each end.
_STRAYS = " " * 70 + "....,,,:;!!?''\"\"--()*" + "AEHINOSTaelnorst1"
_LENGTH = 384  # Columns in a typeset line.
_SPARE = 16  # Pixels typeset past each end of the text.
_CHUNK = 5000


class Stock(NamedTuple):
    """Texts, and the fonts to set them in with each one's chance."""

    texts: list[str]
    fields: np.ndarray
    metrics: np.ndarray
    chances: np.ndarray


class _Line(NamedTuple):
    """A distance field, and the centre and half size of its text, in glyph pixels."""

    field: Tensor
    span: Tensor
    middle: Tensor
    half_width: Tensor
    half_height: Tensor


def prepare(count: int, seed: int, workers: Executor) -> Stock:
    """Make `count` texts, and trace the Latin training fonts (fewer, for a small count)."""
    vocabulary.word_lists()  # Before the workers fork, so that they inherit them.
    latin = [font for family in fonts.families()["Latn"] for font in family]
    latin = Random(seed).sample(latin, min(len(latin), 1 + count // 200))
    fields, metrics = zip(*workers.map(glyphs.trace, latin, chunksize=8), strict=True)
    sizes = Counter(font.family for font in latin)
    heavy = ("bold", "black", "heavy")  # Signs favour these.
    chances = [
        sizes[font.family] ** -0.4 * (1 + any(word in font.path.name.lower() for word in heavy))
        for font in latin
    ]
    lots = [(f"{seed} {start}", min(_CHUNK, count - start)) for start in range(0, count, _CHUNK)]
    texts = [text for lot in workers.map(_inscriptions, lots) for text in lot]
    return Stock(texts, np.stack(fields), np.stack(metrics), np.array(chances))


def _inscriptions(lot: tuple[str, int]) -> list[str]:
    rng = Random(lot[0])
    return [vocabulary.inscription(rng) for _ in range(lot[1])]


class Lettering:
    """Draws any of a stock's texts, each time in a new font, shape and paint."""

    def __init__(self, stock: Stock, textures: Textures) -> None:
        self._textures = textures
        self._characters = _glyph_numbers([f" {text}" for text in stock.texts], _SLOTS)
        self._strays = _glyph_numbers([_STRAYS], len(_STRAYS))[0].long()
        self._lengths = torch.tensor([len(text) for text in stock.texts], device=DEVICE)
        self._columns = torch.from_numpy(stock.fields).to(DEVICE).flatten(0, 2)
        self._metrics = torch.from_numpy(stock.metrics).to(DEVICE).flatten(0, 1)
        self._chances = torch.from_numpy(stock.chances.cumsum()).float().to(DEVICE)

    def draw(self, index: Tensor, layout: Layout) -> tuple[Tensor, View]:
        """B x H x W gray levels in 0..1, and how they were laid out."""
        chance = Chance(len(index), axes=3)
        weight = chance.normal(0.25) + chance.uniform(0, 1.7, 0.35)
        line = self._typeset(index, weight, chance)
        x, y, pixel, seen = _warp(line, layout, chance)

        def distance(field: Tensor, x: Tensor, y: Tensor) -> Tensor:
            grid = torch.stack([x / line.span, (y + line.middle) * 2 / ROWS - 1], 3)
            values = F.grid_sample(field, grid, align_corners=False)[:, 0]
            return (values - glyphs.EDGE) / glyphs.LEVELS_A_PIXEL + weight

        pitch = (line.half_height + chance.uniform(12, 24)) * chance.normal(1).sign()
        other = distance(line.field.roll(1, 0), x, y + pitch) - 20 * chance.coin(0.75)
        rule = chance.uniform(0, 1.5) - (y - pitch.sign() * line.half_height - pitch / 7).abs()
        own = torch.maximum(distance(line.field, x, y), other)
        own = torch.maximum(own, rule - 20 * chance.coin(0.9))
        shadow = distance(line.field, x + chance.normal(2), y + chance.normal(2))
        return self._paint(own, shadow, pixel, chance), seen

    def _typeset(self, index: Tensor, weight: Tensor, chance: Chance) -> _Line:
        count, length = len(index), self._lengths[index][:, None]
        slots = torch.arange(_SLOTS, device=DEVICE)
        stray = (slots == 0) | (slots == length + 1)
        strays = self._strays[torch.randint(len(_STRAYS), (count, _SLOTS), device=DEVICE)]
        font = torch.searchsorted(self._chances[:-1], chance.uniform()[:, 0] * self._chances[-1])
        glyph = torch.where(stray, strays, self._characters[index].long()) + font * glyphs.COUNT
        advance, left, top, right, bottom = self._metrics[glyph].unbind(2)

        tracking = 1.3 * weight + chance.uniform(-2, 1.5) + chance.uniform(0, 4, 0.22) ** 2
        advance = (advance + tracking[:, 0] + 0.5 * torch.randn_like(advance)).clamp(min=2)
        # Punctuation touches the word. A stray letter belongs to the next one, and is cut off.
        gap = 9 * (stray & (bottom - top > 16) & (right - left > 9)).float()
        advance = advance + gap * (slots == 0) + (gap * (slots > 0)).roll(-1, 1)
        start = advance.cumsum(1) - advance
        outside = 10_000 * ((slots == 0) | (slots > length))
        low, high = (start + left + outside).amin(1), (start + right - outside).amax(1)
        above = (top + outside).amin(1).clamp(max=-10)
        below = (bottom - outside).amax(1)
        # Half of the boxes leave room for capitals, whatever the letters.
        above = torch.minimum(above, -CAP_HEIGHT * chance.coin(0.4).flatten())

        span = (high - low) / 2 + _SPARE
        across = (torch.arange(_LENGTH, device=DEVICE) + 0.5) * 2 / _LENGTH - 1
        x = ((low + high) / 2)[:, None] + span[:, None] * across
        nearest = torch.searchsorted(start, x) - 1
        slot = (nearest[..., None] + torch.arange(-1, 2, device=DEVICE)).clamp(0, _SLOTS - 1)
        slot = slot.flatten(1)
        column = x.repeat_interleave(3, 1) - start.gather(1, slot) + ORIGIN
        column = glyph.gather(1, slot) * COLUMNS + column.clamp(0, COLUMNS - 1).long()
        field = self._columns[column].view(count, _LENGTH, 3, ROWS).amax(2)
        sizes = span, BASELINE + (above + below) / 2, span - _SPARE + 1, (below - above) / 2 + 1
        return _Line(field.transpose(1, 2)[:, None].float(), *(s[:, None, None] for s in sizes))

    def _paint(self, own: Tensor, shadow: Tensor, pixel: Tensor, chance: Chance) -> Tensor:
        def cover(distance: Tensor, blur: Tensor | float = 1) -> Tensor:
            return (0.5 + distance / (pixel * blur)).clamp(0, 1)

        # Ink is 1 and the ground 0 here; the last step gives them their real levels.
        ground = self._textures.draw(len(own), own.shape[2])
        grain = ground.roll(1, 0)
        image = ground * (chance.uniform(0, 0.55, 0.6) ** 2)
        shade = cover(shadow, chance.uniform(1, 4)) * chance.coin(0.14)
        image = image.lerp(chance.uniform(-0.8, 0.55), shade)
        rim, hollow = cover(own + chance.uniform(0.8, 2.6)), chance.coin(0.035)
        rim_level = chance.uniform(-0.9, 0.5).lerp(torch.ones_like(hollow), hollow)
        image = image.lerp(rim_level, rim * torch.maximum(chance.coin(0.12), hollow))
        fill = 1 + grain * chance.uniform(0, 0.28, 0.3) - hollow * chance.uniform(0.6, 1.2)
        image = image.lerp(fill, cover(own + ground.roll(2, 0) * chance.uniform(0, 0.4, 0.15)))
        image = image + ground.roll(3, 0) * chance.uniform(0, 0.14, 0.3)
        contrast = chance.uniform(0.25, 0.95)
        image = image * contrast + (1 - contrast) * chance.uniform(0.1, 0.9)
        return image.lerp(1 - image, chance.coin(0.55))


def _warp(line: _Line, layout: Layout, chance: Chance) -> tuple[Tensor, Tensor, Tensor, View]:
    """Each pixel's place from the text's centre, a pixel's size there, and the view."""
    wide, high = line.half_width, line.half_height
    widen = (chance.normal(0.24) - 0.08).exp()
    reach = torch.minimum(wide, 3 * high)
    rise = (chance.normal(0.025) + chance.normal(0.16, 0.25)) * reach
    bend = chance.normal(0.3, 0.1) * reach * (wide > 1.5 * high)
    taper, slant = chance.normal(0.13, 0.25), chance.normal(0.17, 0.3)
    left, right, top, bottom = (
        high * (chance.uniform(-0.06, 0.3) + chance.uniform(0, 0.55, 0.25)) for _ in range(4)
    )
    turning = chance.coin(0.65)  # Otherwise the letters stay upright on their slope.
    half_x = wide + high * (slant.abs() + turning * (rise.abs() + bend.abs()) / wide) * 0.7
    half_x = (half_x + (left + right) / 2).clamp(min=2.5)
    half_y = high * (1 + taper.abs()) + rise.abs() * 0.9 + bend.abs() / 2 + (top + bottom) / 2
    seen = layout(half_x * widen / half_y)

    wobble = torch.randn(len(wide), 2, 3, 12, device=DEVICE) * chance.uniform(0, 1.1, 0.3)[:, None]
    wobble = stretch(wobble, seen.u.shape[1:])
    x = seen.u * half_x + (right - left) / 2 + wobble[:, 0]
    t = (x / wide).clamp(-1.2, 1.2)
    y = seen.v * half_y + (bottom - top) / 2 + wobble[:, 1] - rise * t - bend * (t * t - 0.5)
    y = y / (1 + taper * t)
    x = x + y * (slant + turning * (rise + 2 * bend * t) / wide) + taper * wide * (1 - t * t) / 2
    pixel = 2 * torch.minimum(half_y, half_x * widen) / HEIGHT * seen.squeeze.clamp(min=1).sqrt()
    return x, y, pixel, seen


def _glyph_numbers(texts: Sequence[str], length: int) -> Tensor:
    joined = "".join(text.ljust(length) for text in texts).encode("ascii")
    numbers = np.frombuffer(joined, np.uint8).reshape(-1, length) - glyphs.FIRST
    return torch.from_numpy(numbers).to(DEVICE)
