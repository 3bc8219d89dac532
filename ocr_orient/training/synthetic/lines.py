"""Single lines in every script: running text, figures, till print and upright columns."""

from collections.abc import Sequence
from concurrent.futures import Executor
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr_orient.training.synthetic import fonts, text
from ocr_orient.training.synthetic.scan import jpeg

_A_FONT = 8  # Opening a font costs more than drawing a line.
_SQUARE = ("Hani", "Hira", "Hang")
_KINDS = {"text": 62, "sign": 15, "figures": 17, "column": 6}


class Line(NamedTuple):
    """An upright gray crop, and its kind: `text`, `sign`, `figures` or `column`."""

    pixels: np.ndarray
    kind: str


def render(count: int, seed: int, workers: Executor) -> list[Line]:
    """About `count` lines in the training fonts."""
    seeds = [f"{seed} {number}" for number in range(count // _A_FONT)]
    return [line for lot in workers.map(in_one_font, seeds, chunksize=50) for line in lot]


def in_one_font(seed: str, *, held_out: bool = False) -> list[Line]:
    """A few lines of one kind."""
    rng = Random(seed)
    kind = rng.choices(list(_KINDS), list(_KINDS.values()))[0]
    script = text.pick_script(rng, held_out=held_out)
    square = [name for name in (*_SQUARE, "Hani", "Hani") if name in fonts.families(held_out)]
    if kind == "figures":
        script = "Latn"
    elif kind != "text":
        script = rng.choice([*square, "Latn"] if rng.random() < 0.5 or not square else square)
    font = fonts.pick(rng, script, held_out=held_out)
    dotted = script == "Latn" and kind != "column" and rng.random() < 0.3
    face = font.at(rng.choice([11, 13, 16, 20] if dotted else [18, 24, 30]))
    words = text.words(rng, script, font, held_out=held_out)

    lines = []
    for _ in range(_A_FONT):
        string = ""
        for _ in range(rng.choice([1, 1, 1, 2] if kind == "figures" else [1, 2, 3, 4, 5])):
            word = _figure(rng) if kind == "figures" or rng.random() < 0.06 else next(words)
            string += word + ("" if script in text.UNSPACED else " ")
        string = string.strip()[: 14 if script in _SQUARE else 28]
        if kind in ("sign", "column"):
            pieces = _glyphs(rng, string, font, script)
            mask = _joined(rng, [_mask(piece, face) for piece in pieces], down=kind == "column")
        else:
            upper = rng.random() < (0.5 if dotted else 0.15)
            mask = _mask(string.upper() if upper else string, face, bilevel=dotted)
        if np.count_nonzero(mask) > 20:
            mask = _dotted(rng, mask) if dotted else _weighted(rng, mask, kind)
            lines.append(Line(_printed(rng, mask, kind), kind))
    return lines


def _figure(rng: Random) -> str:
    """Real figures are rich in zeros and ones, which say the least about their direction."""
    if rng.random() < 0.35:
        cents = rng.choice(["00", "00", f"{rng.randrange(10)}0", f"{rng.randrange(100):02}"])
        return f"{int(10 ** rng.uniform(-0.5, 3))}{rng.choice('....,')}{cents}"
    figure = text.number(rng)
    return "".join(rng.choice("001") if c.isdigit() and rng.random() < 0.2 else c for c in figure)


def _glyphs(rng: Random, string: str, font: fonts.Font, script: str) -> Sequence[str]:
    if script == "Hani" and rng.random() < 0.4:  # Shop names use glyphs that software does not.
        common = (bytes([rng.randint(0xB0, 0xD6), rng.randint(0xA1, 0xFE)]) for _ in range(8))
        string = b"".join(common).decode("gb2312")
    letters = [c for c in string.upper() if c.isalnum() and c in font.characters]
    return letters[: rng.randint(2, 8)] or ["7"]


def _mask(string: str, face: ImageFont.FreeTypeFont, *, bilevel: bool = False) -> np.ndarray:
    size = int(face.size)
    image = Image.new("L", (size * (len(string) + 2), 3 * size))
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1" if bilevel else "L"
    draw.text((size // 2, 2 * size), string, 255, face, anchor="ls")
    return np.asarray(image)


def _trimmed(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + max(height, 1), x : x + max(width, 1)]


def _joined(rng: Random, masks: list[np.ndarray], *, down: bool) -> np.ndarray:
    size = len(masks[0]) // 3
    gap = round(size * rng.choice([0.05, 0.1, 0.15, 0.25, 0.5, 0.9]))
    if down:
        cells = [_trimmed(mask) for mask in masks]
        spare = [2 * size + 8 - cell.shape[1] for cell in cells]
        edges = [((0, gap + 1), (max(n, 0) // 2, max(n, 0) - max(n, 0) // 2)) for n in spare]
        padded = [np.pad(cell, edge) for cell, edge in zip(cells, edges, strict=True)]
        return np.vstack([cell[:, : 2 * size + 8] for cell in padded])
    spans = [cv2.boundingRect(mask) for mask in masks]
    cells = [mask[:, x : x + width] for mask, (x, _, width, _) in zip(masks, spans, strict=True)]
    return np.hstack([np.pad(cell, ((0, 0), (0, gap))) for cell in cells])


def _dotted(rng: Random, mask: np.ndarray) -> np.ndarray:
    """As a till or a dot-matrix printer sets it, now and then with a dead pin."""
    mask = _trimmed(mask)
    dot = np.ones((3, rng.choice([2, 3, 3])), np.float32)
    dot[0] *= rng.choice([1, 1, 0.6, 0.1])
    dot[:, 0] *= rng.choice([1, 1, 0.6, 0.1])
    pins = [rng.uniform(0, 0.6) if rng.random() < 0.04 else 1 for _ in mask]
    return np.kron(mask * np.array(pins)[:, None], dot).astype(np.uint8)


def _weighted(rng: Random, mask: np.ndarray, kind: str) -> np.ndarray:
    mask = np.pad(_trimmed(mask), 1)
    if rng.random() < (0.45 if kind == "sign" else 0.12):
        thick = cv2.dilate(mask, np.ones(rng.choice([(2, 2), (2, 2), (1, 2), (2, 1)]), np.uint8))
        share = rng.uniform(0.5, 1)
        mask = cv2.addWeighted(thick, share, mask, 1 - share, 0)
    if kind == "sign" and rng.random() < 0.25:  # Raised or outlined letters.
        side = np.roll(mask, (rng.randint(-1, 1), rng.randint(-2, 2)), (0, 1))
        side = cv2.dilate(side, np.ones((rng.choice([1, 3]),) * 2, np.uint8))
        mask = np.maximum(mask, side * rng.uniform(0.3, 0.7)).astype(np.uint8)
    return mask


def _printed(rng: Random, mask: np.ndarray, kind: str) -> np.ndarray:
    """Dark on light, with margins, and at times a rule or the neighbouring lines' edges."""
    height, size = len(mask), min(mask.shape)
    top, bottom, left, right = (round(size * 0.45 * rng.random() ** 2) for _ in range(4))
    page = np.pad(mask, ((height, height), (left, right)))
    if kind != "column" and rng.random() < 0.25:
        gap = 1 + round(height * rng.uniform(0, 0.35))
        sides = rng.choice([[1], [-1], [1, -1]])
        others = [np.roll(page, (side * (height + gap), 37), (0, 1)) for side in sides]
        page = np.maximum.reduce([page, *others])
    page = page[max(0, height - top) : 2 * height + bottom].copy()
    if rng.random() < 0.1:
        page[rng.choice([0, 1, -1, -2]) % len(page)] = 200
    if rng.random() < 0.25:  # Worn ink.
        wear = np.random.default_rng(rng.getrandbits(32)).random(np.array(page.shape) // 3 + 1)
        wear = cv2.resize(wear, page.shape[::-1]) ** 2 * rng.uniform(0.4, 1)
        page = (page * (1 - wear)).astype(np.uint8)
    return jpeg(255 - page, rng.randint(15, 70)) if rng.random() < 0.25 else 255 - page
