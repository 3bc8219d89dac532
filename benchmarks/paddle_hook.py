"""What the hook adds to PaddleOCR's time on a page.

    python -m benchmarks.paddle_hook MANIFEST --pages 10

`predict` takes the hook's own time plus that of reading the corrected page, so both are measured
within one call: the difference of two calls would be smaller than their noise.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.cer import RESULTS, pages_with_text, stratified
from ocr_orient import Orienter
from ocr_orient_adapters.comparison.methods import turned
from ocr_orient_adapters.engine import bgr
from ocr_orient_adapters.paddle import attach
from tests.offline_paddle import offline_paddle

ANGLES = {"upright": 0, "quarter_turn": 90, "skewed": 7}


class TimedOrienter(Orienter):
    """Remembers how long its last correction took."""

    def correct(self, image, **options):
        start = time.process_time()
        fixed = super().correct(image, **options)
        self.seconds = time.process_time() - start
        return fixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--pages", type=int, default=10)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    rows = stratified(pages_with_text(options.manifest, "test", "paddle"), options.pages)
    pages = [Image.open(row.file).convert("RGB") for row in rows]
    results: dict = {"pages": len(pages)}
    with tempfile.TemporaryDirectory() as folder:
        orienter = TimedOrienter()
        ocr = attach(offline_paddle(folder), orienter)
        ocr.predict(bgr(pages[0]))
        for name, angle in ANGLES.items():
            times = []
            for view in (bgr(turned(page, -angle)) for page in pages):
                start = time.process_time()
                ocr.predict(view)
                times.append((orienter.seconds, time.process_time() - start - orienter.seconds))
            hook, paddle = np.transpose(times)
            results[name] = {
                "hook_ms": round(1000 * hook.mean(), 1),
                "paddle_ms": round(1000 * paddle.mean()),
                "added_percent": round(100 * hook.sum() / paddle.sum(), 2),
                "worst_page_percent": round(100 * (hook / paddle).max(), 2),
            }
    text = json.dumps(results, indent=1)
    (RESULTS / "paddle-hook.json").write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
