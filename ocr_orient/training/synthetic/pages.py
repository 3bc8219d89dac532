"""Whole synthetic pages: articles, tables, forms, receipts, slides, screens, and empty ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from ocr_orient.training.synthetic import blocks, music, text
from ocr_orient.training.synthetic.blocks import Block, Box
from ocr_orient.training.synthetic.sheet import Pen, Sheet


@dataclass(frozen=True)
class Rendered:
    """An upright gray image, the (x, y, em size) of its words, and what it shows."""

    pixels: np.ndarray
    words: np.ndarray
    script: str
    kind: str


@dataclass(frozen=True)
class _Layout:
    share: float
    aspects: tuple[float, ...]  # Width over height.
    ems: tuple[float, float]  # The least and most ems that span the page's mean side.
    blocks: dict[Block | None, float]  # `None` is a picture.
    columns: tuple[int, ...] = (1,)
    dark: float = 0.0


_PROSE: dict[Block | None, float] = {blocks.paragraph: 8, blocks.bullets: 1, blocks.table: 1}
_FIGURES: dict[Block | None, float] = {None: 1.5, blocks.chart: 0.7, blocks.drawing: 0.4}
_SLIP: dict[Block | None, float] = {blocks.form: 5, blocks.bullets: 2, blocks.barcode: 0.7}
_LAYOUTS = {
    "article": _Layout(30, (0.71, 0.77, 0.62, 1.41), (40, 85), _PROSE | _FIGURES, (1, 1, 2, 2, 3)),
    "table": _Layout(13, (0.71, 1.41), (55, 105), {blocks.table: 8, blocks.paragraph: 1}),
    "form": _Layout(10, (0.71, 0.77, 1.41), (50, 90), _SLIP | {blocks.table: 2}, (1, 1, 2)),
    "receipt": _Layout(10, (0.3, 0.4, 0.55), (28, 55), _SLIP),
    "slide": _Layout(10, (1.33, 1.78), (18, 45), {blocks.bullets: 4} | _FIGURES, (1, 1, 2), 0.35),
    "screen": _Layout(9, (0.46, 0.56, 1.6), (30, 80), _SLIP | _PROSE | _FIGURES, (1, 1, 2), 0.45),
    "sparse": _Layout(8, (0.71, 0.77, 1.41, 1.78), (15, 80), {}, dark=0.1),
    "drawing": _Layout(4, (1.41, 1.0), (55, 95), {blocks.drawing: 4, blocks.chart: 2}),
    "vertical": _Layout(0, (0.71, 0.71, 1.41), (22, 70), {blocks.vertical: 8, None: 1}),
}


def render_page(
    rng: Random, held_out: bool = False, pictures: Sequence[np.ndarray] = (), side: int = 950
) -> np.ndarray:
    """The pixels of `compose_page`."""
    return compose_page(rng, held_out, pictures, side).pixels


def compose_page(
    rng: Random, held_out: bool = False, pictures: Sequence[np.ndarray] = (), side: int = 950
) -> Rendered:
    """A clean, exactly level page.

    Args:
        rng: The only source of chance.
        held_out: Use the fonts and sentences that training never sees.
        pictures: Gray photos without text, for figures.
        side: The geometric mean of width and height, in pixels.
    """
    script = text.pick_script(rng, held_out=held_out)
    kind = rng.choices(list(_LAYOUTS), [layout.share for layout in _LAYOUTS.values()])[0]
    if script in ("Hani", "Hira") and rng.random() < 0.35:
        kind = "vertical"
    layout = _LAYOUTS[kind]
    sheet, area = _empty_sheet(rng, rng.choice(layout.aspects), side)
    em = side / rng.uniform(*layout.ems)
    pen = Pen(rng, script, em, held_out=held_out)
    pen.capitals |= kind in ("receipt", "drawing") and rng.random() < 0.5
    if kind == "sparse":
        _few_lines(sheet, pen, area)
    else:
        title = Pen(rng, script, em * rng.uniform(1, 2), held_out=held_out)
        if kind != "vertical":
            sheet.line(title, area.left, area.top, area.width * 0.8, rng.choice([0, 0.5]))
        body = area._replace(top=area.top + 2 * title.size, height=area.height - 2 * title.size)
        _fill(sheet, pen, body, layout, pictures)
        if len(sheet.words) > 150 and rng.random() < 0.2:
            _aside(sheet, title, area)
    return Rendered(_print(rng, sheet.ink, layout.dark), np.array(sheet.words), script, kind)


def compose_specimen(rng: Random) -> Rendered:
    """A scrap of text in one font. It costs a fifth of a page, so that many fonts can be seen."""
    script = text.pick_script(rng, evenly=True)
    pen = Pen(rng, script, 11 * 2 ** rng.uniform(0, 1.4), held_out=False)
    sheet = Sheet(np.zeros((9 * pen.size, 18 * pen.size), np.uint8))
    lines = rng.choice([1, 1, 2, 3, 7, 7])
    box = Box(pen.size, (9 - lines) * pen.size // 2, 16 * pen.size, lines * pen.size)
    blocks.paragraph(sheet, pen, box)
    return Rendered(_print(rng, sheet.ink, 0.1), np.array(sheet.words), script, "specimen")


def compose_score(rng: Random, *, worded: bool, side: int = 950) -> Rendered:
    """A page of sheet music; if it is `worded`, with a title and perhaps lyrics."""
    sheet, area = _empty_sheet(rng, rng.choice([0.71, 0.77, 1.41]), side)
    pen = Pen(rng, "Latn", side / rng.uniform(45, 85), held_out=False)
    if worded:
        title = Pen(rng, "Latn", pen.size * rng.uniform(1, 2), held_out=False)
        sheet.line(title, area.left, area.top, area.width * rng.uniform(0.3, 1), 0.5)
    body = area._replace(top=area.top + 3 * pen.size, height=area.height - 3 * pen.size)
    music.staves(sheet, pen, body, lyrics=worded and rng.random() < 0.5)
    return Rendered(_print(rng, sheet.ink, 0), np.array(sheet.words), "Latn", "score")


def compose_textless(rng: Random, pictures: Sequence[np.ndarray], side: int = 950) -> np.ndarray:
    """A page that is blank, ruled, or has only a picture, a drawing or a barcode."""
    sheet, area = _empty_sheet(rng, rng.choice([0.71, 0.77, 1.41]), side)
    pen, kind = Pen(rng, "Latn", side / 60, held_out=False), rng.random()
    if kind < 0.35:
        _picture(sheet, rng, area._replace(height=rng.randint(100, area.height)), pictures)
    elif kind < 0.5:
        blocks.drawing(sheet, pen, area, labelled=False)
    elif kind < 0.55:
        blocks.barcode(sheet, pen, area)
    elif kind < 0.65:
        sheet.ink[:: rng.randint(15, 50)] = rng.randint(40, 200)
        sheet.ink[:, :: rng.choice([20, 40, side * 2])] = rng.randint(0, 200)
    return _print(rng, sheet.ink, dark=0.05)


def _empty_sheet(rng: Random, aspect: float, side: int) -> tuple[Sheet, Box]:
    width, height = round(side * aspect**0.5), round(side / aspect**0.5)
    left, top = round(width * rng.uniform(0.02, 0.14)), round(height * rng.uniform(0.02, 0.1))
    area = Box(left, top, width - 2 * left, height - 2 * top)
    return Sheet(np.zeros((height, width), np.uint8)), area


def _fill(
    sheet: Sheet, pen: Pen, area: Box, layout: _Layout, pictures: Sequence[np.ndarray]
) -> None:
    rng = pen.rng
    columns = rng.choice(layout.columns)
    pitch = area.width // columns
    bottom = area.top + area.height * (rng.uniform(0.2, 1) if rng.random() < 0.3 else 1)
    for left in range(area.left, area.left + columns * pitch, pitch):
        top = area.top
        while top < bottom - pen.size:
            height = round(min(area.height * rng.uniform(0.1, 0.6), bottom - top))
            box = Box(left, top, pitch - pen.size * (columns > 1), height)
            block = rng.choices(list(layout.blocks), list(layout.blocks.values()))[0]
            if block is None and sheet.words:
                _picture(sheet, rng, box, pictures)
            else:
                (block or next(filter(None, layout.blocks)))(sheet, pen, box)
            if layout.dark and rng.random() < 0.3:
                panel = sheet.ink[top : top + height, left : left + box.width]
                panel[:] = np.maximum(panel, 35) if rng.random() < 0.6 else 255 - panel
            top += height + round(pen.size * rng.uniform(0.5, 3))


def _few_lines(sheet: Sheet, pen: Pen, area: Box) -> None:
    rng = pen.rng
    y = area.top + area.height * rng.choice([0, 0.4, rng.uniform(0, 0.8)])
    for _ in range(rng.randint(1, 3)):
        width = min(area.width, pen.size * rng.uniform(8, 35))
        sheet.line(pen, area.left + (area.width - width) * rng.choice([0, 0.5]), y, width)
        y += pen.size * 1.5


def _picture(sheet: Sheet, rng: Random, box: Box, pictures: Sequence[np.ndarray]) -> None:
    if pictures:
        # At any turn, so that the networks learn to read the text and not the picture.
        picture = np.rot90(rng.choice(pictures), rng.randrange(4))
        picture = 255 - cv2.resize(picture, (box.width, box.height), interpolation=cv2.INTER_AREA)
        tilt = rng.uniform(-12, 12) if rng.random() < 0.1 else 0
        sheet.stamp(blocks.slanted(picture, tilt), box.left, box.top)


def _aside(sheet: Sheet, pen: Pen, area: Box) -> None:
    """A stamp or a margin note, in a direction of its own."""
    note = Sheet(np.zeros((2 * pen.size, 10 * pen.size), np.uint8))
    note.line(pen, 0, pen.size // 2, 10 * pen.size)
    angle, x = pen.rng.choice([90, 270]), area.left - 2 * pen.size
    if pen.rng.random() < 0.5:
        angle, x = pen.rng.randrange(360), pen.rng.randint(0, area.width)
        cv2.rectangle(note.ink, (0, 0, *note.ink.shape[::-1]), 255, 2)
    sheet.stamp(blocks.slanted(note.ink, angle), x, pen.rng.randint(0, area.height))


def _print(rng: Random, ink: np.ndarray, dark: float) -> np.ndarray:
    paper, black = rng.choice([255, rng.randint(190, 255)]), rng.choice([0, rng.randint(0, 90)])
    pixels = cv2.convertScaleAbs(ink, alpha=(black - paper) / 255, beta=paper)
    return 255 - pixels if rng.random() < dark else pixels
