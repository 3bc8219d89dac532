"""Our line classifier in place of PaddleOCR's text-line orientation model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ocr_orient.lines import LineClassifier
from ocr_orient_adapters.line_turns import line_turns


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
        turns = line_turns(self._classifier, crops, quarters=False)
        return [{"class_ids": [turn // 180]} for turn, _ in turns]  # PaddleOCR takes only 0 or 1.
