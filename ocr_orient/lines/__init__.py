"""Which way single lines of text lie, for pages that have no one angle."""

from ocr_orient.lines.classifier import LineClassifier, LineDirection
from ocr_orient.lines.crops import cut_line

__all__ = ["LineClassifier", "LineDirection", "cut_line"]
