"""Arithmetic on the circle. An angle is the degrees by which text is turned clockwise."""

from typing import TypeVar

import numpy as np

Degrees = TypeVar("Degrees", float, np.ndarray)


def wrap(angle: float) -> float:
    """The same angle in [0, 360)."""
    return angle % 360 % 360  # A tiny negative angle rounds up to 360.0 the first time.


def difference(a: Degrees, b: Degrees | float, period: float = 360) -> Degrees:
    """The shortest signed way from `b` to `a`, in [-period / 2, period / 2)."""
    return (a - b + period / 2) % period - period / 2


def skew(angle: float) -> float:
    """What is left after the nearest quarter turn, in [-45, 45)."""
    return difference(angle, 0, period=90)


def turn(angle: float) -> int:
    """The nearest quarter turn: 0, 90, 180 or 270."""
    return round((angle - skew(angle)) / 90) % 4 * 90
