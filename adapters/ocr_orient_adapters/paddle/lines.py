"""Our line classifier in place of PaddleOCR's text-line orientation model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ocr_orient.lines import LineClassifier


def hook_lines(pipeline: Any, classifier: LineClassifier) -> None:
    """Make one inner PaddleX pipeline ask `classifier` about every line that it detects."""
    nested = getattr(pipeline, "general_ocr_pipeline", None)  # PPStructureV3 reads through this.
    reader = pipeline if nested is None else nested._pipeline
    reader.textline_orientation_model = _LineStep(classifier)
    reader.use_textline_orientation = True


class _LineStep:
    def __init__(self, classifier: LineClassifier) -> None:
        self._classifier = classifier

    def __call__(self, crops: Sequence[np.ndarray]) -> list[dict[str, list[int]]]:
        # PaddleOCR has laid tall crops on their side, and takes only 0 (keep) or 1 (upside down).
        # An upright column of glyphs is now at 270, which is how its recogniser reads columns.
        lines = self._classifier.classify(crops)
        return [{"class_ids": [int(line.turn in (90, 180))]} for line in lines]
