"""The ring of 24 directions that every page network answers on. Class `k` is `15 * k` degrees."""

import numpy as np

CLASSES = 24
STEP_DEG = 360 // CLASSES

# APART[a, b]: whether two classes are different directions, and not just neighbours.
APART = np.abs((np.arange(CLASSES) - np.arange(CLASSES)[:, None] + 12) % CLASSES - 12) >= 3

_FLOOR = 3e-4
_NEIGHBOURS = np.arange(-2, 3)


def decode(probabilities: np.ndarray, peak: int | None = None) -> float:
    """The angle at a class (by default the likeliest), refined by the two on each side of it."""
    peak = int(probabilities.argmax()) if peak is None else peak
    near = probabilities.take(peak + _NEIGHBOURS, mode="wrap")
    return STEP_DEG * float(peak + near @ _NEIGHBOURS / (near.sum() + 1e-12))


def evidence(probabilities: np.ndarray) -> np.ndarray:
    """Log-probabilities with a floor, so that no single view can veto a direction."""
    return np.log(probabilities + _FLOOR)


def lead(votes: np.ndarray) -> float:
    """How far the best class is ahead of the best one that is at least 45° from it."""
    return float(votes.max() - votes[APART[votes.argmax()]].max())
