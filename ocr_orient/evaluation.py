"""The evaluation protocol: every labelled image is judged at 16 fixed angles."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ocr_orient import angles, metrics
from ocr_orient.manifest import Row
from ocr_orient.page import ring
from ocr_orient.page.cascade import Cascade
from ocr_orient.transform import Transform

# Three of the pairs straddle a boundary between the ensemble's classes.
ANGLES = (0, 7.4, 7.6, 15, 22.4, 22.6, 45, 75, 90, 135, 180, 225, 270, 315, 352.4, 352.6)
METHODS = ("ensemble", "pipeline")
# A wrong quarter turn of a slightly skewed scan can be 89° off, and it is no less severe.
SEVERE_DEG = 90 - ring.STEP_DEG / 2


class Errors(NamedTuple):
    """One image's errors in degrees, as `METHODS` x `ANGLES`."""

    row: Row
    frameless: bool
    degrees: np.ndarray


def turned(pixels: np.ndarray, angle: float, *, frameless: bool = False) -> np.ndarray:
    """An image turned clockwise, between white corners.

    The corners give the angle away, so a `frameless` view is the largest square inside them.
    """
    height, width = pixels.shape[:2]
    view = Transform(-angle, (width, height)).resample(pixels, 255)
    if not frameless:
        return view
    radians = math.radians(angle)
    side = max(1, int(min(width, height) / (abs(math.cos(radians)) + abs(math.sin(radians)))))
    top, left = (view.shape[0] - side) // 2, (view.shape[1] - side) // 2
    return view[top : top + side, left : left + side]


def judge(cascade: Cascade, row: Row) -> list[Errors]:
    """An image's errors on its framed views, and for scene text on its frameless ones too."""
    pixels, results = row.gray(), []
    for frameless in (False, True) if row.domain == "scene_text" else (False,):
        views = (turned(pixels, angle, frameless=frameless) for angle in ANGLES)
        guesses = [
            (ring.decode(cascade.ensemble.probabilities(view)), cascade.detect(view).angle)
            for view in views
        ]
        truth = np.array(ANGLES) + row.angle
        results.append(
            Errors(row, frameless, np.abs(angles.difference(np.array(guesses).T, truth)))
        )
    return results


def summarise(results: Sequence[Errors]) -> dict[str, Any]:
    """Each method's scores in all, by domain and by source, with grouped 95% intervals."""
    results = sorted(results, key=lambda errors: errors.row.file)
    framed = [errors for errors in results if not errors.frameless]
    domains = _split(framed, "domain")
    frameless = _split([errors for errors in results if errors.frameless], "domain")
    slices = domains | {f"{name}, frameless": part for name, part in frameless.items()}
    summary = {}
    for index, method in enumerate(METHODS):
        summary[method] = {
            "all": _scores(framed, index),
            "macro_acc_15": _macro(list(domains.values()), index),
            "domains": {name: _scores(part, index) for name, part in slices.items()},
            "sources": {name: _scores(p, index) for name, p in _split(framed, "source").items()},
        }
    return summary


def _split(results: Sequence[Errors], column: str) -> dict[str, list[Errors]]:
    def key(errors: Errors) -> str:
        return getattr(errors.row, column)

    return {name: list(part) for name, part in groupby(sorted(results, key=key), key)}


def _per_image(results: Sequence[Errors], method: int) -> dict[str, np.ndarray]:
    degrees = np.array([errors.degrees[method] for errors in results])
    views = {
        "acc_7.5": 100.0 * (degrees <= 7.5),
        "acc_15": 100.0 * (degrees <= 15),
        "severe90": 100.0 * (degrees >= SEVERE_DEG),
        "mae": degrees,
    }
    return {name: values.mean(axis=1) for name, values in views.items()}


def _scores(results: Sequence[Errors], method: int) -> dict[str, Any]:
    groups = [errors.row.group for errors in results]
    return {"images": len(results)} | {
        name: _estimate(values.mean(), metrics.resampled_ratios(values, 1, groups))
        for name, values in _per_image(results, method).items()
    }


def _macro(domains: Sequence[Sequence[Errors]], method: int) -> dict[str, float]:
    means, draws = [], []
    for seed, results in enumerate(domains):
        values = _per_image(results, method)["acc_15"]
        means.append(values.mean())
        draws.append(metrics.resampled_ratios(values, 1, [e.row.group for e in results], seed))
    return _estimate(np.mean(means), np.mean(draws, axis=0))


def _estimate(value: float | np.floating, draws: np.ndarray) -> dict[str, float]:
    low, high = metrics.interval(draws)
    return {"value": round(float(value), 3), "low": round(low, 3), "high": round(high, 3)}
