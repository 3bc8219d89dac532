"""Real crops: a manifest's own, and lines cut from pages whose angle is known."""

from random import Random

import cv2
import numpy as np

from ocr_orient import angles
from ocr_orient.manifest import Row

A_PAGE = 80


def upright_crop(row: Row) -> np.ndarray:
    """A row's image, turned back by its nearest quarter turn."""
    return np.ascontiguousarray(np.rot90(row.gray(), angles.turn(row.angle or 0) // 90))


def page_lines(row: Row) -> list[np.ndarray]:
    """Up to `A_PAGE` upright crops: runs of ink that have the shape and texture of text."""
    rng = Random(row.file.name)
    page = _level(upright_crop(row), angles.skew(row.angle or 0))
    dark_on_light = page if np.median(page[::8, ::8]) > 90 else 255 - page
    ink = cv2.adaptiveThreshold(
        dark_on_light, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 18
    )
    for rule in ((1, 70), (70, 1)):
        ink = cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones(rule, np.uint8))
    boxes = []
    for gap, least, most in ((7, 8, 24), (15, 12, 48), (29, 25, 120)):
        runs = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, gap), np.uint8))
        for x, y, width, height, area in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
            shaped = least <= height <= most and width > 1.8 * height
            solid = shaped and area > 0.45 * width * height
            if solid and _strokes(ink[y : y + height, x : x + width]):
                boxes.append((x, y, width, height))
    return [_cut(rng, page, *box) for box in rng.sample(boxes, min(len(boxes), A_PAGE))]


def _level(page: np.ndarray, skew: float) -> np.ndarray:
    height, width = page.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), skew, 1)
    return cv2.warpAffine(page, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _strokes(ink: np.ndarray) -> bool:
    """Whether the ink is broken up both ways, unlike a bar, a blot or a barcode."""
    height, width = ink.shape
    across, down = (np.count_nonzero(np.diff(ink, axis=axis)) for axis in (1, 0))
    return bool(0.12 < ink.mean() < 0.7 and across > 1.5 * width and down > 1.3 * width > height)


def _cut(rng: Random, page: np.ndarray, x: int, y: int, width: int, height: int) -> np.ndarray:
    top, bottom, left, right = (round(height * rng.uniform(0.03, 0.4)) for _ in range(4))
    shown = min(width, 10 * height)
    x += rng.randint(0, width - shown)
    return page[max(0, y - top) : y + height + bottom, max(0, x - left) : x + shown + right].copy()
