"""Milliseconds a page from a decoded array, with the methods taking turns on each page."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median

import cv2

from benchmarks.pages import peers
from benchmarks.pages.scoring import decoded, quarter_turned, sample
from ocr_orient.manifest import PAGE_DOMAINS

A4_PIXELS = 2480 * 3508
FAST = (peers.OURS_TURNS, peers.OURS, peers.LCNET)


def speed(corpus, rendered, slow):
    """The mean over the page domains, at corpus size and at the size of 300 dpi A4."""
    rows = [row for row in corpus if row.domain in PAGE_DOMAINS]
    with_slow, times = set(sample(rows, slow // 5)), defaultdict(lambda: defaultdict(list))
    for find in peers.METHODS.values():
        find(decoded(rows[0]))
    peers.orienter(True).detect(decoded(next(r for r in corpus if r.domain == "scene_text")))
    for number, row in enumerate(rows):
        colour = quarter_turned(decoded(row), 90 * (number % 4))
        scale = (A4_PIXELS / colour.shape[0] / colour.shape[1]) ** 0.5
        large = cv2.resize(colour, None, fx=scale, fy=scale)
        for size, view in (("corpus", colour), ("300 dpi", large)):
            for mode, pixels in (
                ("colour", view),
                ("gray", cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)),
            ):
                methods = FAST[number % 3 :] + FAST[: number % 3]  # None always finds a cold cache.
                for method in methods + (peers.CHAIN, peers.OSD) * (row in with_slow):
                    started = time.perf_counter()
                    peers.METHODS[method](pixels)
                    times[f"{size}, {mode}"][method].append(time.perf_counter() - started)
    results = {
        case: {method: round(1000 * fmean(values), 3) for method, values in sorted(found.items())}
        for case, found in times.items()
    }
    pages = [decoded(row) for row in rows]
    runs = [(method, 1) for method in FAST] + [(peers.OURS, 2)]
    rounds = [[_ms_a_page(peers.METHODS[m], pages, n) for m, n in runs] for _ in range(5)]
    *alone, paired = map(median, zip(*rounds, strict=True))
    steady = dict(zip(FAST, alone, strict=True))
    two_threads = steady[peers.OURS] / paired
    return {"ms": results, "ms_page_after_page": steady, "two_threads": round(two_threads, 2)}


def _ms_a_page(find, pages, threads):
    """One method on all the pages in a row, so that its code and weights stay in the caches."""
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(find, pages))
    return round(1000 * (time.perf_counter() - started) / len(pages), 3)
