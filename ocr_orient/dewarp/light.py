"""Lift the shade that a bent page casts on itself, and leave its print and pictures as they are.

Light changes smoothly over paper, and print starts at a sharp edge. So the paper is whatever can
be reached from its largest patch without crossing such an edge, and its brightness is the light.
"""

import cv2
import numpy as np

VIEW_PX = 256  # The mean side of the view in which the light is measured.
TYPE_PX = 5  # Print up to this size vanishes from that view.
SHARP = 0.14  # An edge of print changes the brightness by at least this share.
GAP_PX = 5  # An outline holds across a gap this wide.
TINT_PX = 7  # The light is no sharper than this, so that pale bands in a table stay.
MIN_PATCH = 0.01
MIN_PAPER = 0.35  # With less of the page as bare paper, the light is unknown.
LIKE_PAPER = 0.8  # A patch this bright, for the light around it, is paper too.
MAX_GAIN, MIN_GAIN = 3.0, 1.08
_UNIT = 64  # A gain of one, as a byte.


def even(page: np.ndarray) -> None:
    """Brighten the shaded parts of a page, in place, to the level of its best-lit paper.

    Args:
        page: H x W or H x W x C unsigned integers. A second or fourth channel is transparency.
    """
    channels = np.atleast_3d(page).shape[2]
    colours = 1 if channels < 3 else 3
    scale = VIEW_PX / np.sqrt(page.shape[0] * page.shape[1])
    small = cv2.blur(cv2.resize(page, None, fx=scale, fy=scale), (2, 2))
    bare = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((TYPE_PX, TYPE_PX), np.uint8))
    planes = np.array(cv2.split(bare)[:colours], np.float32) / np.iinfo(page.dtype).max
    if (gains := _gains(np.log(planes.mean(axis=0) + 0.02))) is None:
        return
    gains = np.minimum(gains, 1 / (planes.max(axis=0) + 1e-3)).clip(
        1, MAX_GAIN
    )  # Burn nothing out.
    steps = cv2.resize((gains * _UNIT + 0.5).astype(np.uint8), page.shape[1::-1])
    for top in range(0, len(page), 64):  # In strips, which stay in the cache.
        strip, step = page[top : top + 64], steps[top : top + 64].astype(page.dtype, copy=False)
        same = [np.full_like(step, _UNIT)] * (channels - colours)
        cv2.multiply(strip, cv2.merge([step] * colours + same), strip, 1 / _UNIT)


def _gains(bare: np.ndarray) -> np.ndarray | None:
    """What evens the light, if it is known and uneven, from the logarithm of the brightness."""
    rough = cv2.morphologyEx(bare, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > SHARP
    smooth = 1 - cv2.dilate(rough.view(np.uint8), np.ones((GAP_PX, GAP_PX), np.uint8))
    _, labels = cv2.connectedComponents(smooth, connectivity=4)
    patches = labels.ravel()
    areas = np.bincount(patches, minlength=2)
    areas[0] = 0  # The edges themselves.
    paper = labels == areas.argmax()
    shortfalls = np.bincount(patches, (bare - _spread(bare, paper)).ravel(), 2) / areas.clip(1)
    paper = ((shortfalls > np.log(LIKE_PAPER)) & (areas > MIN_PATCH * bare.size))[labels]
    if paper.mean() < MIN_PAPER:
        return None
    light = np.maximum(cv2.blur(_spread(bare, paper), (TINT_PX, TINT_PX)), bare)
    darkest, brightest = np.percentile(light[paper][::16], [2, 90])
    return np.exp(brightest - light) if np.exp(brightest - darkest) >= MIN_GAIN else None


def _spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The known values, slightly smoothed, and carried on into the gaps between them."""

    def filled(weighted: np.ndarray, weight: np.ndarray) -> np.ndarray:
        if min(weight.shape) <= 2:
            return np.full_like(weight, weighted.sum() / weight.sum())
        coarse = cv2.resize(filled(cv2.pyrDown(weighted), cv2.pyrDown(weight)), weight.shape[::-1])
        return (weighted + 0.05 * coarse) / (weight + 0.05)

    weight = known.astype(np.float32)
    return filled(values * weight, weight)
