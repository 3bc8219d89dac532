"""Fit the page policy's two logistic models, on images that the networks did not learn from.

python -m ocr_orient.training.page.calibration FOLDER MANIFEST RENDERED_MANIFEST
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from random import Random

import numpy as np

from ocr_orient import angles, evaluation
from ocr_orient.manifest import NOT_PAGES, Row, read_manifest
from ocr_orient.page import policy
from ocr_orient.page.cascade import Cascade
from ocr_orient.training import export

UNCALIBRATED = dict.fromkeys(("has_text", "is_right"), [0.0] * policy.FEATURES)
REAL_REPEATS = 10  # Real images are few. Without repeats, rendered pages would set a photo's odds.


def calibrate_on_val(folder: Path, real: Iterable[Row], rendered: Iterable[Row] = ()) -> None:
    """Calibrate from scratch, on the pages among the `val` rows."""
    rows = [*real] * REAL_REPEATS + [*rendered]
    chosen = [row for row in rows if row.split == "val" and row.domain not in NOT_PAGES]
    calibrate(folder, chosen, UNCALIBRATED, strength=0.3)


def calibrate(
    folder: Path, rows: Iterable[Row], prior: dict[str, list[float]], strength: float
) -> None:
    """Write a model folder's calibration.

    Args:
        folder: It holds the three page models.
        rows: Each is seen as it is and at a random angle, framed or not. A row that is
            repeated gets a new angle each time.
        prior: The weights to start from.
        strength: How hard the weights are pulled towards `prior`.
    """
    export.update_settings("resolver", folder, **prior)
    cascade, rng = Cascade(folder, threads=1), Random(0)

    def judged(row: Row, pixels: np.ndarray, angle: float) -> tuple[np.ndarray, tuple[bool, bool]]:
        frameless = angle != 0 and rng.random() < 0.25
        evidence, _ = cascade.gather(evaluation.turned(pixels, angle, frameless=frameless))
        off = abs(angles.difference(evidence.angle, (row.angle or 0) + angle))
        has_text = row.angle is not None
        return policy.features(evidence), (has_text, has_text and off <= 15)

    cases = []
    for row, repeats in Counter(rows).items():
        pixels = row.gray()
        cases += [judged(row, pixels, 0)] * repeats
        cases += [judged(row, pixels, rng.uniform(0, 360)) for _ in range(repeats)]
    seen, truths = map(np.array, zip(*cases, strict=True))
    fitted = {
        name: _logistic(seen, truth, np.array(prior[name]), strength).round(4).tolist()
        for name, truth in zip(UNCALIBRATED, truths.T, strict=True)
    }
    export.update_settings("resolver", folder, **fitted)


def _logistic(x: np.ndarray, y: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Ridge logistic regression by Newton's method, in steps short enough not to overshoot."""
    weights = prior.copy()
    for _ in range(200):
        p = (1 + np.tanh(x @ weights / 2)) / 2
        slope = x.T @ (p - y) + strength * (weights - prior)
        step = np.linalg.solve((x.T * p * (1 - p)) @ x + strength * np.eye(len(prior)), slope)
        weights -= step / max(1, np.abs(x @ step).max())
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifests", type=Path, nargs=2)
    options = parser.parse_args()
    calibrate_on_val(options.folder, *map(read_manifest, options.manifests))
