"""A backward map at an output's full size: its points, both ways, and its resampling."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocr_orient.dewarp import maps

CELL_PX = 8
STRIP_CELLS = 16  # Resampling in strips keeps the dense map small enough for the CPU's cache.
MAX_SIDE_PX = 32_000  # What OpenCV can resample.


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
        places = points / CELL_PX + 0.5
        inside = np.empty_like(places)
        for axis in (0, 1):
            inside[:, axis] = places[:, axis].clip(0, self.nodes.shape[1 - axis] - 1)
        return maps.lookup(self.nodes, inside) + (places - inside) @ self._mean_steps

    def to_output(self, points: np.ndarray) -> np.ndarray:
        """Where N x 2 source points land, by Newton's method on all of them at once."""
        inverse = np.linalg.inv(self._mean_steps / CELL_PX)
        found = (points - self.nodes.mean((0, 1))) @ inverse + np.divide(self.size, 2)
        pending, guess = np.arange(len(points)), found
        for limit in max(self.size) / 4 * 0.85 ** np.arange(60):  # Shrinking steps cannot cycle.
            seen = self.to_source(guess)
            miss = points - seen
            found[pending] = guess
            off = np.flatnonzero(np.abs(miss) @ (1, 1) > 0.02)
            if not len(off):
                break
            pending, points, guess, seen, miss = (
                values.take(off, 0) for values in (pending, points, guess, seen, miss)
            )
            across, down = (self.to_source(guess + step) - seen for step in np.eye(2))
            move = np.column_stack([maps.area(miss, down), maps.area(across, miss)])
            guess += (move / maps.area(across, down).clip(1e-3)[:, None]).clip(-limit, limit)
        return found

    def resample(self, pixels: np.ndarray, interpolation: int, fill: list[float]) -> np.ndarray:
        """The flattened page, in one pass over the source."""
        width, height = self.size
        output = np.empty((height, width, *pixels.shape[2:]), pixels.dtype)
        centred, start = self.nodes - 0.5, CELL_PX  # OpenCV counts from pixel centres.
        for row in range(0, -(-height // CELL_PX), STRIP_CELLS):
            strip = output[row * CELL_PX : (row + STRIP_CELLS) * CELL_PX]
            dense = cv2.resize(centred[row : row + STRIP_CELLS + 2], None, fx=CELL_PX, fy=CELL_PX)
            dense = dense[start : start + len(strip), start : start + width]
            cv2.remap(pixels, dense, None, interpolation, strip, borderValue=fill)
        return output

    @cached_property
    def _mean_steps(self) -> np.ndarray:
        return np.array([step.mean((0, 1), float) for step in maps.steps(self.nodes)])
