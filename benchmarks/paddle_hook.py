"""What the hook adds to PaddleOCR's time on a page.

    python -m benchmarks.paddle_hook MANIFEST --pages 10

`predict` takes the hook's own time plus that of reading the corrected page, so both are measured
within one call: the difference of two calls would be smaller than their noise. The hook's time is
that of the page's correction and of the line classifier. Pages that it leaves unchanged are also
read without it, to compare the text.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks import docs
from benchmarks.cer import pages_with_text, stratified
from ocr_orient import Orienter
from ocr_orient.lines import LineClassifier
from ocr_orient_adapters.comparison.methods import turned
from ocr_orient_adapters.engine import bgr
from ocr_orient_adapters.paddle import attach
from tests.offline_paddle import offline_paddle

ANGLES = {"upright": 0, "quarter_turn": 90, "skewed": 7}


SKIP = {"use_doc_orientation_classify": False, "use_textline_orientation": False}


def timed(function, spent: list[float]):
    """The same function, which adds each call's CPU seconds to `spent`."""

    def call(*arguments, **options):
        start = time.process_time()
        result = function(*arguments, **options)
        spent.append(time.process_time() - start)
        return result

    return call


def measure(ocr, views: list[np.ndarray], in_hook: list[float]) -> dict[str, float]:
    hook, total, identical = [], [], []
    for view in views:
        in_hook.clear()
        (result,) = timed(ocr.predict, total)(view)
        hook.append(sum(in_hook))
        if not result["doc_preprocessor_res"]["angle"]:
            identical.append(ocr.predict(view, **SKIP)[0]["rec_texts"] == result["rec_texts"])
    paddle = np.subtract(total, hook)
    return {
        "hook_ms": round(1000 * np.mean(hook), 1),
        "paddle_ms": round(1000 * paddle.mean()),
        "added_percent": round(100 * sum(hook) / paddle.sum(), 2),
        "worst_page_percent": round(100 * (hook / paddle).max(), 2),
        "unchanged_pages": len(identical),
        "with_identical_text": sum(identical),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--pages", type=int, default=10)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    rows = stratified(pages_with_text(options.manifest, "test", "paddle"), options.pages)
    pages = [Image.open(row.file).convert("RGB") for row in rows]
    orienter, lines, in_hook = Orienter(), LineClassifier(), []
    orienter.correct = timed(orienter.correct, in_hook)
    lines.classify = timed(lines.classify, in_hook)
    results: dict = {"pages": len(pages)}
    with tempfile.TemporaryDirectory() as folder:
        ocr = attach(offline_paddle(folder), orienter, lines)
        ocr.predict(bgr(pages[0]))
        for name, angle in ANGLES.items():
            results[name] = measure(ocr, [bgr(turned(page, -angle)) for page in pages], in_hook)
    docs.store("paddle-hook", results)
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
