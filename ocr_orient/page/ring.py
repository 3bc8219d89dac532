"""The ring of 24 directions that every page network answers on. Class `k` is `15 * k` degrees."""

import numpy as np

CLASSES = 24
STEP_DEG = 360 // CLASSES

_NEIGHBOURS = np.arange(-2, 3)


def decode(probabilities: np.ndarray, peak: int | None = None) -> float:
    """The angle at a class (by default the likeliest), refined by the two on each side of it."""
    peak = int(probabilities.argmax()) if peak is None else peak
    near = probabilities.take(peak + _NEIGHBOURS, mode="wrap")
    return STEP_DEG * float(peak + near @ _NEIGHBOURS / (near.sum() + 1e-12))
