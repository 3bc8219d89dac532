"""Scores for angles, and intervals that respect which images belong together."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


def bootstrap_interval(
    numerators: ArrayLike, denominators: ArrayLike, groups: Sequence[Hashable]
) -> tuple[float, float]:
    """The 95% percentile interval of `sum(numerators) / sum(denominators)`.

    Whole groups are resampled, since views of one image or document fail together. For a paired
    interval, pass the differences between two methods as the numerators.
    """
    return interval(resampled_ratios(numerators, denominators, groups))


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The central 95% of a statistic's bootstrap draws."""
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def resampled_ratios(
    numerators: ArrayLike, denominators: ArrayLike, groups: Sequence[Hashable], seed: int = 0
) -> np.ndarray:
    """The ratio of sums in each of `RESAMPLES` seeded draws of the groups, with replacement."""
    numbers: dict[Hashable, int] = {}
    index = [numbers.setdefault(group, len(numbers)) for group in groups]
    above, below = (
        np.bincount(index, np.broadcast_to(np.asarray(values, float), len(index)))
        for values in (numerators, denominators)
    )
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(numbers), size=len(numbers)) for _ in range(RESAMPLES))
    return np.array([above[draw].sum() / (below[draw].sum() or 1) for draw in draws])
