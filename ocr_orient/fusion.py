"""Fusing independent estimates of an angle into one label, on the circle."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass

from ocr_orient import angles

MAX_DISAGREEMENT_DEG = 15
MIN_AGREEMENT = 0.9
MAX_SIGMA_DEG = 7.5


@dataclass(frozen=True)
class Signal:
    """One estimate of the text's clockwise angle, and its standard deviation in degrees."""

    name: str
    angle: float
    sigma: float


@dataclass(frozen=True)
class Fused:
    """The weighted circular mean of the signals that agree.

    Attributes:
        agreement: R, the length of the weighted mean of all the signals' unit vectors. Dropped
            signals count here, so a near-equal rival sends a page to review.
        sigma: The mean's own uncertainty and the kept signals' spread around it, in degrees.
        signals: The names of those kept, the most reliable first.
    """

    angle: float
    agreement: float
    sigma: float
    signals: tuple[str, ...]

    @property
    def accepted(self) -> bool:
        """Whether the label needs no review."""
        return self.agreement >= MIN_AGREEMENT and self.sigma <= MAX_SIGMA_DEG


def fuse(signals: Iterable[Signal]) -> Fused | None:
    """Average with weights 1/σ², dropping any signal over 15° from a more reliable, kept one."""
    ranked = sorted(signals, key=lambda signal: signal.sigma)
    if not ranked:
        return None
    kept: list[Signal] = []
    for signal in ranked:
        if all(abs(angles.difference(signal.angle, s.angle)) <= MAX_DISAGREEMENT_DEG for s in kept):
            kept.append(signal)
    angle = angles.wrap(math.degrees(cmath.phase(_mean_vector(kept))))
    scatter = sum((angles.difference(s.angle, angle) / s.sigma) ** 2 for s in kept)
    sigma = math.sqrt((1 + scatter) / sum(s.sigma**-2 for s in kept))
    return Fused(angle, abs(_mean_vector(ranked)), sigma, tuple(s.name for s in kept))


def _mean_vector(signals: list[Signal]) -> complex:
    total = sum(cmath.rect(s.sigma**-2, math.radians(s.angle)) for s in signals)
    return total / sum(s.sigma**-2 for s in signals)
