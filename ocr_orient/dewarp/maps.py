"""Backward maps: rows x columns x 2 arrays that give, for each node of an even lattice on the
flat page, its (x, y) in an image. The outermost nodes lie on the page's edges."""

import numpy as np
from numpy.typing import ArrayLike

_CATMULL_ROM = np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2


def lattice(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Every (column, row) pair."""
    return np.dstack(np.meshgrid(columns, rows))


def _spline(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A Catmull-Rom spline through an array's rows, which are spread from 0 to 1.

    Beyond its ends it goes straight on, at the slope of the last tenth.
    """
    count, back = len(values), max(1, len(values) // 10)
    inside = places.clip(0, 1) * (count - 1)
    cell = np.minimum(inside.astype(int), count - 2)
    weights = np.zeros((len(places), count + 4))
    rows, columns = np.arange(len(places))[:, None], cell[:, None] + np.arange(4)
    weights[rows, columns] = np.vander(inside - cell, 4) @ _CATMULL_ROM
    beyond = (places * (count - 1) - inside) / back
    weights[:, -2], weights[:, -1] = np.minimum(beyond, 0), np.maximum(beyond, 0)
    flat = values.reshape(count, -1)
    before, after = 2 * flat[0] - flat[1], 2 * flat[-1] - flat[-2]
    terms = np.vstack([before, flat, after, flat[back] - flat[0], flat[-1] - flat[~back]])
    return (weights @ terms).reshape(-1, *values.shape[1:])


def regridded(values: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """A map, or another field on a lattice, at other columns and rows, given from 0 to 1."""
    return _spline(_spline(values.swapaxes(0, 1), across).swapaxes(0, 1), down)


def widened(nodes: np.ndarray, before: ArrayLike, after: ArrayLike) -> np.ndarray:
    """The map with margins before and after the page, in shares of its width and height."""
    first, last = np.subtract([0, 0], before), np.add([1, 1], after)
    spans = (np.linspace(first[axis], last[axis], nodes.shape[1 - axis]) for axis in (0, 1))
    return regridded(nodes, *spans)


def steps(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The top and left side of each cell, as vectors."""
    return np.diff(nodes, axis=1)[:-1], np.diff(nodes, axis=0)[:, :-1]


def area(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """The signed area between vectors."""
    return across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]


def folds(nodes: np.ndarray) -> bool:
    """Whether a cell is nearly crushed or turned over, so that points could not map back."""
    areas = area(*steps(nodes))
    return not areas.min() > 0.05 * abs(areas.mean())


def bend(nodes: np.ndarray) -> float:
    """The nodes' RMS distance from the nearest rectangle's, in mean sides of the page.

    Unlike the outline alone, this also tells of a curved page whose edges fill the frame.
    """
    points = (nodes - nodes.mean((0, 1))) @ (1, 1j)
    x, y = np.meshgrid(*(np.linspace(-0.5, 0.5, count) for count in points.shape[::-1]))
    across, down = ((points * axis).sum() / (axis**2).sum() for axis in (x, y))
    turn = np.exp(1j * np.angle(across - 1j * down))
    rest = points - turn * (abs(across) * x + 1j * abs(down) * y)
    return float(np.sqrt((abs(rest) ** 2).mean() / abs(across * down)))
