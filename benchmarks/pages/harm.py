"""What the default settings leave alone, what they fix, and whether confidence means anything."""

from itertools import pairwise
from random import Random

import cv2
import numpy as np

from benchmarks.pages import peers
from benchmarks.pages.scoring import Tally, decoded, error, quarter_turned, sample
from ocr_orient import Status, angles
from ocr_orient.evaluation import turned
from ocr_orient.manifest import PAGE_DOMAINS

BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.999, 1.01)
THRESHOLDS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


def harm(corpus, rendered, slow):
    """Each page upright and turned; images without text; pages of two directions."""
    tally, detect, rng = Tally(), peers.orienter(True).detect, Random(0)
    real = [row for row in corpus if row.domain in (*PAGE_DOMAINS, "no_text")]
    for name, rows in (("real", real), ("rendered", rendered)):
        for row in rows:
            pixels = decoded(row)
            found = detect(pixels)
            if row.angle is None:
                tally.add(row, found.correction_ccw_deg == 0, name, "textless left alone")
                continue
            move = found.correction_ccw_deg
            tally.add(
                row, error(move, 0) > 15 and error(move, row.angle) > 15, name, "upright turned"
            )
            tally.add(row, found.status is Status.MIXED, name, "called mixed")
            if row.level == "exact":
                tally.add(row, angles.skew(move) != 0, name, "level resampled")
            turn = rng.choice((90, 180, 270))
            move = detect(quarter_turned(pixels, turn)).correction_ccw_deg
            tally.add(row, error(move, row.angle + turn) <= 15, name, "turned fixed")
    documents = sample([row for row in corpus if row.domain == "documents"], 200)
    for first, second in pairwise(documents):
        halves = first.gray(), quarter_turned(second.gray(), rng.choice((90, 180, 270)))
        for name, parts in (("two directions", halves), ("two equal halves", map(_middle, halves))):
            tally.add(
                first, detect(side_by_side(parts)).status is Status.MIXED, name, "called mixed"
            )
    return tally.results()


def side_by_side(parts):
    """One sheet that holds the images at one height."""
    return np.hstack([cv2.resize(p, (p.shape[1] * 1100 // len(p), 1100)) for p in parts])


def _middle(page):
    top, left = (np.array(page.shape) - min(page.shape)) // 2
    return page[top : top + min(page.shape), left : left + min(page.shape)]


def calibration(corpus, rendered, slow):
    """Reliability and risk against coverage, on pages, scenes and textless images at any angle."""
    detect, rng, answers = peers.orienter(True).detect, Random(0), []
    for row in corpus:
        if row.domain in (*PAGE_DOMAINS, "scene_text", "no_text"):
            pixels = row.gray()
            for angle in (0, rng.uniform(0, 360)):
                found = detect(turned(pixels, angle))
                right = row.angle is not None and error(found.angle, row.angle + angle) <= 15
                answers.append((found.confidence, right))
    confidence, right = np.array(answers).T
    bins = [np.digitize(confidence, BINS) == number for number in range(1, len(BINS))]
    reliability = [
        {"confidence": confidence[b].mean(), "right": right[b].mean(), "n": int(b.sum())}
        for b in bins
        if b.any()
    ]
    gaps = sum(abs(b["confidence"] - b["right"]) * b["n"] for b in reliability)
    kept = [confidence >= threshold for threshold in THRESHOLDS]
    return {
        "views": len(right),
        "expected_calibration_error": gaps / len(right),
        "reliability": reliability,
        "risk": [{"coverage": k.mean(), "risk": 1 - right[k].mean()} for k in kept if k.any()],
    }
