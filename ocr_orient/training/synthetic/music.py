"""Sheet music. It looks like lines of text, but its notes are the same upside down."""

from random import Random

import cv2
import numpy as np

from ocr_orient.training.synthetic.blocks import Box
from ocr_orient.training.synthetic.sheet import Pen, Sheet

_GAP, _HEIGHT = 16, 224  # Staves are drawn large, and then reduced. Pixels between two lines.
_MIDDLE = _HEIGHT // 2


def staves(sheet: Sheet, pen: Pen, box: Box, *, lyrics: bool) -> None:
    """Staves of random notes, each with a line of words below it if there are `lyrics`."""
    scale = pen.size * pen.rng.uniform(0.3, 0.6) / _GAP
    height, pace = round(_HEIGHT * scale), pen.rng.uniform(1.8, 4)
    pitch = round(height * pen.rng.uniform(0.7, 1.1)) + pen.size * lyrics
    for y in range(box.top, box.top + max(1, box.height - pitch), pitch):
        staff = _staff(pen.rng, round(box.width / scale), pace)
        sheet.stamp(cv2.resize(staff, (box.width, height), None, 0, 0, cv2.INTER_AREA), box.left, y)
        if lyrics:
            sheet.line(pen, box.left, y + 0.8 * height, box.width)


def _staff(rng: Random, width: int, pace: float) -> np.ndarray:
    ink = np.zeros((_HEIGHT, width), np.uint8)
    for line in range(-2, 3):
        ink[_MIDDLE + line * _GAP - 1 : _MIDDLE + line * _GAP + 1] = 255
    x, step = 2 * _GAP, 0
    while x < width:
        notes = []
        for _ in range(rng.choice([1, 1, 2, 3, 4, 4])):
            step = min(8, max(-8, step + rng.randint(-3, 3)))
            notes.append((x, _MIDDLE + step * _GAP // 2))
            x += round(_GAP * pace * rng.uniform(0.8, 1.3))
        _group(rng, ink, notes)
        if rng.random() < 0.3:
            ink[_MIDDLE - 2 * _GAP : _MIDDLE + 2 * _GAP, x : x + 3] = 255
            x += 2 * _GAP
    return ink


def _group(rng: Random, ink: np.ndarray, notes: list[tuple[int, int]]) -> None:
    """Notes or chords with their stems, under one beam and perhaps a slur."""
    (left, first), (right, last) = notes[0], notes[-1]
    up = 1 if first + last > 2 * _MIDDLE else -1
    tips = np.linspace(first, last, len(notes)).astype(int) - up * 7 * _GAP // 2
    hollow, side = len(notes) == 1 and rng.random() < 0.4, up * 9
    for (x, y), tip in zip(notes, tips.tolist(), strict=True):
        for head in range(rng.choice([1, 1, 1, 2, 3])):
            cv2.ellipse(ink, ((x, y + up * head * _GAP), (21, 14), -25), 255, 3 if hollow else -1)
        cv2.line(ink, (x + side, y), (x + side, tip), 255, 2)
        if abs(y - _MIDDLE) >= 3 * _GAP:
            cv2.line(ink, (x - _GAP, y // _GAP * _GAP), (x + _GAP, y // _GAP * _GAP), 255, 2)
    for beam in range(rng.choice([0, 1, 1, 2]) if len(notes) > 1 else 0):
        ends = (tips[[0, -1]] + up * 12 * beam).tolist()
        cv2.line(ink, (left + side, ends[0]), (right + side, ends[1]), 255, 7)
    if len(notes) > 1 and rng.random() < 0.3:
        centre = ((left + right) // 2, (first + last) // 2 + up * _GAP)
        cv2.ellipse(ink, centre, ((right - left) // 2, _GAP), 0, 0, up * 180, 255, 2)
