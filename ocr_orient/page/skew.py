"""Fine skew: radial projections of the Fourier spectrum, then a refinement by correlation.

The page is cut into upright strips, level by the guess, and each strip is reduced to the profile
of its horizontal edges. A tilt shifts each profile against the last, which puts the spectrum's
energy on one ray. The shifts between all pairs of strips then give the tilt to a fraction of a
pixel over the page's width, with no pull towards the pixel grid.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ocr_orient import angles
from ocr_orient.page import views

ROWS = 1152
STRIPS = 40
SAMPLES = 6  # Across one strip.
BAND = 0.4  # Cycles a row. Above it there is mostly noise and aliasing.
NEARBY = (9, 1)  # The rows over which contrast and texture are judged.
FAINT = 20  # Edges well above this count alike, however black they are.
STRAIGHT_PENALTY = 0.8
TILTS_DEG = np.linspace(-7.5, 7.5, 101)
# The ray that starts away from the centre is sharper, but may have lost the lines altogether.
SECOND_RAY_START, RAYS_AGREE = 1 / 8, 3

TIGHT_DEG = 0.02  # A spread that leaves nothing to gain from a second look.
RULES_AGREE = 5  # In spreads of the text.
NEAR_LAGS = 8
OUTLIER_ROWS = 0.3
MIN_STRENGTH, CLEAR_STRENGTH, STRENGTH_A_DEGREE = 1.3, 1.55, 0.08
MAX_SPREAD_DEG = 0.6
GUESS_ERROR_DEG = 4.0

_LAGS = np.arange(1, STRIPS)
_AROUND, _PEAK = np.arange(-2, 3), np.arange(3)[:, None]
_TILT_SLOPES = np.tan(np.radians(TILTS_DEG), dtype=np.float32)


class Lines(NamedTuple):
    """A direction of straight lines.

    Attributes:
        angle: Degrees clockwise.
        spread: How far the pairs of strips disagree about it, in degrees.
        strength: Its ray's magnitude over that of the median ray.
        split: Other lines, nearly as strong, lean the other way from level.
    """

    angle: float
    spread: float
    strength: float
    split: bool

    @property
    def found(self) -> bool:
        return self.strength >= MIN_STRENGTH and self.spread <= MAX_SPREAD_DEG

    @property
    def doubt(self) -> float:
        """How far off the angle may be. The few strips of faint lines can agree by chance."""
        return self.spread * max(3, 4 / max(self.strength - 1, 0.3))


def measure(pixels: np.ndarray, guess: float) -> Lines | None:
    """The exact angle of text that is within a few degrees of `guess`, if it forms lines."""
    level = abs(angles.skew(guess)) < 1
    if abs(angles.skew(guess)) < 1.5:
        guess = angles.turn(guess)  # Along the pixel grid, cutting is faster and loses nothing.
    first = _look(pixels, guess)
    if first.split:  # Two facing pages, say: levelling one would tilt the other further.
        return None
    best = _improved(pixels, guess, first)
    # Beside a few level words, faint lines that slant are a picture's.
    if best and level and first.strength < CLEAR_STRENGTH and abs(best.angle - guess) > 1.5:
        return None
    return best


def _improved(pixels: np.ndarray, guess: float, best: Lines) -> Lines | None:
    """The lines of a first look, or of further ones if it leaves doubt."""
    if best.spread > TIGHT_DEG and abs(best.angle - guess) > 1:
        best = _look(pixels, best.angle)  # Level by the first answer, the profiles are sharper.
    if best.spread > 5 * TIGHT_DEG or not best.found:
        columns = _look(pixels, guess + 90)  # Vertical writing lines up the other way.
        if columns.found and columns.strength > best.strength:
            best = columns._replace(angle=columns.angle - 90)
    # Faint lines far from the guess are more likely a building's than the text's.
    needed = MIN_STRENGTH + STRENGTH_A_DEGREE * max(0, abs(best.angle - guess) - 2)
    if best.found and best.strength >= needed:
        return best
    # Too little text to stand out. Faint lines will do, or rules and the sheet's edges, if they
    # are very straight and where the networks expect them.
    for lines in (_look(pixels, guess, text_only=False), best):
        if lines.spread <= 2 * TIGHT_DEG and abs(lines.angle - guess) <= GUESS_ERROR_DEG:
            return lines
    return None


def _look(pixels: np.ndarray, guess: float, *, text_only: bool = True) -> Lines:
    edges, texture, pitch = _profiles(pixels, guess)
    # Text decides. Left in, the edge of a photo or a scanner's border can outshine it.
    magnitude = _spectrum(edges * texture if text_only else edges)
    slopes = _TILT_SLOPES * pitch
    ray, strengths = _brightest_ray(magnitude, slopes, edges.shape[1])
    slope, spread = _refine(magnitude, float(slopes[ray]), edges.shape[1])
    degrees = math.degrees(1 / pitch)
    if text_only and spread * degrees > TIGHT_DEG:
        # Rules and frames are straighter than text, so use them where they agree with it.
        ruled_slope, ruled_spread = _refine(_spectrum(edges), slope, edges.shape[1])
        if ruled_spread < spread and abs(ruled_slope - slope) < RULES_AGREE * spread:
            slope, spread = ruled_slope, ruled_spread
    angle = guess + math.degrees(math.atan(slope / pitch))
    split = _is_split(strengths - 1, ray, angles.skew(guess) + TILTS_DEG)
    return Lines(angle, spread * degrees, float(strengths[ray]), split)


def _is_split(excess: np.ndarray, ray: int, skews: np.ndarray) -> bool:
    """Whether a second peak stands on the other side of level, beyond a valley."""
    rival = int((excess * (skews * np.sign(skews[ray]) < -0.5)).argmax())
    if skews[rival] * skews[ray] >= 0 or excess[rival] < max(0.45, 0.6 * excess[ray]):
        return False
    return bool(excess[min(ray, rival) : max(ray, rival)].min() < 0.2 * excess[rival])


def _profiles(pixels: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Strips x rows of signed edges; from 0 to 1, how much they are like text rather than like
    one straight edge; and the distance between strips, in rows."""
    view, (along, across) = views.columns(pixels, angle, STRIPS * SAMPLES, ROWS)
    samples = view.reshape(STRIPS, SAMPLES, -1)
    edges = np.diff(_summed(samples))
    changes = cv2.absdiff(view[::2], view[1::2]).reshape(STRIPS, SAMPLES // 2, -1)
    busy = cv2.blur(_summed(changes)[:, 1:], NEARBY)
    contrast = cv2.blur(np.abs(edges), NEARBY)
    texture = busy / (busy + STRAIGHT_PENALTY / 2 * contrast + 0.5)
    return edges / (contrast + FAINT), texture * texture, along * SAMPLES / across


def _summed(samples: np.ndarray) -> np.ndarray:
    return samples.sum(axis=1, dtype=np.uint16).astype(np.float32)


def _spectrum(profiles: np.ndarray) -> np.ndarray:
    """Frequencies down the page x frequencies across it, padded so that lags do not wrap."""
    band = int(profiles.shape[1] * BAND)
    packed = cv2.dft(profiles, flags=cv2.DFT_ROWS)[:, 1 : 2 * band + 1]
    padded = np.zeros((band, 2 * STRIPS, 2), np.float32)
    padded[:, :STRIPS] = cv2.transpose(packed.reshape(STRIPS, band, 2))
    return np.abs(cv2.dft(padded, flags=cv2.DFT_ROWS).view(np.complex64)[..., 0])


def _brightest_ray(magnitude: np.ndarray, slopes: np.ndarray, rows: int) -> tuple[int, np.ndarray]:
    """The ray that the two projections settle on, and every ray's strength."""
    down = np.arange(0, len(magnitude), 2, dtype=np.float32)
    across = np.outer(slopes, (down + 1) * (-2 * STRIPS / rows))
    across -= np.floor(across / (2 * STRIPS)) * (2 * STRIPS)
    wrapped = cv2.copyMakeBorder(magnitude, 0, 1, 0, 2, cv2.BORDER_WRAP)
    rays = cv2.remap(wrapped, across, np.tile(down, (len(slopes), 1)), cv2.INTER_LINEAR)
    whole, outer = rays.sum(axis=1), rays[:, int(len(down) * SECOND_RAY_START) :].sum(axis=1)
    first, second = int(whole.argmax()), int(outer.argmax())
    ray = second if abs(first - second) <= RAYS_AGREE else first
    return ray, whole / (np.sort(whole)[len(whole) // 2] + 1e-6)


def _refine(magnitude: np.ndarray, slope: float, rows: int) -> tuple[float, float]:
    """The slope in rows a strip, and its spread, from the strips' correlation at each lag."""
    band = len(magnitude)
    by_lag = cv2.dft(magnitude * magnitude, flags=cv2.DFT_ROWS)[:, 1:-1]
    packed = np.zeros((STRIPS - 1, rows), np.float32)
    packed[:, 1 : 2 * band + 1] = cv2.transpose(by_lag.reshape(band, -1, 2)).reshape(STRIPS - 1, -1)
    correlation = cv2.idft(packed, flags=cv2.DFT_ROWS)  # Mirrored: a shift of s peaks at -s.

    # Near pairs first: they cannot slip a line, or mistake two columns' offset for a tilt.
    for lags in (_LAGS[:NEAR_LAGS], _LAGS):
        shifts = np.rint(lags * slope).astype(int)[:, None] + _AROUND
        near = correlation[lags[:, None] - 1, -shifts % rows]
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
