"""The geometry of a correction: where each point goes, and the one resampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from ocr_orient.dewarp.mesh import Mesh


class Window(NamedTuple):
    """The top left corners of a part of the source and of the output, and the latter's size."""

    source_corner: ArrayLike
    corner: tuple[int, int]
    size: tuple[int, int]


@dataclass(frozen=True)
class Transform:
    """Maps between a source image and its corrected output.

    Points are (x, y) pixels with the origin at the top left *corner* of the image as a viewer
    shows it, so the first pixel's centre is (0.5, 0.5).

    Attributes:
        angle: Degrees by which the source is turned counter-clockwise. The canvas grows to keep
            the corners.
        source_size: Width and height of the source in pixels.
        pixel_aspect: A source pixel's height over its width; about 2 for a standard fax.
        mesh: For a dewarped page, the whole way from output to source, `angle` included.
    """

    angle: float
    source_size: tuple[int, int]
    pixel_aspect: float = 1.0
    mesh: "Mesh | None" = None

    @property
    def dewarped(self) -> bool:
        """Whether the page is flattened as well as turned."""
        return self.mesh is not None

    @property
    def is_identity(self) -> bool:
        """Whether nothing moves."""
        return self.angle % 360 == 0 and not self.dewarped

    @property
    def is_exact(self) -> bool:
        """Whether pixels only change places, with no resampling."""
        return self.angle % 90 == 0 and not self.dewarped

    @property
    def swaps_axes(self) -> bool:
        """Whether the nearest quarter turn exchanges width and height, and so the two dpi."""
        return 45 <= self.angle % 180 < 135

    @property
    def output_pixel(self) -> np.ndarray:
        """An output pixel's width and height, in widths of a source pixel."""
        return np.array([self.pixel_aspect, 1] if self.swaps_axes else [1, self.pixel_aspect])

    @cached_property
    def output_size(self) -> tuple[int, int]:
        """Width and height of the output in pixels."""
        if self.mesh:
            return self.mesh.size
        width, height = np.ceil(np.abs(self._linear) @ self.source_size - 1e-6)
        return int(width), int(height)

    @cached_property
    def matrix(self) -> np.ndarray:
        """The 2 x 3 affine matrix from source points to output points.

        Raises:
            ValueError: The page is dewarped, which no matrix describes.
        """
        if self.mesh:
            raise ValueError("a dewarped page has no matrix; use to_output and to_source")
        shift = (self.output_size - self._linear @ self.source_size) / 2
        return np.column_stack([self._linear, shift])

    def to_output(self, points: ArrayLike) -> np.ndarray:
        """Where N x 2 source points land in the output."""
        if self.mesh:
            return _pointwise(self.mesh.to_output, points)
        return _affine(self.matrix, points)

    def to_source(self, points: ArrayLike) -> np.ndarray:
        """Where N x 2 output points came from in the source."""
        if self.mesh:
            return _pointwise(self.mesh.to_source, points)
        return _affine(cv2.invertAffineTransform(self.matrix), points)

    def resample(
        self,
        pixels: np.ndarray,
        fill: ArrayLike,
        *,
        smooth: bool = True,
        window: Window | None = None,
    ) -> np.ndarray:
        """Move an H x W or H x W x C array.

        Args:
            pixels: The source.
            fill: The value, one a channel, of what lies outside the source.
            smooth: Interpolate. Switch it off for palette indices.
            window: For a plain rotation: `pixels` is only this part, and so is the result.
        """
        if self.is_exact:
            return np.ascontiguousarray(np.rot90(pixels, round(self.angle / 90)))
        flags = cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST
        border = np.resize(np.asarray(fill, float), 4).tolist()
        if self.mesh:
            return self.mesh.resample(pixels, flags, border)
        source_corner, corner, size = window or Window((0, 0), (0, 0), self.output_size)
        matrix = self.matrix.copy()
        matrix[:, 2] += self._linear @ source_corner - corner
        matrix[:, 2] += self._linear.sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres.
        moved = cv2.warpAffine(pixels, matrix, size, flags=flags, borderValue=border)
        return moved.reshape(moved.shape[:2] + pixels.shape[2:])

    @cached_property
    def _linear(self) -> np.ndarray:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        if self.is_exact:
            return np.rint([[cos, sin], [-sin, cos]])
        # Turn on paper, where lengths are true, and keep each axis at its own resolution.
        return (
            np.array([[cos, sin], [-sin, cos]])
            * (1, self.pixel_aspect)
            / self.output_pixel[:, None]
        )


def _affine(matrix: np.ndarray, points: ArrayLike) -> np.ndarray:
    return _pointwise(lambda xy: xy @ matrix[:, :2].T + matrix[:, 2], points)


def _pointwise(move: Callable[[np.ndarray], np.ndarray], points: ArrayLike) -> np.ndarray:
    xy = np.asarray(points, float)
    if xy.size == 0:
        return xy.reshape(0, 2)
    rows = xy.reshape(-1, xy.shape[-1])
    parts = [move(rows[start : start + 8192]) for start in range(0, len(rows), 8192)]  # In cache.
    return np.concatenate(parts).reshape(xy.shape)
