"""Our line classifier in place of RapidOCR's."""

import time
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from ocr_orient.errors import EngineError
from ocr_orient.lines import LineClassifier
from ocr_orient_adapters.extras import require
from ocr_orient_adapters.line_turns import line_turns

Engine = TypeVar("Engine")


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
        turns = line_turns(self._classifier, crops, quarters=True)
        turned = [np.rot90(c, turn // 90).copy() for c, (turn, _) in zip(crops, turns, strict=True)]
        labels = [(str(turn), confidence) for turn, confidence in turns]
        return self._output(img_list=turned, cls_res=labels, elapse=time.perf_counter() - started)
