"""Error rates of an OCR engine on turned corpus pages, after each way of correcting them.

    python -m benchmarks.cer MANIFEST --engine tesseract --pages 24 --cache FOLDER

Every page is read at five angles in each range (four for quarter turns) by us and with the known
angle undone. The other methods, whose errors are large and whose readings are slow, get the first
of those angles. With `--cache`, a rerun reads only the images that changed.
"""

import argparse
import os
import random
import shelve
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
from PIL import Image

from benchmarks import docs
from ocr_orient.manifest import PAGE_DOMAINS, Row, read_manifest
from ocr_orient_adapters.comparison.methods import TITLES, Bench
from ocr_orient_adapters.comparison.scores import Trial, count_edits, summary
from ocr_orient_adapters.paddle import PaddleAdapter
from ocr_orient_adapters.tesseract import TesseractAdapter
from ocr_orient_adapters.tesseract.program import osd_turn
from tests.offline_paddle import offline_paddle

RANGES = {"quarter_turns": "Quarter turns", "skews": "Skews up to 15°", "any_angle": "Any angle"}
LANGUAGES = {"nubis": "fra", "tapuscorpus": "fra", "dedoc": "rus"}
# The offline PaddleOCR has no Cyrillic.
UNREADABLE = {"tesseract": (), "paddle": ("dedoc",)}


def cpu_seconds() -> float:
    """This process's CPU time and that of its finished children."""
    return time.process_time() + sum(os.times()[2:4])


def pages_with_text(manifest: Path, split: str, engine: str) -> list[Row]:
    """The flat pages that have a transcription, in scripts that the engine reads."""
    return [
        row
        for row in read_manifest(manifest)
        if row.text_file and row.split == split and row.domain in PAGE_DOMAINS
        if row.source not in UNREADABLE[engine]
    ]


def stratified(rows: list[Row], count: int, seed: int = 0) -> list[Row]:
    """A seeded sample that takes from each source in turn. A larger one holds every smaller one."""
    by_source = defaultdict(list)
    for row in random.Random(seed).sample(rows, len(rows)):
        by_source[row.source].append(row)
    # A source's share grows with the root of its size, so the small ones are heard too.
    ranked = [
        (rank / len(group) ** 0.5, row)
        for group in by_source.values()
        for rank, row in enumerate(group)
    ]
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])][:count]


def added_angles(row: Row, kind: str, index: int) -> list[float]:
    rng = random.Random(f"{row.source}/{row.file.name}/{kind}")
    if kind == "quarter_turns":
        return [90.0 * ((index + step) % 4) for step in range(4)]
    low, high = (-15, 15) if kind == "skews" else (0, 360)
    return [round(rng.uniform(low, high), 2) for _ in range(5)]


def trial(bench: Bench, row: Row, angle: float, methods: list[str]) -> Trial:
    assert row.text_file is not None
    page, truth = Image.open(row.file).convert("RGB"), row.text_file.read_text("utf-8")
    readings = bench.readings(page, angle, methods) | {"upright": bench.read(page)}
    edits = {method: count_edits(truth, text) for method, (text, _) in readings.items()}
    seconds = {method: seconds for method, (_, seconds) in readings.items()}
    return Trial(f"{row.source}/{row.file.name}", 1, angle, edits, seconds)


def measure(bench: Bench, rows: list[Row], ours: list[str]) -> Iterator[dict[str, list[Trial]]]:
    """All the trials so far, after each page."""
    trials = defaultdict(list)
    for index, row in enumerate(rows):
        if isinstance(bench.adapter, TesseractAdapter):
            bench.adapter.lang = LANGUAGES.get(row.source, "eng")
        trials["upright"].append(trial(bench, row, 0, [*ours, "known"]))
        for kind in RANGES:
            angles = added_angles(row, kind, index)
            every = ["none", *bench.rivals, *ours, "known"]
            trials[f"{kind}_first"].append(trial(bench, row, angles[0], every))
            trials[kind] += [trial(bench, row, angle, [*ours, "known"]) for angle in angles]
        print(index + 1, row.source, row.file.name, flush=True)
        yield trials


def most_extra_edits(trials: list[Trial]) -> dict[str, int]:
    """The three views in which we are furthest behind the known angle."""
    extra = {
        f"{t.file} at {t.angle}": t.edits["ours"].character_edits - t.edits["known"].character_edits
        for t in trials
    }
    return dict(sorted(extra.items(), key=lambda view: -view[1])[:3])


def report(trials: dict[str, list[Trial]]) -> dict:
    results = {"upright": summary(trials["upright"], "known")}
    for kind in RANGES:
        first = summary(trials[f"{kind}_first"], "ours")
        left = {name: rates["cer"] - first["upright"]["cer"] for name, rates in first.items()}
        results[kind] = {
            "all_angles": summary(trials[kind], "known"),
            "first_angle": first,
            "most_extra_edits": most_extra_edits(trials[kind]),
            "excess_over_upright_ours_to_osd": round(left["ours"] / (left["osd"] or 1), 3),
        }
    return results


def write_tables() -> None:
    """Both engines' stored results, in `docs/engines.md`."""
    engines = {"Tesseract": docs.stored("cer-tesseract"), "PaddleOCR": docs.stored("cer-paddle")}
    methods = {name: TITLES[name] for name in ("none", "osd", "own", "ours")}
    methods["upright"] = "Upright page"
    rates, gaps = [], []
    for engine, found in engines.items():
        for kind, title in RANGES.items():
            first = found[kind]["first_angle"]
            cells = (f"{first[m]['cer']:.1f}" if m in first else "-" for m in methods)
            rates.append([engine, title, *cells])
    for kind, title in ({"upright": "None"} | RANGES).items():
        ours = [found[kind].get("all_angles", found[kind])["ours"] for found in engines.values()]
        spans = ((each["cer_minus_known"], *each["cer_minus_known_interval"]) for each in ours)
        gaps.append([title, *("{:+.2f} ({:+.2f} to {:+.2f})".format(*span) for span in spans)])
    docs.write_table("engines.md", "rates", ["Engine", "Added angle", *methods.values()], rates)
    docs.write_table("engines.md", "gaps", ["Added angle", *engines], gaps)


def build(engine: str, folder: Path) -> Bench:
    if engine == "tesseract":
        return Bench(TesseractAdapter(), {"osd": osd_turn}, clock=cpu_seconds)
    paddle = PaddleAdapter(offline_paddle(folder, page_model=True))
    return Bench(paddle, {"osd": osd_turn, "own": paddle.own_turn}, clock=cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--engine", choices=("tesseract", "paddle"), required=True)
    parser.add_argument("--pages", type=int, default=24)
    parser.add_argument("--split", default="test")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the readings")
    parser.add_argument("--baselines", action="store_true", help="only fill the cache")
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    cv2.setNumThreads(1)
    rows = pages_with_text(options.manifest, options.split, options.engine)
    sample = stratified(rows, options.pages)
    with tempfile.TemporaryDirectory() as scratch:
        bench = build(options.engine, Path(scratch))
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        with shelve.open(str(cache / options.engine)) as bench.memory:
            ours = [] if options.baselines else ["ours"]
            for done, trials in enumerate(measure(bench, sample, ours), 1):
                if ours:  # A run that is cut short has measured a smaller sample.
                    about = {"split": options.split, "pages": done, "pages_with_text": len(rows)}
                    docs.store(f"cer-{options.engine}", about | report(trials))
    write_tables()


if __name__ == "__main__":
    main()
