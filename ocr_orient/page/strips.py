"""A page as upright strips of edges, and the signal processing that finds the slope across them.

A slope is the rows by which each strip's profile is shifted against the last.
"""

import math

import cv2
import numpy as np

from ocr_orient.page import views

ROWS = 1152
STRIPS = 48
SAMPLES = 6  # Across one strip.
BAND = 0.4  # Cycles a row. Above it there is mostly noise and aliasing.
NEARBY = 9  # The rows over which contrast and texture are judged.
FAINT = 20  # Edges well above this count alike, however black they are.
STRAIGHT_PENALTY = 0.8
SECOND_RAY_START = 1 / 8
NEAR_LAGS = 10
OUTLIER_ROWS = 0.3

_ACROSS = 2 * STRIPS  # Padded so that lags do not wrap.
_MEAN = np.full((1, NEARBY), 1 / NEARBY, np.float32)
_LAGS = np.arange(1, STRIPS)
_AROUND, _PEAK = np.arange(-2, 3), np.arange(3)[:, None]


def profiles(pixels: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Strips x rows of signed edges; from 0 to 1, how much they are like text rather than like
    one straight edge; and the distance between strips, in rows."""
    view, (along, across) = views.columns(pixels, angle, STRIPS * SAMPLES, ROWS)
    sums = _summed(view)
    edges = sums[:, 1:] - sums[:, :-1]
    busy = cv2.filter2D(_summed(cv2.absdiff(view[::2], view[1::2]))[:, 1:], -1, _MEAN)
    contrast: np.ndarray = cv2.filter2D(np.abs(edges), -1, _MEAN)
    texture: np.ndarray = busy / cv2.addWeighted(busy, 1, contrast, STRAIGHT_PENALTY / 2, 0.5)
    texture *= texture
    contrast += FAINT
    edges /= contrast
    return edges, texture, along * SAMPLES / across


def _summed(cuts: np.ndarray) -> np.ndarray:
    return cuts.reshape(STRIPS, -1, cuts.shape[1]).sum(axis=1, dtype=np.uint16).astype(np.float32)


class Spectrum:
    """The Fourier magnitudes of some profiles: frequencies down the page x those across it."""

    def __init__(self, edges: np.ndarray) -> None:
        self._rows = 16 * cv2.getOptimalDFTSize(math.ceil(edges.shape[1] / 16))
        band = int(min(self._rows, ROWS) * BAND)
        down = cv2.dft(_padded(edges, self._rows), flags=cv2.DFT_ROWS)[:, 1 : 2 * band + 1]
        # OpenCV transforms two real rows in half the time of one complex row.
        flags = cv2.DFT_ROWS | cv2.DFT_COMPLEX_OUTPUT
        parts = cv2.dft(_padded(cv2.transpose(down), _ACROSS), flags=flags).view(np.complex64)
        self._magnitude = np.abs(parts[::2, :, 0] + 1j * parts[1::2, :, 0])

    def rays(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each slope's radial projection: along its whole ray, and without the ray's start."""
        down = np.arange(0, len(self._magnitude), 2, dtype=np.float32)
        across = slopes[:, None] * ((down + 1) / -self._rows)
        across -= np.floor(across)
        across *= _ACROSS
        wrapped = cv2.copyMakeBorder(self._magnitude, 0, 1, 0, 2, cv2.BORDER_WRAP)
        rays = cv2.remap(wrapped, across, down[None].repeat(len(slopes), 0), cv2.INTER_LINEAR)
        return rays.sum(axis=1), rays[:, int(len(down) * SECOND_RAY_START) :].sum(axis=1)

    def refined(self, slope: float) -> tuple[float, float]:
        """A rough slope made exact, and its spread, from the strips' correlation at each lag.

        The slope must be right to about a row over `NEAR_LAGS` strips.
        """
        correlation = self._correlation(self._magnitude * self._magnitude)
        # Near pairs first: they cannot slip a line, or mistake two columns' offset for a tilt.
        return _fitted(correlation, _fitted(correlation[:NEAR_LAGS], slope)[0])

    def sharpened(self, slope: float) -> tuple[float, float]:
        """A refined slope fitted again, to narrower peaks. They mislead on curled lines."""
        return _fitted(self._correlation(self._magnitude * np.sqrt(self._magnitude)), slope)

    def _correlation(self, power: np.ndarray) -> np.ndarray:
        band = len(power)
        by_lag = cv2.dft(power, flags=cv2.DFT_ROWS)[:, 1:-1].reshape(band, -1, 2)
        packed = np.zeros((STRIPS - 1, self._rows), np.float32)
        packed[:, 1 : 2 * band + 1] = cv2.transpose(by_lag).reshape(STRIPS - 1, -1)
        return cv2.idft(packed, flags=cv2.DFT_ROWS)


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    return cv2.copyMakeBorder(rows, 0, 0, 0, length - rows.shape[1], cv2.BORDER_CONSTANT)


def _fitted(correlation: np.ndarray, slope: float) -> tuple[float, float]:
    """The slope through each lag's peak, and its spread. A shift of s peaks at -s."""
    lags = _LAGS[: len(correlation)]
    shifts = np.rint(lags * slope).astype(int)[:, None] + _AROUND
    near = correlation[lags[:, None] - 1, -shifts % correlation.shape[1]]
    peak = near[:, 1:4].argmax(axis=1)
    before, top, after = near[lags - 1, peak + _PEAK]
    bend = (2 * top - before - after) * (top > np.maximum(np.maximum(before, after), 0))
    if not (sharpest := bend.max()):
        return slope, math.inf
    shift = shifts[:, 1] + peak + (after - before) / np.where(bend, 2 * bend, np.inf)
    slopes, weights = shift / lags, (bend / sharpest) ** 1.5 * lags**2
    order = slopes.argsort()
    below = weights[order].cumsum()
    median = slopes[order[below.searchsorted(below[-1] / 2)]]
    close = weights / (1 + ((shift - median * lags) / OUTLIER_ROWS) ** 2) ** 2
    slope = float(close @ slopes / close.sum())
    return slope, float(np.abs(slopes - slope) @ weights / below[-1])
