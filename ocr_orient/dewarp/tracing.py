"""Trace the text lines that a map has left wavy, and bend the map until they are level.

The flattened page is cut into narrow strips. A line that is not level shows as a vertical shift
between the ink profiles of nearby strips, and one smooth field is fitted to all those shifts.
"""

import cv2
import numpy as np

from ocr_orient.dewarp import maps

STRIP_PX = 24
BAND_PX = 24
LAGS = (1, 2, 4)  # Strips apart. Far pairs keep the errors of near ones from adding up.
REACH_PX = 3
MIN_LIKENESS = 0.55
BENDING, SHEARING, MOVING = 0.6, 0.15, 0.002  # What each costs, beside a shift left unexplained.


def ink(view: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than the paper near it, from 0 to 255, in any light."""
    paper = cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    return cv2.divide(cv2.subtract(paper, view), cv2.max(paper, 40), scale=255)


def drift(marks: np.ndarray) -> np.ndarray:
    """How far below level the lines lie, in pixels, at the centre of each band and strip.

    Args:
        marks: The result of `ink`, whole strips wide and whole bands high.
    """
    height, width = marks.shape
    strips = cv2.resize(marks, (width // STRIP_PX, height), interpolation=cv2.INTER_AREA)
    profiles = strips.astype(np.float32)
    profiles = cv2.GaussianBlur(profiles, (1, 0), 0, sigmaY=1.1) - cv2.blur(profiles, (1, 15))
    pairs = [(lag, *_shifts(profiles[:, :-lag], profiles[:, lag:])) for lag in LAGS]
    # Start from neighbours alone: a far pair can be a whole line out.
    field = _fitted(pairs[:1])
    for tolerance in (1.0, 0.6):
        field = _fitted(
            [
                (lag, shift, trust / (1 + (_rise(field, lag) - shift) ** 2 / tolerance**2) ** 2)
                for lag, shift, trust in pairs
            ]
        )
    return field


def levelled(nodes: np.ndarray, field: np.ndarray) -> np.ndarray:
    """The map bent by the `drift` of its view, on a lattice as fine as that field."""
    bands, strips = field.shape
    across, down = np.linspace(0, 1, 2 * strips + 1), np.linspace(0, 1, 2 * bands + 1)
    # The field is known at cell centres, which are the odd nodes.
    below = (
        maps.spline(bands, (down * bands - 0.5) / (bands - 1))
        @ field
        @ maps.spline(strips, (across * strips - 0.5) / (strips - 1)).T
    )
    fine = maps.regridded(nodes, across, down)
    return fine + np.gradient(fine, axis=0) * below[..., None] * 2 / BAND_PX


def _rise(field: np.ndarray, lag: int) -> np.ndarray:
    return field[:, lag:] - field[:, :-lag]


def _shifts(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each band and pair of strips, how far down the right one is, and the trust in that."""

    def banded(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (1, 3 * BAND_PX // 2))[BAND_PX // 2 :: BAND_PX]

    moved = [np.roll(right, -shift, 0) for shift in range(-REACH_PX - 1, REACH_PX + 2)]
    energy = np.sqrt(np.stack([banded(m * m) for m in moved]) * banded(left * left) + 1e-6).clip(0)
    likeness = np.stack([banded(left * m) for m in moved]) / (energy + 2)
    best = likeness[1:-1].argmax(0)[None] + 1
    above, peak, below = (np.take_along_axis(likeness, best + step, 0)[0] for step in (-1, 0, 1))
    sharpness = (2 * peak - above - below).clip(1e-6)
    shift = best[0] - REACH_PX - 1 + ((below - above) / sharpness / 2).clip(-1, 1)
    trust = ((peak - MIN_LIKENESS) / (1 - MIN_LIKENESS)).clip(0) ** 2
    return shift, trust * (peak >= np.maximum(above, below)) * (sharpness / 0.15).clip(0, 1)


def _fitted(pairs: list[tuple[int, np.ndarray, np.ndarray]]) -> np.ndarray:
    """Least squares. Each band is tied only to the next, so eliminate them one by one."""
    bands, strips = len(pairs[0][1]), pairs[0][1].shape[1] + pairs[0][0]
    same = np.eye(strips)
    curve = np.diff(same, 2, axis=0)
    blocks = np.tile(BENDING * curve.T @ curve + MOVING * same, (bands, 1, 1))
    wanted = np.zeros((bands, strips))
    for lag, shift, trust in pairs:
        rise = _rise(same, lag)
        blocks += (rise * trust[:, None]) @ rise.T
        wanted += (trust * shift) @ rise.T
    blocks[1:] += SHEARING * same
    blocks[:-1] += SHEARING * same
    for band in range(bands):
        blocks[band] = np.linalg.inv(blocks[band])
        if band + 1 < bands:
            blocks[band + 1] -= SHEARING**2 * blocks[band]
            wanted[band + 1] += SHEARING * blocks[band] @ wanted[band]
    field = np.zeros((bands + 1, strips))
    for band in reversed(range(bands)):
        field[band] = blocks[band] @ (wanted[band] + SHEARING * field[band + 1])
    return field[:-1]
