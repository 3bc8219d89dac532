"""The line classifier beside PP-OCR's, alone and inside PaddleOCR.

    python -m benchmarks.lines MANIFEST [--parts accuracy speed paddle] [--sample PAGES]

It needs `rapidocr`, and for the last part `paddleocr` and `rapidfuzz`.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from typing import Any

import cv2
import numpy as np

from benchmarks import crops
from benchmarks.cer import UNREADABLE, stratified
from benchmarks.crops import colour, percent, turned
from ocr_orient.lines import LineClassifier
from ocr_orient.manifest import PAGE_DOMAINS, Row
from ocr_orient.metrics import bootstrap_interval
from ocr_orient.words import WordReader
from ocr_orient_adapters import paddle
from ocr_orient_adapters.comparison.scores import count_edits
from tests.offline_paddle import offline_paddle

TURNS = (0, 90, 180, 270)
READABLE = ("sroie_receipts", "sroie_digits", "uw3", "taigi_print")
PAGE_PX, LINE_PX, GAP_PX = 1100, 30, 26

Placed = tuple[str, tuple[int, int, int, int]]


def accuracy(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """Every crop at every turn, with no help from neighbours."""
    classifier, peer = LineClassifier(models=options.models), crops.rapidocr()
    helped = LineClassifier(models=options.models, reader=WordReader(models=options.models))
    right, guessed, errors = defaultdict(list), defaultdict(list), defaultdict(list)
    answers, with_reader = [], []
    for row in (row for row in rows if row.domain in ("lines", "words")):
        views = [turned(colour(row), turn) for turn in TURNS]
        found = classifier.classify(views, neighbours=False)
        answers.append((found[0].confidence, found[0].guess == 0))
        for group in (row.domain, f"{row.domain}/{row.source}"):
            right[group].append([line.turn for line in found] == np.array(TURNS))
            guessed[group].append([line.guess for line in found] == np.array(TURNS))
        if row.domain == "words":
            second = helped.classify(views, neighbours=False)
            with_reader.append([line.turn for line in second] == np.array(TURNS))
        else:
            upright, inverted = peer.cls_and_rotate(views[::2])[1].cls_res
            errors["ours"].append((found[0].turn != 0) + (found[2].turn != 180))
            errors["peer_best_guess"].append((upright[0] != "0") + (inverted[0] != "180"))
            flips = [label == "180" and score > 0.9 for label, score in (upright, inverted)]
            errors["peer_at_its_threshold"].append(flips[0] + (not flips[1]))
    confidence, correct = np.array(answers).T
    bands = np.digitize(confidence, [0.6, 0.8, 0.95, 0.99])
    return {
        "errors_0_against_180": {"views": 2 * len(errors["ours"])}
        | {name: int(sum(counts)) for name, counts in errors.items()},
        "four_turns": {
            group: {"crops": len(hits), "turn": percent(hits), "guess": percent(guessed[group])}
            for group, hits in sorted(right.items())
        },
        "words_with_reader": percent(with_reader),
        "calibration": [
            {
                "crops": int(chosen.sum()),
                "confidence": percent(confidence[chosen]),
                "right": percent(correct[chosen]),
            }
            for chosen in (bands == band for band in np.unique(bands))
        ],
    }


def speed(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """All lines, half of them upside down, from BGR arrays to answers."""
    classifier, peer = LineClassifier(models=options.models), crops.rapidocr()
    lines = [row for row in rows if row.domain == "lines"]
    random.Random(0).shuffle(lines)
    views = [turned(colour(row), 180 * (i % 2)) for i, row in enumerate(lines)]
    results = {}
    for size in (1, 100):
        calls = [views[start : start + size] for start in range(0, len(views), size)]
        results[f"{size}_a_call"] = crops.rates(
            lambda calls=calls: [classifier.classify(call) for call in calls],
            lambda calls=calls: [peer.cls_and_rotate(call) for call in calls],
            len(views),
        )
    return results


def collage(rng: random.Random, lines: list[Row]) -> tuple[np.ndarray, list[Placed]]:
    """A page of real lines at random places and turns, and each one's text and box."""
    page, taken = np.full((PAGE_PX, PAGE_PX, 3), 255, np.uint8), np.zeros((PAGE_PX,) * 2, bool)
    placed = []
    for row in rng.sample(lines, 32):
        crop = colour(row)
        scale = min(LINE_PX / len(crop), 0.8 * PAGE_PX / crop.shape[1])
        crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        crop = turned(crop, rng.choice(TURNS))
        height, width = crop.shape[:2]
        for _ in range(50):
            x, y = (rng.randint(GAP_PX, PAGE_PX - GAP_PX - side) for side in (width, height))
            if not taken[y - GAP_PX : y + height + GAP_PX, x - GAP_PX : x + width + GAP_PX].any():
                page[y : y + height, x : x + width] = crop
                taken[y : y + height, x : x + width] = True
                placed.append((row.text, (x, y, x + width, y + height)))
                break
    return page, placed


def matched(boxes: np.ndarray, texts: list[str], placed: list[Placed]) -> dict[int, str]:
    """The reading of each placed line that was detected as one box."""
    found = {}
    for box, text in zip(boxes, texts, strict=True):
        low, high = box.min(0), box.max(0)
        for index, (_, (left, top, right, bottom)) in enumerate(placed):
            shared = (np.minimum(high, (right, bottom)) - np.maximum(low, (left, top))).clip(0)
            union = (high - low).prod() + (right - left) * (bottom - top) - shared.prod()
            if shared.prod() > 0.5 * union:
                found[index] = text
    return found


def in_paddle(rows: list[Row], options: argparse.Namespace) -> dict[str, Any]:
    """CER on collages of mixed directions, and on real upright pages."""
    with tempfile.TemporaryDirectory() as folder:
        own = offline_paddle(folder, line_model=True)
        hooked = paddle.attach(offline_paddle(folder), lines=LineClassifier(models=options.models))
    engines = {"none": (own, False), "own": (own, True), "ours": (hooked, True)}

    def read(page: np.ndarray, **more: bool) -> dict[str, Any]:
        return {
            name: ocr.predict(page, use_textline_orientation=on, **more)[0]
            for name, (ocr, on) in engines.items()
        }

    mixed, upright = defaultdict(list), defaultdict(list)
    lines = [row for row in rows if row.domain == "lines" and row.source in READABLE and row.text]
    for seed in range(options.sample):
        page, placed = collage(random.Random(seed), lines)
        readings = {}
        for name, result in read(page).items():
            boxes = paddle.source_boxes(result) if name == "ours" else result["rec_polys"]
            readings[name] = matched(np.array(boxes, float), result["rec_texts"], placed)
        for index in sorted(set.intersection(*map(set, readings.values()))):
            for name, texts in readings.items():
                pair = (text.replace(" ", "") for text in (placed[index][0], texts[index]))
                mixed[name].append(count_edits(*pair))
    pages = [row for row in rows if row.text_file and row.domain in PAGE_DOMAINS]
    pages = [row for row in pages if row.angle == 0 and row.source not in UNREADABLE["paddle"]]
    for row in stratified(pages, options.sample):
        truth = row.text_file.read_text("utf-8")
        # Without our page step, so that only the line classifiers differ.
        for name, result in read(colour(row), use_doc_orientation_classify=False).items():
            upright[name].append(count_edits(truth, " ".join(result["rec_texts"])))
    return {
        "mixed_directions": {"matched_lines": len(mixed["ours"]), **_cers(mixed)},
        "upright_pages": {"pages": len(upright["ours"]), **_cers(upright)},
    }


def _cers(edits: dict[str, list]) -> dict[str, Any]:
    rates = {}
    for name, each in edits.items():
        wrong, total = [e.character_edits for e in each], [e.characters for e in each]
        interval = bootstrap_interval(wrong, total, range(len(each)))
        rates[name] = {
            "cer": percent(sum(wrong) / sum(total)),
            "interval": [*map(percent, interval)],
        }
    return rates


if __name__ == "__main__":
    crops.run("lines", {"accuracy": accuracy, "speed": speed, "paddle": in_paddle}, sample=12)
