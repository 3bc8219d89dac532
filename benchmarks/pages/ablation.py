"""What each stage earns, on real images at any angle."""

import time
from random import Random

from benchmarks.pages.scoring import Tally, error
from ocr_orient.evaluation import turned
from ocr_orient.manifest import PAGE_DOMAINS
from ocr_orient.page import ring
from ocr_orient.page.cascade import Cascade


def ablation(corpus, rendered, slow):
    """Each configuration's share of errors past 15°, its error on exact pages, and its time."""
    cascade, tally, rng = Cascade(None, threads=1), Tally(), Random(0)
    stages = {
        "1 scout alone": lambda view: ring.decode(cascade.ensemble.glance(view)[0].rings[0]),
        "2 scout and expert, averaged": lambda view: ring.decode(
            cascade.ensemble.probabilities(view)
        ),
        "3 scout and resolver": lambda view: cascade.gather(view, expert=False)[0].angle,
        "4 with the expert when needed": lambda view: cascade.gather(view)[0].angle,
        "5 with fine skew": lambda view: cascade.detect(view).angle,
    }
    for row in corpus:
        if row.domain not in (*PAGE_DOMAINS, "scene_text"):
            continue
        kind, angle = "pages" if row.domain in PAGE_DOMAINS else row.domain, rng.uniform(0, 360)
        view = turned(row.gray(), angle)
        for stage, find in stages.items():
            started = time.perf_counter()
            off = error(find(view), row.angle + angle)
            tally.add(row, 1000 * (time.perf_counter() - started), stage, f"{kind} ms")
            tally.add(row, off > 15, stage, f"{kind} wrong")
            if row.level == "exact" and off <= 15:
                tally.add(row, off, stage, "exact error")
    return tally.results()
