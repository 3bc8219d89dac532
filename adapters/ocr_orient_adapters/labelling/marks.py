"""Where a page's letters are, found without a model."""

import cv2
import numpy as np

SURVEY_PX = 1600
LETTER_PX = 20


def resized(gray: np.ndarray, scale: float) -> np.ndarray:
    """The image at another scale, at least one pixel each way."""
    size = [max(1, round(side * scale)) for side in gray.shape[::-1]]
    return cv2.resize(gray, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


class Letters:
    """The marks of a page that have the size of letters or words.

    Attributes:
        points: N x 2 places (x, y) on their strokes, in the page's pixels.
        centres: The middle of each mark.
        size_px: A typical letter's height.
    """

    def __init__(self, gray: np.ndarray) -> None:
        scale = min(1, SURVEY_PX / max(gray.shape))
        small = resized(gray, scale)
        contrast = cv2.absdiff(small, cv2.medianBlur(small, 21))
        level = max(20, cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)[0])
        ink = (contrast > level).view(np.uint8)
        _, owner, stats, centres = cv2.connectedComponentsWithStats(ink)
        extent, area = stats[:, 2:4].max(axis=1), stats[:, 4]
        letter = (area >= 8) & (extent <= 120)
        letter[0] = False
        self.points = np.argwhere(letter[owner])[:, ::-1] / scale
        self.centres = centres[letter] / scale
        sizes = stats[letter, 2:4].min(axis=1)
        self.size_px = 1.3 * float(np.median(sizes)) / scale if len(sizes) else 0.0
        self.pixel_px = 1 / scale


def excerpt(gray: np.ndarray, letters: Letters, angle: float, side_px: int) -> np.ndarray:
    """The square with the most letters, turned counter-clockwise by `angle`.

    It is black on white and at reading size, whatever the page is, and so quick to read.
    """
    scale = float(np.clip(LETTER_PX / letters.size_px, 0.1, 3))
    centres = letters.centres[:: len(letters.centres) // 500 + 1]
    near = np.linalg.norm(centres[:, None] - centres[None], axis=2) < side_px / scale / 2
    middle = centres[near[near.sum(axis=1).argmax()]].mean(axis=0)
    if scale < 1:
        gray, middle, scale = resized(gray, scale), middle * scale, 1
    matrix: np.ndarray = cv2.getRotationMatrix2D(middle.tolist(), angle, scale)
    matrix[:, 2] += side_px / 2 - middle
    square = cv2.warpAffine(
        gray, matrix, (side_px, side_px), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    if square.mean() > cv2.medianBlur(square, 2 * LETTER_PX + 1).mean():
        square = 255 - square
    ink = cv2.morphologyEx(square, cv2.MORPH_BLACKHAT, np.ones((LETTER_PX + 1, LETTER_PX + 1)))
    return 255 - ink
