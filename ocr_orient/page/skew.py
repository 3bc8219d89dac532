"""Fine skew: radial projections of the Fourier spectrum, then a refinement by correlation.

The page is cut into upright strips, level by the guess, and each strip is reduced to the profile
of its horizontal edges. A tilt shifts each profile against the last, which puts the spectrum's
energy on one ray. The shifts between all pairs of strips then give the tilt to a fraction of a
pixel over the page's width, with no pull towards the pixel grid.
"""

import math
from typing import NamedTuple

import numpy as np

from ocr_orient import angles
from ocr_orient.page import strips

TILTS_DEG = np.linspace(-7.5, 7.5, 101)
# The ray that starts away from the centre is sharper, but may have lost the lines altogether.
RAYS_AGREE = 3
TIGHT_DEG = 0.02  # A spread that leaves nothing to gain from a second look.
SAME_LINES = 5  # The spreads by which two measurements may differ. Bent rules get only one.
RULES_REACH_DEG = 0.25  # Further off, they are the frame of a photo and not the rules of its page.
MIN_STRENGTH, CLEAR_STRENGTH, STRENGTH_A_DEGREE = 1.3, 1.55, 0.08
MAX_SPREAD_DEG = 0.6
OWN_PEAK = 0.35  # Less may be the shoulder of the slanted lines' peak.
GUESS_ERROR_DEG = 5.0
AGREED_DEG, AGREED_SPREAD_DEG = 0.3, 0.1  # For faint text and rules to vouch for each other.
# In perspective, a page's margins lean away from its lines. Columns must stand out this much more.
COLUMNS_EXCESS = 1.5

_TILT_SLOPES = np.tan(np.radians(TILTS_DEG), dtype=np.float32)
_LEVEL = len(TILTS_DEG) // 2


class Lines(NamedTuple):
    """A direction of straight lines.

    Attributes:
        angle: Degrees clockwise.
        spread: How far the pairs of strips disagree about it, in degrees.
        strength: Its ray's magnitude over that of the median ray.
        at_guess: How far a peak of other lines stands out at the guessed angle, beside these.
        split: Other lines, nearly as strong, lean the other way from level.
    """

    angle: float
    spread: float
    strength: float
    at_guess: float
    split: bool

    @property
    def found(self) -> bool:
        return self.strength >= MIN_STRENGTH and self.spread <= MAX_SPREAD_DEG

    @property
    def doubt(self) -> float:
        """How far off the angle may be. The few strips of faint lines can agree by chance."""
        return self.spread * max(5, 6 / max(self.strength - 1, 0.3))

    def averaged(self, other: "Lines") -> "Lines":
        """These lines, moved towards another measurement of them by its share of the precision."""
        if abs(other.angle - self.angle) >= SAME_LINES * self.spread:
            return self
        share = self.spread**2 / (self.spread**2 + other.spread**2)
        return self._replace(angle=self.angle + share * (other.angle - self.angle))


def measure(pixels: np.ndarray, guess: float) -> Lines | None:
    """The exact angle of text that is within a few degrees of `guess`, if it forms lines."""
    # Along the pixel grid, cutting is faster and loses nothing.
    cut = angles.turn(guess) if abs(angles.skew(guess)) < 1.5 else guess
    first = _look(pixels, cut)
    if first.split:  # Two facing pages, say: levelling one would tilt the other further.
        return None
    best = _improved(pixels, cut, first)
    if best and abs(angles.skew(guess)) < 1 and abs(best.angle - cut) > _believable(first):
        return None
    return best


def _believable(first: Lines) -> float:
    """How far lines may slant where the words look level, before they are taken for a picture's."""
    if first.at_guess > OWN_PEAK:
        return 1
    return math.inf if first.strength >= CLEAR_STRENGTH else 3


def _improved(pixels: np.ndarray, guess: float, rows: Lines) -> Lines | None:
    """The lines of a first look, or of further ones if it leaves doubt."""
    if rows.spread > TIGHT_DEG and abs(rows.angle - guess) > 1:
        rows = _look(pixels, rows.angle)  # Level by the first answer, the profiles are sharper.
    elif rows.spread > 2 * TIGHT_DEG and rows.found:
        rows = rows.averaged(_look(pixels, rows.angle))  # Other cuts have other noise.
    doubtful = rows.spread > 5 * TIGHT_DEG and rows.strength < CLEAR_STRENGTH
    best = _with_columns(pixels, guess, rows) if doubtful or not rows.found else rows
    # Faint lines far from the guess are more likely a building's than the text's.
    needed = MIN_STRENGTH + STRENGTH_A_DEGREE * max(0, abs(best.angle - guess) - 2)
    if best.found and best.strength >= needed:
        return best
    # Too little text to stand out. Faint lines will do, or rules and the sheet's edges, if they
    # are where the networks expect them, and are very straight or agree with each other.
    ruled = _look(pixels, guess, text_only=False)
    faint = [lines for lines in (ruled, best) if lines.spread <= 2 * TIGHT_DEG]
    if abs(ruled.angle - rows.angle) < AGREED_DEG and rows.spread < AGREED_SPREAD_DEG:
        faint.append(rows.averaged(ruled))
    return next((lines for lines in faint if abs(lines.angle - guess) <= GUESS_ERROR_DEG), None)


def _with_columns(pixels: np.ndarray, guess: float, rows: Lines) -> Lines:
    """The better of these lines and those across them: vertical writing, or a straight margin."""
    columns = _look(pixels, guess + 90)
    angle, margin = columns.angle - 90, COLUMNS_EXCESS if rows.found else 1
    if columns.found and columns.strength - 1 > margin * (rows.strength - 1):
        return columns._replace(angle=angle)
    if columns.spread <= TIGHT_DEG and abs(angle - rows.angle) < SAME_LINES * rows.spread:
        return rows._replace(angle=angle, spread=columns.spread)
    return rows


def _look(pixels: np.ndarray, guess: float, *, text_only: bool = True) -> Lines:
    edges, texture, pitch = strips.profiles(pixels, guess)
    # Text decides. Left in, the edge of a photo or a scanner's border can outshine it.
    spectrum = strips.Spectrum(edges * texture if text_only else edges)
    slopes, degrees = _TILT_SLOPES * pitch, math.degrees(1 / pitch)
    whole, outer = spectrum.rays(slopes)
    first, second = int(whole.argmax()), int(outer.argmax())
    ray = second if abs(first - second) <= RAYS_AGREE else first
    excess = whole / (np.sort(whole)[len(whole) // 2] + 1e-6) - 1
    slope, spread = spectrum.refined(float(slopes[ray]))
    if text_only and spread * degrees > TIGHT_DEG:
        # Rules and frames are straighter than text, so use them where they agree with it.
        ruled_slope, ruled_spread = strips.Spectrum(edges).sharpened(slope)
        reach = SAME_LINES if ruled_spread * degrees < 2 * TIGHT_DEG else 1
        agree = abs(ruled_slope - slope) < min(reach * spread, RULES_REACH_DEG / degrees)
        if agree and ruled_spread < spread:
            slope, spread = ruled_slope, ruled_spread
    angle = guess + math.degrees(math.atan(slope / pitch))
    valley = excess[min(ray, _LEVEL) : max(ray, _LEVEL) + 1].min()
    at_guess = float((excess[_LEVEL - 1 : _LEVEL + 2].max() - valley) / max(excess[ray], 1e-3))
    split = _is_split(excess, ray, angles.skew(guess) + TILTS_DEG)
    return Lines(angle, spread * degrees, 1 + float(excess[ray]), at_guess, split)


def _is_split(excess: np.ndarray, ray: int, skews: np.ndarray) -> bool:
    """Whether a second peak stands on the other side of level, beyond a valley."""
    rival = int((excess * (skews * np.sign(skews[ray]) < -0.5)).argmax())
    if skews[rival] * skews[ray] >= 0 or excess[rival] < max(0.45, 0.6 * excess[ray]):
        return False
    return bool(excess[min(ray, rival) : max(ray, rival)].min() < 0.2 * excess[rival])
