"""What the line hooks of PaddleOCR and RapidOCR share: how to turn the crops of one page."""

from collections.abc import Sequence

import numpy as np

from ocr_orient.lines import LineClassifier

_LONG = 1.5  # From this aspect on, the engine has already laid a crop on its long side.
_DOUBT_A_PAGE, _LEAST_DOUBT = 0.1, 0.005


def line_turns(
    classifier: LineClassifier, crops: Sequence[np.ndarray], *, quarters: bool
) -> list[tuple[int, float]]:
    """Each crop's turn and confidence. Only with `quarters` may a squarish one get 90 or 270.

    Among many upright lines, a few always look turned (a row of asterisks, "906"). So nothing is
    turned unless some line is so clearly turned that the number of lines cannot explain it.
    """
    found = []
    for crop, line in zip(crops, classifier.classify(crops), strict=True):
        squarish = crop.shape[1] < _LONG * crop.shape[0]
        # An upright column of glyphs now lies at 270, which is how the recognisers read columns.
        turn = line.turn if quarters and squarish else 180 * (line.turn in (90, 180))
        found.append((turn, line.confidence))
    if any(turn and 1 - p <= max(_LEAST_DOUBT, _DOUBT_A_PAGE / len(found)) for turn, p in found):
        return found
    return [(0, 1 - p if turn else p) for turn, p in found]
