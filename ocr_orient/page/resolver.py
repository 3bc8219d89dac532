"""The resolver: crops at reading size, cut level by the angle so far, say which way is up."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from ocr_orient.page import ring, views
from ocr_orient.page.evidence import Opinion, Spot
from ocr_orient.runtime import Model

MIN_WORTH = 0.02
# Within each run of this many crops, a place is worth less the nearer it is to those before.
SPREAD_OVER, NEXT_TO_A_CROP, SAME_HALF = 4, 0.35, 0.6


def spots(pixels: np.ndarray, forecast: np.ndarray) -> Iterator[Spot]:
    """The most promising places first, never overlapping much, and spread over the page.

    Crops that lie together share their mistakes, and would miss a second text direction.

    Args:
        pixels: The page.
        forecast: The scout's, for all of `views.CROP_SIDES` or for the finest few.
    """
    side = views.side(pixels)
    steps = [side / view_side for view_side in views.CROP_SIDES]
    first = min(sum(step < views.MIN_STEP for step in steps), len(forecast) - 1)
    worth = forecast[first:].copy()
    _, rows, columns = worth.shape
    cell_height, cell_width = pixels.shape[0] / rows, pixels.shape[1] / columns
    for number in count():
        if number % SPREAD_OVER == 0:
            spread = worth.copy()
        scale, cell = divmod(int(spread.argmax()), rows * columns)
        row, column = divmod(cell, columns)
        step = steps[first + scale]
        yield Spot((column + 0.5) * cell_width, (row + 0.5) * cell_height, step)
        if worth[scale, row, column] < MIN_WORTH:
            return
        reach = int(0.6 * views.CROP_PX * step / cell_width)
        covered = _around(scale, 1), _around(row, reach), _around(column, reach)
        worth[covered] = spread[covered] = 0
        spread *= _discounts(rows, columns)[rows - row :, columns - column :][:rows, :columns]
        spread[:, _half(row, rows)] *= SAME_HALF
        spread[:, :, _half(column, columns)] *= SAME_HALF


def read(
    model: Model, pixels: np.ndarray, places: Sequence[Spot], tilt: int, size: int = views.CROP_PX
) -> Opinion:
    """A network's opinion of crops that are cut turned by `tilt` classes of the ring."""
    crops = np.empty((len(places), 1, size, size), np.uint8)
    for crop, place in zip(crops, places, strict=True):
        crop[0] = views.crop(pixels, *place, tilt * ring.STEP_DEG, size)
    rings, text, *_ = model(pixels=crops)
    return Opinion(np.roll(rings, tilt, axis=1) if tilt else rings, text)


def _around(index: int, reach: int) -> slice:
    return slice(max(0, index - reach), index + reach + 1)


def _half(index: int, length: int) -> slice:
    return slice(length // 2) if index < length // 2 else slice(length // 2, None)


@lru_cache(maxsize=64)
def _discounts(rows: int, columns: int) -> np.ndarray:
    """What is left of a place's worth, by its offset from a crop at the centre of this map."""
    down, across = np.ogrid[-rows:rows, -columns:columns]
    distance = np.hypot(down, across) / math.hypot(rows, columns)
    return np.minimum(1, NEXT_TO_A_CROP + distance).astype(np.float32)
