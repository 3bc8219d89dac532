"""A detection in the terms of Tesseract's orientation detection (OSD), which OCRmyPDF shares."""

import math

from ocr_orient import Detection, Status

# OCRmyPDF's default threshold, and so the confidence that callers have come to trust.
TRUSTED = 14.0


def orientation(found: Detection) -> tuple[int, float]:
    """The clockwise quarter turn, and a confidence on Tesseract's scale.

    A sure page scores ten times the base-10 logarithm of its odds, from 14 to 40. Any other gives
    (0, 0.0), because callers often turn by the answer without looking at its confidence.
    """
    if found.status is not Status.SURE:
        return 0, 0.0
    odds = found.confidence / max(1 - found.confidence, 1e-4)
    return found.turn, round(max(TRUSTED, 10 * math.log10(odds)), 2)
