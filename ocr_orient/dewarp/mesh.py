"""A backward map at an output's full size: its points, both ways, and its resampling."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ocr_orient.dewarp import maps

CELL_PX = 8
STRIP_CELLS = 16  # Resampling in strips keeps the dense map small enough for the CPU's cache.


@dataclass(frozen=True, eq=False)
class Mesh:
    """Where each point of a flattened page lies in the source.

    Attributes:
        nodes: The source (x, y) at the centre of each cell of the output, and of one more cell
            all round. The map is bilinear between them, for points and for pixels alike.
        size: Width and height of the output in pixels.
    """

    nodes: np.ndarray
    size: tuple[int, int]

    @classmethod
    def spanning(cls, nodes: np.ndarray, size: tuple[int, int]) -> "Mesh":
        """The smooth mesh through a coarse map whose outermost nodes are the output's edges."""
        across, down = (
            (np.arange(-(-side // CELL_PX) + 2) - 0.5) * CELL_PX / side for side in size
        )
        return cls(maps.regridded(nodes, across, down).astype(np.float32), size)

    def to_source(self, points: np.ndarray) -> np.ndarray:
        """Where N x 2 output points came from. Beyond the page the map goes straight on."""
        seen = self._at(*(points / CELL_PX + 0.5).T)[0]
        return np.column_stack([seen.real, seen.imag])

    def to_output(self, points: np.ndarray) -> np.ndarray:
        """Where N x 2 source points land, by Newton's method on all of them at once."""
        wanted, (rows, columns) = points[:, 0] + 1j * points[:, 1], self._points.shape
        x, y = _solved(*self._mean_steps, wanted - self._points.mean())
        x, y = x + columns / 2, y + rows / 2
        found, pending = np.empty(points.shape), np.arange(len(points))
        for limit in max(rows, columns) / 4 * 0.9 ** np.arange(80):  # Shrinking steps cannot cycle.
            seen, across, down = self._at(x, y)
            right, below = _solved(across, down, wanted - seen)
            found[pending, 0], found[pending, 1] = x, y
            off = np.flatnonzero(abs(right) + abs(below) > 0.002)
            if not len(off):
                break
            x, y = (x + right.clip(-limit, limit))[off], (y + below.clip(-limit, limit))[off]
            pending, wanted = pending[off], wanted[off]
        return (found - 0.5) * CELL_PX

    def resample(self, pixels: np.ndarray, interpolation: int, fill: list[float]) -> np.ndarray:
        """The flattened page, in one pass over the source."""
        if interpolation == cv2.INTER_CUBIC:
            # Undoing a bilinear resampling's blur beforehand reads as well, in half the time.
            pixels, interpolation = _sharpened(pixels), cv2.INTER_LINEAR
        width, height = self.size
        output = np.empty((height, width, *pixels.shape[2:]), pixels.dtype)
        padded = pixels.shape[2:] == (3,) and pixels.dtype == np.uint8
        if padded:  # OpenCV moves four bytes a pixel nearly twice as fast as three.
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
        centred, start = self.nodes - 0.5, CELL_PX  # OpenCV counts from pixel centres.
        for row in range(0, -(-height // CELL_PX), STRIP_CELLS):
            strip = output[row * CELL_PX : (row + STRIP_CELLS) * CELL_PX]
            dense = cv2.resize(centred[row : row + STRIP_CELLS + 2], None, fx=CELL_PX, fy=CELL_PX)
            dense = dense[start : start + len(strip), start : start + width]
            moved = cv2.remap(
                pixels, dense, None, interpolation, None if padded else strip, 0, fill
            )
            if padded:
                cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB, strip)
        return output

    def _at(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The source point at a column and row, and its change a column and a row further."""
        rows, columns = self._points.shape
        near_x, near_y = (
            np.fmax(np.fmin(x, columns - 1.001), 0),
            np.fmax(np.fmin(y, rows - 1.001), 0),
        )
        column, row = near_x.astype(int), near_y.astype(int)
        right, below, cell = near_x - column, near_y - row, row * columns + column
        a, b, c, d = (self._points.take(cell + step) for step in (0, 1, columns, columns + 1))
        top, twist = b - a, a - b - c + d
        across, down = top + twist * below, c - a + twist * right
        on, under = self._mean_steps
        seen = a + top * right + down * below + on * (x - near_x) + under * (y - near_y)
        return seen, np.where(x == near_x, across, on), np.where(y == near_y, down, under)

    @cached_property
    def _points(self) -> np.ndarray:
        return self.nodes @ (1, 1j)  # As x + iy, so that a point takes one look-up.

    @cached_property
    def _mean_steps(self) -> tuple[complex, complex]:
        return np.diff(self._points, axis=1).mean(), np.diff(self._points, axis=0).mean()


def _sharpened(pixels: np.ndarray) -> np.ndarray:
    kernel = np.array([-3, 22, -3], np.float32) / 16
    return cv2.sepFilter2D(pixels, -1, kernel, kernel).reshape(pixels.shape)


def _solved(across: ArrayLike, down: ArrayLike, way: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many steps `across` and `down` add up to `way`."""
    area = np.maximum((np.conj(across) * down).imag, 1e-3)
    return (way.conj() * down).imag / area, (np.conj(across) * way).imag / area
