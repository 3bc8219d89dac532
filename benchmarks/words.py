"""The word reader at four turns, beside Tesseract and RapidOCR.

    python -m benchmarks.words MANIFEST [--parts accuracy long_lines peers speed] [--sample WORDS]

A word is right if its letters and digits are, ignoring case. The peers need `rapidocr` and
Tesseract with its English pack.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import crops
from benchmarks.crops import colour, percent, turned
from ocr_orient.manifest import Row
from ocr_orient.words import WordReader
from ocr_orient.words.alphabet import MAX_LENGTH, comparable
from ocr_orient.words.layout import lay_out

TURNS = (0, 90, 180, 270)


def words_of(rows: list[Row], count: int | None = None) -> list[Row]:
    words = [row for row in rows if row.domain == "words"]
    return random.Random(0).sample(words, min(count, len(words))) if count else words


def right(texts: list[str], rows: list[Row]) -> np.ndarray:
    return np.array([comparable(t) == comparable(r.text) for t, r in zip(texts, rows, strict=True)])


def accuracy(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """Every word at every turn."""
    reader, words = WordReader(models=options.models), words_of(rows)
    upright = [colour(row) for row in words]
    read = [reader.read([turned(crop, turn) for crop in upright]) for turn in TURNS]
    texts = [[word.text for word in at_turn] for at_turn in read]
    hits = np.array([right(at_turn, words) for at_turn in texts])
    exact = np.array(
        [t.lower() == row.text.lower() for t, row in zip(texts[0], words, strict=True)]
    )
    groups = defaultdict(list)
    for index, row in enumerate(words):
        groups["all"].append(index)
        groups[row.source].append(index)
    confidence = np.array([word.confidence for word in read[0]])
    bands = np.digitize(confidence, [0.2, 0.5, 0.8, 0.95])
    return {
        "sources": {
            name: {
                "words": len(chosen),
                "by_turn": [percent(at_turn[chosen]) for at_turn in hits],
                "with_punctuation": percent(exact[chosen]),
            }
            for name, chosen in groups.items()
        },
        "words_that_differ_between_turns": sum(len(set(t)) > 1 for t in zip(*texts, strict=True)),
        "largest_logit_difference": max(_logit_gap(reader, crop) for crop in upright[::30]),
        "calibration": [
            {
                "words": int(chosen.sum()),
                "confidence": percent(confidence[chosen]),
                "right": percent(hits[0, chosen]),
            }
            for chosen in (bands == band for band in np.unique(bands))
        ],
    }


def _logit_gap(reader: WordReader, crop: np.ndarray) -> float:
    """Between the exported networks' logits for one input at its four turns."""
    inputs = [np.rot90(lay_out(crop)[None], k, (2, 3)).copy() for k in range(4)]
    logits = [np.stack([step for _, step in reader.steps(image)]) for image in inputs]
    return float(f"{np.ptp(logits, axis=0).max():.1e}")


def long_lines(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """Lines past the reader's limit must not get a confident answer."""
    lines = [r for r in rows if r.domain == "lines" and len(r.text) > MAX_LENGTH]
    words = WordReader(models=options.models).read(map(colour, lines))
    confidence = np.array([word.confidence for word in words])
    wrong = ~right([word.text for word in words], lines)
    return {
        "lines": len(lines),
        "mean_confidence": percent(confidence),
        "wrong_with_confidence_over_half": int((wrong & (confidence > 0.5)).sum()),
    }


def with_rapidocr(engine: Any, views: list[np.ndarray]) -> list[str]:
    """As its pipeline does: tall crops on their side, the classifier, then the recogniser."""
    laid = [np.rot90(view) if len(view) >= 1.5 * view.shape[1] else view for view in views]
    return list(engine.recognize_txt(engine.cls_and_rotate(laid)[0]).txts)


def with_tesseract(views: list[np.ndarray]) -> list[str]:
    """One process for all crops, each as a single word with a border, which helps it."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{index}.png" for index in range(len(views))]
        for path, view in zip(paths, views, strict=True):
            cv2.imwrite(path, cv2.copyMakeBorder(view, 4, 4, 4, 4, cv2.BORDER_REPLICATE))
        Path(folder, "list").write_text("\n".join(paths))
        command = ["tesseract", f"{folder}/list", "-", "--psm", "8"]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        output = subprocess.run(
            command, capture_output=True, text=True, check=True, env=environment
        )
    return output.stdout.split("\f")[: len(views)]


def peers(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """A seeded sample of the words, at every turn."""
    reader, engine = WordReader(models=options.models), crops.rapidocr()
    words = words_of(rows, options.sample)
    methods = {
        "ours": lambda views: [word.text for word in reader.read(views)],
        "rapidocr": lambda views: with_rapidocr(engine, views),
        "tesseract": with_tesseract,
    }
    views = [[turned(colour(row), turn) for row in words] for turn in TURNS]
    results: dict[str, Any] = {"words": len(words)}
    for name, method in methods.items():
        hits = [right(method(at_turn), words) for at_turn in views]
        results[name] = {"by_turn": [*map(percent, hits)], "mean": percent(hits)}
    return results


def speed(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """100 words at mixed turns, from BGR arrays to text."""
    reader, engine = WordReader(models=options.models), crops.rapidocr()
    views = [turned(colour(row), 90 * i) for i, row in enumerate(words_of(rows, 100))]
    results = {}
    for size in (1, 100):
        calls = [views[start : start + size] for start in range(0, len(views), size)]
        results[f"{size}_a_call"] = crops.rates(
            lambda calls=calls: [reader.read(call) for call in calls],
            lambda calls=calls: [with_rapidocr(engine, call) for call in calls],
            len(views),
            rounds=3,
        )
    return results


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "long_lines": long_lines, "peers": peers, "speed": speed}
    crops.run("words", parts, sample=600)
