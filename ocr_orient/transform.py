"""The geometry of a correction: where each point goes, and the one resampling."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike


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
    """

    angle: float
    source_size: tuple[int, int]
    pixel_aspect: float = 1.0

    @property
    def is_identity(self) -> bool:
        """Whether nothing moves."""
        return self.angle % 360 == 0

    @property
    def is_exact(self) -> bool:
        """Whether pixels only change places, with no resampling."""
        return self.angle % 90 == 0

    @property
    def swaps_axes(self) -> bool:
        """Whether the nearest quarter turn exchanges width and height, and so the two dpi."""
        return 45 <= self.angle % 180 < 135

    @cached_property
    def output_size(self) -> tuple[int, int]:
        """Width and height of the output in pixels."""
        width, height = np.ceil(np.abs(self._linear) @ self.source_size - 1e-6)
        return int(width), int(height)

    @cached_property
    def matrix(self) -> np.ndarray:
        """The 2 x 3 affine matrix from source points to output points."""
        shift = (self.output_size - self._linear @ self.source_size) / 2
        return np.column_stack([self._linear, shift])

    def to_output(self, points: ArrayLike) -> np.ndarray:
        """Where N x 2 source points land in the output."""
        return _affine(self.matrix, points)

    def to_source(self, points: ArrayLike) -> np.ndarray:
        """Where N x 2 output points came from in the source."""
        return _affine(cv2.invertAffineTransform(self.matrix), points)

    def resample(self, pixels: np.ndarray, fill: ArrayLike, *, smooth: bool = True) -> np.ndarray:
        """Move an H x W or H x W x C array.

        Args:
            pixels: The source.
            fill: The value, one a channel, of what lies outside the source.
            smooth: Interpolate. Switch it off for palette indices.
        """
        if self.is_exact:
            return np.ascontiguousarray(np.rot90(pixels, round(self.angle / 90)))
        matrix = self.matrix.copy()
        matrix[:, 2] += self._linear.sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres.
        moved = cv2.warpAffine(
            pixels,
            matrix,
            self.output_size,
            flags=cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST,
            borderValue=np.resize(np.asarray(fill, float), 4).tolist(),
        )
        return moved.reshape(moved.shape[:2] + pixels.shape[2:])

    @cached_property
    def _linear(self) -> np.ndarray:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        if self.is_exact:
            return np.rint([[cos, sin], [-sin, cos]])
        # Turn on paper, where lengths are true, and keep each axis at its own resolution.
        pixel = np.array([1, self.pixel_aspect])
        output_pixel = pixel[::-1] if self.swaps_axes else pixel
        return np.array([[cos, sin], [-sin, cos]]) * pixel / output_pixel[:, None]


def _affine(matrix: np.ndarray, points: ArrayLike) -> np.ndarray:
    xy = np.asarray(points, float)
    if xy.size == 0:
        return xy.reshape(0, 2)
    return xy @ matrix[:, :2].T + matrix[:, 2]
