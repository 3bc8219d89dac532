"""What the parts of the benchmark share: choosing rows, decoding them, and counting."""

from collections import defaultdict
from random import Random

import numpy as np
from PIL import Image

from ocr_orient import angles
from ocr_orient.metrics import bootstrap_interval


def sample(rows, count):
    """A seeded choice of at most `count` rows."""
    return Random(0).sample(rows, min(count, len(rows)))


def decoded(row):
    """The image as stored: RGB, or gray for a rendered page."""
    with Image.open(row.file) as image:
        return np.asarray(image if image.mode == "L" else image.convert("RGB"))


def quarter_turned(pixels, turn):
    return np.ascontiguousarray(np.rot90(pixels, -turn // 90))


def error(found, truth):
    return abs(angles.difference(float(found), truth))


class Tally:
    """Means under nested names, each with a 95% interval grouped by document."""

    def __init__(self):
        self._values = defaultdict(list)

    def add(self, row, value, *names):
        self._values[names].append((float(value), row.group))

    def results(self):
        tree = {}
        for (*parents, name), pairs in sorted(self._values.items()):
            values, groups = zip(*pairs, strict=True)
            low, high = bootstrap_interval(values, 1, groups)
            leaf = {"mean": np.mean(values), "low": low, "high": high, "sum": sum(values)}
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[name] = {key: round(v, 5) for key, v in leaf.items()} | {"n": len(values)}
        return tree
