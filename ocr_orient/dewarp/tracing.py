"""Trace the text lines that a map has left wavy, and bend the map until they are level.

The flattened page is cut into narrow strips. A line that is not level shows as a vertical shift
between the ink profiles of nearby strips, and one smooth field is fitted to all those shifts.
"""

import cv2
import numpy as np

from ocr_orient.dewarp import maps

STRIP_PX = 24
BAND_PX = 24
LAGS = (1, 2, 4, 7)  # Strips apart. Far pairs keep the errors of near ones from adding up.
REACH_PX = 4
TOLERANCE_PX = 1.3
MIN_LIKENESS = 0.2
# What each way of deforming the page costs, beside a shift that is left unexplained.
BENDING, TWISTING, SQUEEZING, MOVING = 0.3, 0.8, 0.03, 5e-5


def paper(view: np.ndarray) -> np.ndarray:
    """The view without its print."""
    return cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))


def ink(view: np.ndarray, blank: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than its `paper`, from 0 to 255, in any light."""
    return cv2.divide(cv2.subtract(blank, view), np.maximum(blank, 40), scale=255)


def drift(marks: np.ndarray) -> np.ndarray:
    """How far below level the lines lie, in pixels, at the centre of each band and strip.

    Args:
        marks: The result of `ink`, whole strips wide and whole bands high.
    """
    height, width = marks.shape
    strips = cv2.resize(marks, (width // STRIP_PX, height), interpolation=cv2.INTER_AREA)
    profiles = strips.astype(np.float32)
    profiles = cv2.GaussianBlur(profiles, (1, 0), 0, sigmaY=0.8) - cv2.blur(profiles, (1, 15))
    pairs = [(lag, *_shifts(alike)) for lag, alike in zip(LAGS, _likenesses(profiles), strict=True)]
    # Start from neighbours alone, and doubt what disagrees: a far pair can be a whole line out.
    first = _fitted(pairs[:1])
    return _fitted(
        [
            (lag, shift, trust / (1 + ((_rise(first, lag) - shift) / TOLERANCE_PX) ** 2) ** 2)
            for lag, shift, trust in pairs
        ]
    )


def levelled(nodes: np.ndarray, field: np.ndarray) -> np.ndarray:
    """The map bent by the `drift` of its view, on a lattice as fine as that field."""
    bands, strips = field.shape
    across, down = np.linspace(0, 1, 2 * strips + 1), np.linspace(0, 1, 2 * bands + 1)
    # The field is known at cell centres, which are the odd nodes.
    centres = ((across * strips - 0.5) / (strips - 1), (down * bands - 0.5) / (bands - 1))
    below = maps.regridded(field, *centres)
    fine = maps.regridded(nodes, across, down)
    return fine + np.gradient(fine, axis=0) * below[..., None] * 2 / BAND_PX


def _rise(field: np.ndarray, lag: int) -> np.ndarray:
    return field[:, lag:] - field[:, :-lag]


def _likenesses(profiles: np.ndarray) -> list[np.ndarray]:
    """For each lag, the correlation of strips that far apart: shifts x bands x pairs."""
    height, strips = profiles.shape
    padded = np.pad(profiles, ((REACH_PX + 1,) * 2, (0, 0)))
    moved = np.lib.stride_tricks.sliding_window_view(padded, height, axis=0).swapaxes(1, 2)
    moved = moved.reshape(len(moved), -1, BAND_PX // 2, strips)

    def banded(halves: np.ndarray) -> np.ndarray:
        """Each band's mean, from the sums of its two halves and, less so, of those beside them."""
        own = halves[:, ::2] + halves[:, 1::2]
        own[:, 1:] += halves[:, 1:-1:2] / 3
        own[:, :-1] += halves[:, 2::2] / 3
        return own * (0.75 / BAND_PX)

    still = REACH_PX + 1
    strength = np.sqrt(banded(np.einsum("shrc,shrc->shc", moved, moved)))
    return [
        banded(np.einsum("hrc,shrc->shc", moved[still, ..., :-lag], moved[..., lag:]))
        / (strength[still, :, :-lag] * strength[..., lag:] + 1)
        for lag in LAGS
    ]


def _shifts(likeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each band and pair of strips, how far down the right one is, and the trust in that."""
    best = likeness[1:-1].argmax(0)[None] + 1
    above, peak, below = (np.take_along_axis(likeness, best + step, 0)[0] for step in (-1, 0, 1))
    sharpness = (2 * peak - above - below).clip(1e-6)
    shift = best[0] - REACH_PX - 1 + ((below - above) / sharpness / 2).clip(-1, 1)
    trust = ((peak - MIN_LIKENESS) / (1 - MIN_LIKENESS)).clip(0) ** 2
    return shift, trust * (peak >= np.maximum(above, below)) * (sharpness / 0.3).clip(0, 1)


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
    tie = SQUEEZING * same + TWISTING * _rise(same, 1) @ _rise(same, 1).T
    blocks[1:] += tie
    blocks[:-1] += tie
    for band in range(bands):
        blocks[band] = np.linalg.inv(blocks[band])
        if band + 1 < bands:
            carried = tie @ blocks[band]
            blocks[band + 1] -= carried @ tie
            wanted[band + 1] += carried @ wanted[band]
    field = np.zeros((bands + 1, strips))
    for band in reversed(range(bands)):
        field[band] = blocks[band] @ (wanted[band] + tie @ field[band + 1])
    return field[:-1]
