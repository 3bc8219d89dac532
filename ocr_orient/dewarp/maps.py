"""Backward maps: rows x columns x 2 arrays that give, for each node of an even lattice on the
flat page, its (x, y) in an image. The outermost nodes lie on the page's edges."""

import numpy as np


def lattice(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Every (column, row) pair."""
    return np.dstack(np.meshgrid(columns, rows))


def spline(count: int, places: np.ndarray) -> np.ndarray:
    """Weights, places x count, of a Catmull-Rom spline through nodes spread from 0 to 1.

    Beyond its ends it goes straight on, at the slope of the last tenth.
    """
    inside = places.clip(0, 1)
    distance = np.abs(inside[:, None] * (count - 1) - np.arange(-1, count + 1))
    near = (1.5 * distance - 2.5) * distance**2 + 1
    far = (2.5 - 0.5 * distance) * distance**2 - 4 * distance + 2
    nodes = np.eye(count)
    padded = np.pad(nodes, ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    weights = np.select([distance < 1, distance < 2], [near, far]) @ padded
    back = max(1, count // 10)
    beyond = (places - inside)[:, None] * (count - 1) / back
    return weights + beyond * np.where(beyond < 0, nodes[back] - nodes[0], nodes[-1] - nodes[~back])


def regridded(nodes: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """The map at other columns and rows, given from 0 to 1."""
    planes = spline(len(nodes), down) @ nodes.transpose(2, 0, 1) @ spline(nodes.shape[1], across).T
    return np.dstack(planes)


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


def bend(nodes: np.ndarray, weights: np.ndarray) -> float:
    """How far the weighted nodes are from any flat page seen square on, in page sizes.

    Such a page's map is a turn, a shift, and a scale along each side.
    """
    points = nodes.reshape(-1, 2) @ (1, 1j)
    flat = lattice(np.arange(nodes.shape[1]), np.arange(len(nodes))).reshape(-1, 2)
    weights = weights.ravel() / weights.sum()
    design = np.column_stack([flat, np.ones(len(flat))])
    root = np.sqrt(weights)
    across, down, _ = np.linalg.lstsq(design * root[:, None], points * root, rcond=None)[0]
    turn = np.exp(1j * np.angle(across - 1j * down))
    rest = points - turn * (flat @ (abs(across), 1j * abs(down)))
    size = np.sqrt(abs(across * down) * len(flat))
    return float(np.sqrt(weights @ abs(rest - weights @ rest) ** 2) / size)
