"""The resolver: crops at reading size, cut level by the angle so far, say which way is up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ocr_orient.page import ring, views
from ocr_orient.page.ensemble import Opinion
from ocr_orient.runtime import Model

MIN_WORTH = 0.02
NEIGHBOUR_DISCOUNT = 0.8


class Spot(NamedTuple):
    """A place to read: its centre in source pixels, and the source pixels per crop pixel."""

    x: float
    y: float
    step: float


def spots(pixels: np.ndarray, forecast: np.ndarray) -> Iterator[Spot]:
    """The most promising places first, never overlapping much, and spread over the page.

    Crops that lie together share their mistakes, and would miss a second text direction.
    """
    steps = views.side(pixels) / views.CROP_SIDES
    first = min(int((steps < views.MIN_STEP).sum()), len(steps) - 1)
    worth = forecast[first:].copy()
    _, rows, columns = worth.shape
    cell_height, cell_width = pixels.shape[0] / rows, pixels.shape[1] / columns
    while True:
        scale, cell = divmod(int(worth.argmax()), rows * columns)
        row, column = divmod(cell, columns)
        last = worth[scale, row, column] < MIN_WORTH
        step = float(steps[first + scale])
        yield Spot((column + 0.5) * cell_width, (row + 0.5) * cell_height, step)
        if last:
            return
        reach = int(0.6 * views.CROP_PX * step / cell_width)
        worth[:, _around(row, rows // 3), _around(column, columns // 3)] *= NEIGHBOUR_DISCOUNT
        worth[_around(scale, 1), _around(row, reach), _around(column, reach)] = 0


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
