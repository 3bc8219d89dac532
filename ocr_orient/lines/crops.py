"""Cut a line out of a page, and lay a crop out for a network."""

import os
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ocr_orient import images
from ocr_orient.errors import InputError
from ocr_orient.images import ImageLike

HEIGHT = 32
FLAT = 2.0  # Gray levels added to a crop's spread, so that a blank one stays blank.


def cut_line(page: ImageLike, corners: ArrayLike) -> np.ndarray:
    """The part of a page inside a detector's quadrilateral, made rectangular.

    Args:
        page: A path, a PIL image or an array. Pass a loaded image when cutting many lines.
        corners: Four (x, y) points around the line, in any order. The crop lies as it does on the
            page, to the nearest quarter turn, so its `turn` is the line's on the page.

    Raises:
        InputError: The corners are not four points around some area of the page.
    """
    loaded = images.load(page)
    points = np.asarray(corners, np.float32)
    reach = 2 * max(images.size(loaded))
    if points.shape != (4, 2) or not (np.abs(points) <= reach).all():
        raise InputError("expected the line's four corners, as (x, y) points on the page")
    x, y = (points - points.mean(0)).T
    clockwise = points[np.argsort(np.arctan2(y, x))]
    sides = np.roll(clockwise, -1, 0) - clockwise
    top = int(np.argmin(np.abs(np.arctan2(sides[:, 1], sides[:, 0]))))
    lengths = np.roll(np.hypot(*sides.T), -top)
    width, height = round(max(lengths[::2])), round(max(lengths[1::2]))
    if cv2.contourArea(clockwise) < 1 or not width * height:
        raise InputError("the line's corners enclose no pixels")

    # Only the line's own surroundings are converted, however large the page is.
    left, upper = map(int, np.clip(points.min(0) - 2, 0, np.array(images.size(loaded)) - 1))
    right, lower = map(int, np.clip(points.max(0) + 3, 1, images.size(loaded)))
    if isinstance(loaded, np.ndarray):
        near = images.pixels(loaded[upper:lower, left:right])
    else:
        part = loaded.crop((left, upper, right, lower))
        part.info.pop("dpi", None)  # The corners are in stored pixels, square or not.
        near = np.asarray(part) if part.mode == "RGB" else images.pixels(part)
    source = np.roll(clockwise, -top, 0) - np.array([left, upper], np.float32)
    target = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    matrix = cv2.getPerspectiveTransform(source - 0.5, target - 0.5)
    return cv2.warpPerspective(
        near, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def load_all(crops: Iterable[ImageLike]) -> list[np.ndarray]:
    """Each crop's pixels."""
    if isinstance(crops, str | os.PathLike | Image.Image | np.ndarray) and not _is_stack(crops):
        raise InputError("expected a list of crops; put a single one in a list")
    return [images.pixels(images.load(crop)) for crop in crops]


def _is_stack(crops: object) -> bool:
    return isinstance(crops, np.ndarray) and crops.ndim > 2 and crops[0].size > 4 * crops.shape[1]


def lay_flat(pixels: np.ndarray) -> tuple[np.ndarray, bool]:
    """The crop with its long side level, and whether that took a counter-clockwise turn.

    The networks take either shape; one shape lets crops share a batch. A square goes by its
    pixels, so that all four of its turns are laid along the same axis.
    """
    height, width = pixels.shape[:2]
    if height == width:
        ranks = [np.rot90(pixels, k).tobytes() for k in range(4)]
        tall = ranks.index(max(ranks)) % 2 == 1
    else:
        tall = height > width
    return (np.rot90(pixels) if tall else pixels), tall


def middle(flat: np.ndarray, heights: int) -> np.ndarray:
    """The middle of a flat crop, at most that many times as long as it is high."""
    cut = max(0, flat.shape[1] - heights * len(flat)) // 2
    return flat[:, cut : flat.shape[1] - cut]


def varied(flat: np.ndarray, scale: float, rise: float = 0) -> np.ndarray:
    """A flat crop with its text scaled within the crop, and levelled by `rise` line heights."""
    height, width = flat.shape[:2]
    rows = min(width, max(1, round(height / scale)))
    slope = rise * height / width
    to_source = np.array([(1, 0, 0), (slope, 1, (height - rows - slope * (width - 1)) / 2)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    values = images.gray(np.ascontiguousarray(flat)).astype(np.float32)
    return cv2.warpAffine(values, to_source, (width, rows), None, flags, cv2.BORDER_REPLICATE)


def strip(pixels: np.ndarray, width_px: int, canvas_px: int) -> np.ndarray:
    """A flat crop as 1 x HEIGHT x `canvas_px` network input: resized, normalised and centred.

    Both widths must be even. Every step gives the same values for the crop upside down.
    """
    values: np.ndarray = images.gray(np.ascontiguousarray(pixels)).astype(np.float32)
    smaller = (min(values.shape[1], width_px), min(values.shape[0], HEIGHT))
    values = cv2.resize(values, smaller, interpolation=cv2.INTER_AREA)
    values = cv2.resize(values, (width_px, HEIGHT))
    mean, spread = (value.item() for value in cv2.meanStdDev(values))
    canvas = np.zeros((1, HEIGHT, canvas_px), np.float32)
    start = (canvas_px - width_px) // 2
    canvas[0, :, start : start + width_px] = (values - mean) / (spread + FLAT)
    return canvas
