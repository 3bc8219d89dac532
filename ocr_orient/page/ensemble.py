"""The 24-class ensemble: a tiny scout that sees every page, and an expert for the hard ones."""

from collections.abc import Iterator

import cv2
import numpy as np

from ocr_orient.page import resolver, ring, views
from ocr_orient.page.evidence import Opinion, Spot
from ocr_orient.runtime import Folder, Model

EXPERT_SIDE, OTHER_SIDES = 224, (160, 320)
LEVELLED = ((200, 176), (300, 256))  # The side of the image, and of the square cut from it.
CLOSE_UP_SIDES, CLOSE_UP_PX = (180, 280, 450), 160


class Ensemble:
    """Two networks of different size and resolution that judge a whole image."""

    def __init__(self, models: Folder, threads: int) -> None:
        self.scout = Model("scout", models)  # Too small to gain from threads.
        self.expert = Model("expert", models, threads)

    def glance(self, pixels: np.ndarray) -> tuple[Opinion, np.ndarray]:
        """The scout's opinion, and its scales x H x W forecast of where crops will read well."""
        rings, text, forecast = self.scout(pixels=views.sparse(pixels)[None, None])
        return Opinion(rings, text), forecast[0]

    def consult(self, pixels: np.ndarray) -> Iterator[Opinion]:
        """The expert's opinions, for as long as more are wanted: of the whole image, of close-ups
        of where it found the text, and of the whole image levelled and at other sizes."""
        opinion, attention = self._study(pixels, EXPERT_SIDE)
        yield opinion
        _, _, _, (column, row) = cv2.minMaxLoc(cv2.blur(attention, (3, 3)))
        y, x = (np.array([row, column]) + 0.5) * pixels.shape[:2] / attention.shape
        close_ups = [Spot(x, y, views.side(pixels) / side) for side in CLOSE_UP_SIDES]
        tilt = int(opinion.rings.argmax()) % ring.QUARTER
        yield resolver.read(self.expert, pixels, close_ups, tilt, CLOSE_UP_PX)
        for side, size in LEVELLED:
            middle = Spot(pixels.shape[1] / 2, pixels.shape[0] / 2, views.side(pixels) / side)
            yield resolver.read(self.expert, pixels, [middle], tilt, size)
        for side in OTHER_SIDES:
            yield self._study(pixels, side)[0]

    def probabilities(self, pixels: np.ndarray) -> np.ndarray:
        """The ensemble on its own: the two members' 24 probabilities, averaged."""
        return (self.glance(pixels)[0].rings[0] + next(self.consult(pixels)).rings[0]) / 2

    def _study(self, pixels: np.ndarray, side: float) -> tuple[Opinion, np.ndarray]:
        rings, text, attention = self.expert(pixels=views.overview(pixels, side)[None, None])
        return Opinion(rings, text), attention[0, 0]
