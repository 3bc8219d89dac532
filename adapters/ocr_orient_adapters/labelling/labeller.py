"""One page's label, from all the signals; and the audit of labels by known added rotations."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ocr_orient import Transform, angles, images, moving
from ocr_orient.fusion import MAX_SIGMA_DEG, Fused, Signal, fuse
from ocr_orient_adapters.engine import Adapter
from ocr_orient_adapters.labelling.marks import Letters
from ocr_orient_adapters.labelling.profile import line_direction
from ocr_orient_adapters.labelling.reading import find_upright, line_geometry
from ocr_orient_adapters.labelling.vision import NoAnswerError, Vision

MIN_MARKS = 5


@dataclass(frozen=True)
class Label:
    """What the signals say of a page.

    Attributes:
        fused: Their joint answer; `None` for a page without marks.
        doubt: Why a person should look at it. Nothing, if it is approved.
        failure: Why the vision model gave no answer, if it was asked and gave none.
    """

    fused: Fused | None
    doubt: str = ""
    failure: str = ""


@dataclass(frozen=True)
class Labeller:
    """Labels pages with an OCR engine and, if there is one, a vision model. Uses none of ours."""

    adapter: Adapter
    vision: Vision | None = None

    def __call__(self, gray: np.ndarray) -> Label:
        letters = Letters(gray)
        if len(letters.centres) < MIN_MARKS:
            return Label(None, "no text found")
        profile = line_direction(letters)
        upright = find_upright(self.adapter, gray, letters, profile.angle)
        guess = angles.wrap(profile.angle + upright.turn)
        try:
            seen = self.vision.signal(gray, guess) if self.vision else None
            refused, failure = self.vision is not None and seen is None, ""
        except NoAnswerError as error:
            seen, refused, failure = None, False, str(error)
        settled = bool(upright.evidence)
        if not settled and seen and seen.sigma <= MAX_SIGMA_DEG:
            guess, settled = guess + angles.turn(seen.angle - guess), True
        lines = line_geometry(upright.lines, guess) if upright.evidence else None
        signals: list[Signal | None] = [replace(profile, angle=guess), lines, seen]
        fused = fuse(filter(None, signals))
        doubts = {
            "the vision model finds it mixed or unreadable": refused,
            "cannot tell which way is up": not settled,
            "the signals are weak or disagree": not (fused and fused.accepted),
        }
        return Label(fused, next((doubt for doubt, holds in doubts.items() if holds), ""), failure)


def audit(labeller: Labeller, pages: Iterable[tuple[np.ndarray, float]]) -> dict[str, float]:
    """Turn labelled pages by known angles and label them again. No label counts as 180° off.

    This measures whether labels follow a rotation, not whether the first ones were right.
    """
    rng, errors = random.Random(0), []
    for gray, angle in pages:
        added = rng.uniform(0, 360)
        again = labeller(moving.transformed(gray, Transform(360 - added, images.size(gray))))
        found = again.fused if not again.doubt else None
        errors.append(abs(angles.difference(found.angle, angle + added)) if found else 180.0)
    return {
        "pages": len(errors),
        "mean": float(np.mean(errors)),
        "median": float(np.median(errors)),
        "p90": float(np.percentile(errors, 90)),
        "within_15": float(np.mean(np.less_equal(errors, 15))),
    }
