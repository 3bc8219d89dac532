"""The projection profile: text lines run where the sums along them differ the most."""

import numpy as np

from ocr_orient.fusion import Signal
from ocr_orient_adapters.labelling.marks import Letters

POINTS = 24_000


def line_direction(letters: Letters) -> Signal:
    """The clockwise angle of the lines, modulo 180."""
    rng = np.random.default_rng(0)
    points = letters.points[rng.permutation(len(letters.points))[:POINTS]]
    # Off the pixel grid, which has lines of its own.
    points = (points + rng.random(points.shape) * letters.pixel_px) / letters.size_px
    coarse = np.arange(0, 180, 0.5)
    contrast = np.array([_contrast(points[::3], angle, bins_a_letter=2) for angle in coarse])
    fine = coarse[contrast.argmax()] + np.arange(-1, 1.01, 0.1)
    angle = max(fine, key=lambda angle: _contrast(points, angle, bins_a_letter=4))
    # A peak that hardly stands out of the other directions says little.
    prominence = contrast.max() / (np.median(contrast) + 1e-9) - 1
    return Signal("profile", float(angle % 180), float(np.clip(3 / (prominence + 1e-9), 0.3, 30)))


def _contrast(points: np.ndarray, angle: float, bins_a_letter: int) -> float:
    radians = np.radians(angle)
    across = points @ (-np.sin(radians), np.cos(radians))
    profile = np.bincount(((across - across.min()) * bins_a_letter).astype(int))
    return float(np.square(np.diff(profile, prepend=0, append=0)).sum())
