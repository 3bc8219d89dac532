"""The ring of 24 directions that every page network answers on. Class `k` is `15 * k` degrees."""

import numpy as np

from ocr_orient import angles

CLASSES = 24
STEP_DEG = 360 // CLASSES
QUARTER = CLASSES // 4

_STEPS = np.abs(angles.difference(np.arange(CLASSES)[:, None] - np.arange(CLASSES), 0, CLASSES))
NEAR = (_STEPS <= 1).astype(np.float32)  # For each pair of classes: they are the same direction.
# For each class, those of a different direction, and of a very different one.
APART, FAR = ([np.flatnonzero(steps >= least).tolist() for steps in _STEPS] for least in (3, 4))

_FLOOR = 3e-4
_NEIGHBOURS = np.arange(-2, 3)


def decode(probabilities: np.ndarray, peak: int | None = None) -> float:
    """The angle at a class (by default the likeliest), refined by the two on each side of it."""
    peak = int(probabilities.argmax()) if peak is None else peak
    near = probabilities.take(peak + _NEIGHBOURS, mode="wrap")
    return STEP_DEG * float(peak + near @ _NEIGHBOURS / (near.sum() + 1e-30))


def evidence(probabilities: np.ndarray) -> np.ndarray:
    """Log-probabilities with a floor, so that no single view can veto a direction."""
    return np.log(probabilities + _FLOOR)
