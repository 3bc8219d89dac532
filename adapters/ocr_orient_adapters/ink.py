"""Where a page has ink, which a turn on the same paper must not cut off."""

import cv2
import numpy as np

from ocr_orient import images

_CONTRAST = 24  # Of 255. A yellow marker on white has 29.
_SPECK_PX = 2  # At half of 150 dpi, about half a square millimetre.


def outline(gray: np.ndarray) -> np.ndarray:
    """N x 2 points that enclose all but specks, in shares of the image's width and height."""
    height, width = (max(1, side // 2) for side in gray.shape)
    small = cv2.resize(gray[: 2 * height, : 2 * width], (width, height), None, 0, 0, cv2.INTER_AREA)
    paper = np.full_like(small, images.background(small)[0])
    ink = (cv2.absdiff(small, paper) > _CONTRAST).view(np.uint8)
    neighbours = cv2.boxFilter(ink, -1, (7, 7), normalize=False, borderType=cv2.BORDER_CONSTANT)
    ink &= neighbours > _SPECK_PX
    rows = np.flatnonzero(ink.any(axis=1))
    left, right = ink[rows].argmax(axis=1), width - ink[rows, ::-1].argmax(axis=1)
    # A pixel's margin all round covers the faint edges of strokes.
    ends = [np.column_stack([x, rows + down]) for x in (left - 1, right + 1) for down in (-1, 2)]
    return np.concatenate(ends) / (width, height)
