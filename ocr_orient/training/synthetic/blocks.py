"""The things that pages are made of. Each fills a box on a sheet."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from PIL import Image

from ocr_orient.training.synthetic.sheet import Pen, Sheet


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


Block: TypeAlias = Callable[[Sheet, Pen, Box], None]


def paragraph(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Running text, with short last lines."""
    align = pen.rng.choices([0, 0.5], [9, 1])[0]
    for y in _rows(pen, box, pen.rng.choices([1.15, 1.3, 1.6, 2.1], [3, 4, 2, 1])[0]):
        share = pen.rng.uniform(0.2, 1) if pen.rng.random() < 0.2 else 1
        indent = box.width * (1 - share) * (align or pen.right_to_left)
        sheet.line(pen, box.left + indent, y, box.width * share, align)


def bullets(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Short, ragged, indented lines: a list, a menu or source code."""
    dotted = pen.rng.random() < 0.5
    for y in _rows(pen, box, pen.rng.uniform(1.2, 2.6)):
        x = box.left + pen.size * pen.rng.choice([1, 1, 2, 3])
        if dotted:
            cv2.circle(sheet.ink, (x - pen.size, y + pen.size // 2), pen.size // 6, 255, -1)
        sheet.line(pen, x, y, box.width * pen.rng.uniform(0.15, 0.9))


def table(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Mostly numbers in columns, with or without rules, and sometimes nearly empty."""
    rng = pen.rng
    columns = max(1, int(box.width / pen.size / rng.uniform(4, 11)))
    cell, digits = box.width // columns, rng.choice([0.3, 0.8, 1, 1])
    filled, rule = rng.choice([0.1, 0.6, 1, 1]), rng.choice([90, 255, 255])
    across, down, pitch = rng.random() < 0.6, rng.random() < 0.5, rng.uniform(1.3, 2.4)
    for column in range(columns):
        x, numeric = box.left + column * cell, rng.random() < digits
        if down:
            cv2.rectangle(sheet.ink, (x, box.top, cell + 1, box.height), rule)
        for y in _rows(pen, box, pitch):
            if y == box.top or rng.random() < filled:
                sheet.line(pen, x + 4, y + 3, cell - 8, numeric, "number" if numeric else "word")
            if across:
                cv2.line(sheet.ink, (x, y), (x + cell, y), rule)


def form(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Labels beside amounts, blanks or boxes, as on a form or a receipt."""
    style = pen.rng.choice(["amount", "amount", "blank", "box"])
    for y in _rows(pen, box, pen.rng.uniform(1.1, 1.8) + (style != "amount")):
        split = round(box.width * pen.rng.uniform(0.15, 0.6))
        sheet.line(pen, box.left, y, split)
        x, rest = box.left + split, box.width - split
        if style == "amount" or pen.rng.random() < 0.3:
            sheet.line(pen, x, y, rest, 1, "number")
        if style != "amount":
            top = y + pen.size if style == "blank" else y - 2
            cv2.rectangle(sheet.ink, (x, top), (x + rest, y + pen.size + 1), 255)


def vertical(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Columns of upright Chinese or Japanese glyphs, from the right."""
    pitch, advance = pen.rng.uniform(1.2, 2.2), pen.rng.uniform(1, 1.2)
    ruled = pen.rng.random() < 0.25
    for x in range(box.left + box.width - pen.size, box.left - 1, -round(pen.size * pitch)):
        length = box.height * (pen.rng.uniform(0.2, 1) if pen.rng.random() < 0.3 else 1)
        for y in _rows(pen, box._replace(height=round(length)), advance):
            glyph = pen.take("glyph")
            sheet.word(pen, glyph, x + (pen.size - glyph.shape[1]) / 2, y)
        if ruled:
            rule = x - round(pen.size * (pitch - 1) / 2)
            cv2.line(sheet.ink, (rule, box.top), (rule, box.top + box.height), 255)


def chart(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Bars and a curve over labels, which often slant."""
    base, slant = box.top + round(box.height * 0.75), pen.rng.choice([0, 0, 30, 45, 90])
    pitch = pen.size * pen.rng.randint(3, 7)
    cv2.rectangle(sheet.ink, (box.left, box.top), (box.left + box.width, base), 255)
    curve = []
    for x in range(box.left + pitch // 2, box.left + box.width - pitch // 2, pitch):
        top = pen.rng.randint(box.top, base)
        cv2.rectangle(sheet.ink, (x, top), (x + pitch // 2, base), pen.rng.randint(40, 255), -1)
        sheet.stamp(slanted(pen.take("number"), slant), x - pen.size, base)
        curve.append((x, pen.rng.randint(box.top, base)))
    cv2.polylines(sheet.ink, [np.array(curve, np.int32).reshape(-1, 2)], False, 255, 2, cv2.LINE_AA)
    for y in _rows(pen, box._replace(height=base - box.top), 4):
        sheet.line(pen, box.left, y, 4 * pen.size, kind="number")


def drawing(sheet: Sheet, pen: Pen, box: Box, *, labelled: bool = True) -> None:
    """Lines, boxes and circles, with a few scattered labels."""
    rng = pen.rng
    for _ in range(rng.randint(4, 30)):
        a, b = (
            (box.left + rng.randint(0, box.width), box.top + rng.randint(0, box.height))
            for _ in range(2)
        )
        shape = rng.choice([cv2.line, cv2.rectangle, cv2.rectangle, None])
        if shape is None:
            cv2.circle(sheet.ink, a, abs(a[0] - b[0]) // 5, 255, rng.randint(1, 2), cv2.LINE_AA)
        else:
            shape(sheet.ink, a, b, 255, rng.randint(1, 2), cv2.LINE_AA)
        if labelled and rng.random() < 0.7:
            sheet.line(pen, *a, 6 * pen.size, kind=rng.choice(["word", "number"]))


def barcode(sheet: Sheet, pen: Pen, box: Box) -> None:
    """Bars or a square code: strong edges that say nothing about which way is up."""
    side = min(box.height, box.width, 10 * pen.size)
    shape, width = pen.rng.choice([((1, 90), min(box.width, 3 * side)), ((25, 25), side)])
    bits = np.frombuffer(pen.rng.randbytes(shape[0] * shape[1]), np.uint8).reshape(shape) // 128
    bars = cv2.resize(bits * 255, (width, side), interpolation=cv2.INTER_NEAREST)
    sheet.stamp(bars, box.left + pen.rng.randint(0, box.width - width), box.top)


def slanted(mask: np.ndarray, angle_ccw: float) -> np.ndarray:
    """A mask turned on a canvas that keeps its corners."""
    return np.asarray(Image.fromarray(mask).rotate(angle_ccw, Image.Resampling.BILINEAR, True))


def _rows(pen: Pen, box: Box, pitch_em: float) -> range:
    return range(box.top, box.top + max(1, box.height - pen.size), round(pen.size * pitch_em))
