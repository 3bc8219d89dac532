"""Everything that the networks have said about one page, added up on the ring."""

from typing import NamedTuple

import numpy as np

from ocr_orient import angles
from ocr_orient.page import ring

LAYOUT_WEIGHT = 1.0
EXPERT_WEIGHT = 2.0
# Views of one page share their mistakes, so n of them count for only 3 * (n / 3) ** this.
VIEW_EXPONENT = 0.6
CLEAR = 0.9  # A crop this sure of a direction is counted for it.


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


_NONE = Opinion(np.empty((0, ring.CLASSES), np.float32), np.empty(0, np.float32))


class Evidence:
    """The opinions so far, starting with the scout's view of the layout.

    Attributes:
        best: The class of the ring with the highest weighted sum of log-probabilities.
        lead: How far that is ahead of any class at least 45° from it.
    """

    def __init__(self, layout: Opinion) -> None:
        self.layout, self.crops, self.expert = layout, _NONE, _NONE
        self.best, self.lead = int(layout.rings.argmax()), 0.0
        self._places: list[Spot] = []
        self._prior = LAYOUT_WEIGHT * ring.evidence(layout.rings[0])

    def add_crops(self, opinion: Opinion, places: list[Spot]) -> None:
        self.crops = self.crops.joined(opinion) if self._places else opinion
        self._places += places
        self._near = self.crops.rings @ ring.NEAR
        self._count()

    def add_expert(self, opinion: Opinion) -> None:
        self.expert = self.expert.joined(opinion)
        self._count()

    @property
    def angle(self) -> float:
        """The best class, refined to a degree or two."""
        rings = np.concatenate([self.layout.rings, self.crops.rings, self.expert.rings])
        weights = (rings @ ring.NEAR[self.best]) ** 3  # Views in doubt say little about degrees.
        weights[1 + len(self.crops.text) :] *= EXPERT_WEIGHT**2
        return ring.decode(weights @ rings, self.best)

    @property
    def turn(self) -> int:
        """The nearest quarter turn."""
        level = self.best % ring.QUARTER == 0
        return self.best * ring.STEP_DEG if level else angles.turn(self.angle)

    def tally(self, clear: float = CLEAR) -> tuple[int, int]:
        """How many crops clearly read in the best direction, and in its strongest rival."""
        counts = (self._near > clear).sum(axis=0).tolist()
        return counts[self.best], max(counts[other] for other in ring.FAR[self.best])

    def segregation(self) -> float:
        """Of the crops that `tally` counts, the share whose nearest neighbour reads the same way.

        Two directions of text lie in two regions. Misreadings of a hard script lie anywhere.
        """
        clear = self._near > CLEAR
        rival = clear[:, max(ring.FAR[self.best], key=lambda other: clear[:, other].sum())]
        counted = clear[:, self.best] | rival
        points, sides = np.array(self._places)[counted, :2], rival[counted]
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        np.fill_diagonal(distances, np.inf)
        return float(np.mean(sides[distances.argmin(axis=1)] == sides))

    def _count(self) -> None:
        total = self._prior
        for opinion, weight in ((self.crops, 1.0), (self.expert, EXPERT_WEIGHT)):
            if views := len(opinion.text):
                discount = max(1, views / 3) ** (VIEW_EXPONENT - 1)
                total = total + weight * discount * ring.evidence(opinion.rings).sum(axis=0)
        votes = total.tolist()  # For so few numbers, lists are faster than arrays.
        self.best = votes.index(max(votes))
        self.lead = votes[self.best] - max(votes[other] for other in ring.APART[self.best])
