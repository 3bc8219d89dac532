"""A font's ASCII glyphs as distance fields, which can be scaled, thickened and outlined."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr_orient.training.synthetic.fonts import Font

FIRST, COUNT = 32, 95
ROWS, COLUMNS = 56, 64
BASELINE, ORIGIN = 40, 10
CAP_HEIGHT = 28
EDGE, LEVELS_A_PIXEL = 160, 16  # A field's value on the outline, and its slope.

_FINER = 2


def trace(font: Font) -> tuple[np.ndarray, np.ndarray]:
    """COUNT x COLUMNS x ROWS uint8 fields, and each glyph's advance, left, top, right, bottom.

    The extents are in pixels from the glyph's origin on the baseline.
    """
    _, top, _, bottom = font.at(100).getmask("H").getbbox() or (0, 0, 0, 70)
    size = round(100 * CAP_HEIGHT * _FINER / np.clip(bottom - top, 35, 110))
    own, spare = font.at(size), ImageFont.load_default(round(CAP_HEIGHT * _FINER / 0.7))
    fields, metrics = [], []
    for character in map(chr, range(FIRST, FIRST + COUNT)):
        face = own if character in font.characters else spare
        cell = Image.new("L", (COLUMNS * _FINER, ROWS * _FINER))
        origin = (ORIGIN * _FINER, BASELINE * _FINER)
        ImageDraw.Draw(cell).text(origin, character, 255, face, anchor="ls")
        advance = face.getlength(character) / _FINER
        box = np.array(cell.getbbox() or origin * 2) / _FINER - (ORIGIN, BASELINE) * 2
        fields.append(_field(np.asarray(cell) > 100).T)
        metrics.append([advance, *box])
    return np.stack(fields), np.array(metrics, np.float32)


def _field(ink: np.ndarray) -> np.ndarray:
    inside, outside = (
        cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5) for mask in (ink, ~ink)
    )
    signed = np.where(ink, inside - 0.5, 0.5 - np.minimum(outside, 100)) / _FINER
    small = cv2.resize(signed, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    return (EDGE + small * LEVELS_A_PIXEL).clip(0, 255).astype(np.uint8)
