"""Our line classifier in place of RapidOCR's."""

import time
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from ocr_orient.errors import EngineError
from ocr_orient.lines import LineClassifier
from ocr_orient_adapters.extras import require

Engine = TypeVar("Engine")

_LONG = 1.5  # From this aspect on, RapidOCR has already laid a crop on its long side.


def attach(engine: Engine, lines: LineClassifier | None = None) -> Engine:
    """Make a `RapidOCR` turn its lines with `lines` (by default, the shipped one), and return it.

    Raises:
        EngineError: This is another kind of object, or a version with other insides.
    """
    if not (hasattr(engine, "text_cls") and hasattr(engine, "use_cls")):
        raise EngineError(f"cannot attach to this {type(engine).__name__}; expected a RapidOCR 3")
    vars(engine).update(text_cls=_LineStep(lines or LineClassifier()), use_cls=True)
    return engine


class _LineStep:
    def __init__(self, classifier: LineClassifier) -> None:
        self._classifier = classifier
        self._output = require("rapidocr.ch_ppocr_cls").TextClsOutput

    def __call__(self, crops: Sequence[np.ndarray]) -> Any:
        started = time.perf_counter()
        turned, labels = [], []
        for crop, line in zip(crops, self._classifier.classify(crops), strict=True):
            turn = line.turn
            if crop.shape[1] >= _LONG * crop.shape[0]:
                turn = 180 * (turn in (90, 180))  # The recogniser reads columns lying at 270.
            turned.append(np.ascontiguousarray(np.rot90(crop, turn // 90)))
            labels.append((str(turn), line.confidence))
        return self._output(img_list=turned, cls_res=labels, elapse=time.perf_counter() - started)
