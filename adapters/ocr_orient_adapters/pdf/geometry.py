"""Where a PDF page lies, and where a correction puts it. Matrices are 3 x 3, on column vectors."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ocr_orient import angles

Box: TypeAlias = tuple[float, float, float, float]  # Left, bottom, right, top.


@dataclass(frozen=True)
class Sheet:
    """The visible part of a page in its own units, and the /Rotate that it is shown with."""

    box: Box
    rotation: int

    @property
    def shown_size(self) -> np.ndarray:
        """Width and height as a viewer shows them."""
        size = np.subtract(self.box[2:], self.box[:2])
        return size[::-1] if self.rotation % 180 else size

    @property
    def to_shown(self) -> np.ndarray:
        """From the page's coordinates to the viewer's, whose origin is at the top left."""
        turned = np.diag([1, -1, 1]) @ np.rint(rotation(-self.rotation))
        return translation(-apply(turned, corners(self.box)).min(axis=0)) @ turned

    def to_pixels(self, size_px: ArrayLike) -> np.ndarray:
        """From the page's coordinates to those of a render of this width and height."""
        return np.diag([*(size_px / self.shown_size), 1]) @ self.to_shown


@dataclass(frozen=True, eq=False)
class Move:
    """A page's correction. `content` is the matrix around its content, if it is deskewed."""

    before: Sheet
    after: Sheet
    content: np.ndarray | None = None

    @property
    def matrix(self) -> np.ndarray:
        """2 x 3, from the page as it was shown to the page as it is shown."""
        content = np.eye(3) if self.content is None else self.content
        return (self.after.to_shown @ content @ np.linalg.inv(self.before.to_shown))[:2]


def plan_turn(sheet: Sheet, correction: float) -> Move:
    """Undo the nearest quarter turn with /Rotate alone."""
    return Move(sheet, Sheet(sheet.box, (sheet.rotation - angles.turn(correction)) % 360))


def plan_deskew(sheet: Sheet, correction: float, keep: np.ndarray) -> Move:
    """Undo the whole angle, on the same paper if the N x 2 points to `keep` fit on it."""
    low, high = np.array(sheet.box[:2]), np.array(sheet.box[2:])
    centre = (low + high) / 2
    content = translation(centre) @ rotation(angles.skew(correction)) @ translation(-centre)
    if len(keep):
        moved = apply(content, keep.clip(low, high))
        first, last = moved.min(axis=0), moved.max(axis=0)
        growth = np.maximum(0, (last - first) - (high - low))
        high = high + growth
        # Slide the content by the least that brings all of it onto the paper.
        content = translation(np.maximum(0, low - first) - np.maximum(0, last - high)) @ content
    box = (*sheet.box[:2], float(high[0]), float(high[1]))
    return Move(sheet, Sheet(box, plan_turn(sheet, correction).after.rotation), content)


def rotation(degrees_ccw: float) -> np.ndarray:
    """A turn about the origin, where y points up."""
    cos, sin = math.cos(math.radians(degrees_ccw)), math.sin(math.radians(degrees_ccw))
    return from_pdf((cos, sin, -sin, cos, 0, 0))


def translation(by: np.ndarray) -> np.ndarray:
    """A shift by (x, y)."""
    return from_pdf((1, 0, 0, 1, *by))


def from_pdf(numbers: ArrayLike) -> np.ndarray:
    """The matrix that a PDF writes as `a b c d e f`."""
    return np.vstack([np.asarray(numbers, float).reshape(3, 2).T, [0, 0, 1]])


def to_pdf(matrix: np.ndarray) -> np.ndarray:
    """The opposite of `from_pdf`."""
    return matrix[:2].T.ravel()


def apply(matrix: np.ndarray, points: ArrayLike) -> np.ndarray:
    """Where points land, as N x 2. They may be given flat: x, y, x, y."""
    return np.asarray(points, float).reshape(-1, 2) @ matrix[:2, :2].T + matrix[:2, 2]


def corners(box: ArrayLike) -> np.ndarray:
    """The four corners of a rectangle."""
    return np.asarray(box, float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds(points: np.ndarray) -> np.ndarray:
    """The upright rectangle around points."""
    return np.concatenate([points.min(axis=0), points.max(axis=0)])
