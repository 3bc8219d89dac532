"""Everything that the networks have said about one page, added up on the ring."""

from typing import NamedTuple

import numpy as np

from ocr_orient import angles
from ocr_orient.page import ring, views

# Crops of one page share their mistakes, so n of them count for only 3 * (n / 3) ** this.
CROP_EXPONENT = 0.6
# Beside the expert's opinions, what is left of the crops' weight. It sees what they saw, and more.
OVERRULED = 0.4
LAYOUT_WEIGHT = 1.3  # The scout counts for more than a crop, since its mistakes are its own.
EXPERT_PRECISION = 4  # Its weight in the fine angle, against the smaller networks'.
CLEAR, LEANING = 0.9, 0.65  # How sure of a direction a crop may be.
# A second direction is substantial if this many crops lean to it, and this share of all that lean.
MIXED_CROPS, MIXED_SHARE = 3, 0.2
# Under this share, crops that lie along one line are a margin note, or a chart's or table's labels.
ASIDE_SHARE, ASIDE_WIDTH = 0.4, 0.25  # The width is in crops.
MIN_SEGREGATION = 0.7  # The share of them whose nearest neighbour reads the same way.


class Spot(NamedTuple):
    """A place to read: its centre in source pixels, and the source pixels per crop pixel."""

    x: float
    y: float
    step: float


class Opinion(NamedTuple):
    """What a network says of some views.

    Attributes:
        rings: Views x 24 probabilities of the text's direction on the page.
        text: For each view, the probability that it has text.
    """

    rings: np.ndarray
    text: np.ndarray

    def joined(self, other: "Opinion") -> "Opinion":
        return Opinion(*map(np.concatenate, zip(self, other, strict=True)))


_SURENESS = np.array([CLEAR, LEANING], np.float32)[:, None, None]
_NONE = Opinion(np.empty((0, ring.CLASSES), np.float32), np.empty(0, np.float32))


class Evidence:
    """The opinions so far, starting with the scout's view of the layout.

    Attributes:
        best: The class of the ring with the highest weighted sum of log-probabilities.
        lead: How far that is ahead of any class at least 45° from it.
        agreeing, dissenting: How many crops lean to it, and to its strongest rival.
        mixed: The expert has confirmed a second direction.
        faint: What was read is unclear and so pale that it may be showing through from the back.
    """

    def __init__(self, layout: Opinion) -> None:
        self.layout, self.crops, self.expert = layout, _NONE, _NONE
        self.best, self.lead = int(layout.rings.argmax()), 0.0
        self.agreeing, self.dissenting, self.mixed, self.faint = 0, 0, False, False
        self._places: list[Spot] = []
        self._layout_votes = LAYOUT_WEIGHT * ring.evidence(layout.rings[0])
        self._expert_votes: np.ndarray | float = 0.0

    def add_crops(self, opinion: Opinion, places: list[Spot]) -> None:
        self.crops = self.crops.joined(opinion) if self._places else opinion
        self._places += places
        self._near = self.crops.rings @ ring.NEAR
        self._clear, self._leaning = (self._near > _SURENESS).sum(axis=1).tolist()
        weight = max(1, len(self._places) / 3) ** (CROP_EXPONENT - 1)
        self._crop_votes = weight * ring.evidence(self.crops.rings).sum(axis=0)
        self._elect(self._layout_votes + self._crop_votes)

    def add_expert(self, opinion: Opinion, weight: float) -> None:
        self.expert = self.expert.joined(opinion)
        self._expert_votes += weight * ring.evidence(opinion.rings).mean(axis=0)
        self._elect(self._layout_votes + OVERRULED * self._crop_votes + self._expert_votes)

    def clearest(self, count: int, direction: int | None = None) -> list[Spot]:
        """The places whose crops were surest of this class, or of any."""
        sureness = self._near.max(axis=1) if direction is None else self._near[:, direction]
        return [self._places[index] for index in np.argsort(-sureness)[:count]]

    @property
    def layout_lead(self) -> float:
        """The best class's lead by the scout's opinion alone."""
        return _lead(self._layout_votes.tolist(), self.best)

    @property
    def angle(self) -> float:
        """The best class, refined to a degree or two."""
        rings = np.concatenate([self.layout.rings, self.crops.rings, self.expert.rings])
        weights = (rings @ ring.NEAR[self.best]) ** 3  # Views in doubt say little about degrees.
        weights[1 + len(self.crops.text) :] *= EXPERT_PRECISION
        return ring.decode(weights @ rings, self.best)

    @property
    def turn(self) -> int:
        """The nearest quarter turn."""
        level = self.best % ring.QUARTER == 0
        return self.best * ring.STEP_DEG if level else angles.turn(self.angle)

    @property
    def tally(self) -> tuple[int, int]:
        """How many crops clearly read in the best direction, and in its strongest rival."""
        return _for_and_against(self._clear, self.best)

    def rival(self) -> int | None:
        """A second direction that seems to hold a substantial region of the page, if any.

        Two directions of text lie in two regions. Misreadings of a hard script lie anywhere.
        """
        agreeing, dissenting = self.agreeing, self.dissenting
        if min(agreeing, dissenting) < max(MIXED_CROPS, MIXED_SHARE * (agreeing + dissenting)):
            return None
        clear = self._near > LEANING
        rival = max(ring.FAR[self.best], key=lambda other: self._near[clear[:, other], other].sum())
        counted = clear[:, self.best] | clear[:, rival]
        places, sides = np.array(self._places)[counted], clear[counted, rival]
        points, steps = places[:, :2], places[sides, 2]
        width = np.linalg.eigvalsh(np.cov(points[sides].T))[0].clip(0) ** 0.5
        if sides.mean() < ASIDE_SHARE and width < ASIDE_WIDTH * views.CROP_PX * np.median(steps):
            return None
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        np.fill_diagonal(distances, np.inf)
        alike = np.mean(sides[distances.argmin(axis=1)] == sides)
        return rival if alike >= MIN_SEGREGATION else None

    def _elect(self, votes: np.ndarray) -> None:
        listed = votes.tolist()  # For so few numbers, lists are faster than arrays.
        self.best = listed.index(max(listed))
        self.lead = _lead(listed, self.best)
        self.agreeing, self.dissenting = _for_and_against(self._leaning, self.best)


def _for_and_against(counts: list[int], direction: int) -> tuple[int, int]:
    return counts[direction], max(counts[other] for other in ring.FAR[direction])


def _lead(votes: list[float], direction: int) -> float:
    return votes[direction] - max(votes[other] for other in ring.APART[direction])
