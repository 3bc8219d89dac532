"""What the line and word benchmarks share: crops, RapidOCR as the peer, timing and results."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import docs
from ocr_orient.manifest import Row, read_manifest

Part = Callable[[list[Row], argparse.Namespace], dict[str, Any]]


def colour(row: Row) -> np.ndarray:
    """The crop as stored, in BGR."""
    return np.asarray(cv2.imread(str(row.file)))


def turned(crop: np.ndarray, turn: int) -> np.ndarray:
    """The crop turned clockwise."""
    return np.ascontiguousarray(np.rot90(crop, -turn // 90))


def rapidocr() -> Any:
    from rapidocr import RapidOCR

    one_thread = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return RapidOCR(params={**one_thread, "Global.log_level": "error"})


def percent(right: Any) -> float:
    return round(100 * float(np.mean(right)), 2)


def rates(ours: Callable[[], Any], peer: Callable[[], Any], count: int, rounds: int = 5) -> dict:
    """Crops a CPU second: the median of rounds in which the two take turns, after a warm-up."""
    seconds: list[list[float]] = [[], []]
    for _ in range(1 + rounds):
        for work, times in zip((ours, peer), seconds, strict=True):
            started = time.process_time()
            work()
            times.append(time.process_time() - started)
    mine, theirs = (count / statistics.median(times[1:]) for times in seconds)
    return {"ours": round(mine), "peer": round(theirs), "ratio": round(mine / theirs, 2)}


def run(name: str, parts: Mapping[str, Part], sample: int) -> None:
    """Measure the chosen parts. Those on `test` with the shipped weights are stored."""
    parser = argparse.ArgumentParser()
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--split", default="test")
    parser.add_argument("--sample", type=int, default=sample, help="size of the slow parts")
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    rows = [row for row in read_manifest(options.manifest) if row.split == options.split]
    found = {part: parts[part](rows, options) for part in options.parts}
    print(json.dumps(found, indent=1))
    if options.split == "test" and options.models is None:
        docs.store(name, found)
