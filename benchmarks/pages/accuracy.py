"""Quarter turns, any angle, and fine skew."""

from random import Random

import cv2
import numpy as np

from benchmarks.pages import peers
from benchmarks.pages.scoring import Tally, decoded, error, quarter_turned, sample
from ocr_orient import angles
from ocr_orient.evaluation import turned
from ocr_orient.manifest import PAGE_DOMAINS
from ocr_orient.training.synthetic.scan import scanned

TURNS = (0, 90, 180, 270)
SKEW_RANGES = (1, 15, 44.9)


def turns(corpus, rendered, slow):
    """Wrong quarter turns: each real image at all four, each rendered page at one."""
    tally = Tally()
    real = [row for row in corpus if row.domain in (*PAGE_DOMAINS, "scene_text")]
    views = [(row, TURNS, [row.domain] + ["pages"] * (row.domain in PAGE_DOMAINS)) for row in real]
    views += [
        (row, [TURNS[number % 4]], ["rendered", f"rendered {row.source}"])
        for number, row in enumerate(rendered)
        if row.angle is not None
    ]
    for row, row_turns, slices in views:
        pixels = decoded(row)
        for turn in row_turns:
            view = quarter_turned(pixels, turn)
            for method in (peers.OURS_TURNS, peers.LCNET):
                wrong = angles.turn(peers.METHODS[method](view)) != angles.turn(row.angle + turn)
                for name in slices:
                    tally.add(row, wrong, name, method)
    return tally.results()


def all_methods(corpus, rendered, slow):
    """Every method on one sample of pages, at a quarter turn and at any angle."""
    tally, rng = Tally(), Random(0)
    for row in sample([row for row in corpus if row.domain in PAGE_DOMAINS], slow):
        pixels = decoded(row)
        for name, angle in (("quarter", rng.choice(TURNS)), ("any", rng.uniform(0, 360))):
            view = turned(pixels, angle)
            for method, find in peers.METHODS.items():
                tally.add(row, error(find(view), row.angle + angle) > 15, name, method)
    return tally.results()


def skew(corpus, rendered, slow):
    """Errors on exactly level pages, and on scans against their own reading as stored."""
    tally, rng, ours = Tally(), Random(0), peers.METHODS[peers.OURS]
    pages = [row for row in corpus if row.domain in PAGE_DOMAINS]
    exact = [row for row in pages if row.level == "exact"]
    with_peer = set(sample(exact, slow // 2))
    for row in exact:
        pixels = row.gray()
        for reach in SKEW_RANGES:
            angle = rng.uniform(-reach, reach)
            clean = turned(pixels, angle)
            for state, view in (("clean", clean), ("damaged", scanned(rng, clean))):
                off = _skew_error(ours(view), angle)
                legible = state == "damaged" and _keeps_print(clean, view)
                for name in [state, f"{state} within {reach}", *["damaged but legible"] * legible]:
                    tally.add(row, off, name, "error")
                    tally.add(row, off <= 0.1, name, "within 0.1")
                    tally.add(row, off > 1, name, "past 1")
                if row in with_peer:
                    theirs = _skew_error(peers.jdeskew(view), angle)
                    tally.add(row, off, f"{state}, shared sample", peers.OURS)
                    tally.add(row, theirs, f"{state}, shared sample", peers.JDESKEW)
    for row in (row for row in pages if row.level != "exact"):
        pixels, angle = row.gray(), rng.uniform(-15, 15)
        off = _skew_error(ours(turned(pixels, angle)), ours(pixels) + angle)
        tally.add(row, off, "real scans", "error")
        tally.add(row, off <= 0.1, "real scans", "within 0.1")
    return tally.results()


def _keeps_print(clean, damaged):
    """Whether the damage left the page's edges. Fax binarising can erase a gray slide whole."""
    edges = [cv2.Laplacian(cv2.pyrDown(view), cv2.CV_32F).ravel() for view in (clean, damaged)]
    return bool(edges[0] @ edges[1] > 0.1 * np.linalg.norm(edges[0]) * np.linalg.norm(edges[1]))


def _skew_error(found, truth):
    return np.abs(angles.difference(found, truth, period=90))
