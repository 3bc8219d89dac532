"""The 24-class ensemble: a tiny scout that sees every page, and an expert for the hard ones."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ocr_orient.page import resolver, ring, views
from ocr_orient.page.evidence import Opinion, Spot
from ocr_orient.runtime import Folder, Model

EXPERT_SIDE, SMALL_SIDE, LARGE_SIDE = 224, 160, 320
CLOSE_UP_SIDES, CLOSE_UP_PX = (180, 280, 450), 160
LEVELLED_SIDE, LEVELLED_PX = 200, 176
REREAD_PX = 144


class Ensemble:
    """Two networks of different size and resolution that judge a whole image."""

    def __init__(self, models: Folder, threads: int) -> None:
        self.scout = Model("scout", models)  # Too small to gain from threads.
        self.expert = Model("expert", models, threads)

    def glance(self, pixels: np.ndarray) -> tuple[Opinion, np.ndarray]:
        """The scout's opinion, and its scales x H x W forecast of where crops will read well."""
        rings, text, forecast = self.scout(pixels=views.sparse(pixels)[None, None])
        return Opinion(rings, text), forecast[0]

    def consult(
        self, pixels: np.ndarray, places: Sequence[Spot], tilt: int
    ) -> Iterator[list[tuple[Opinion, float]]]:
        """The expert's opinions with their weights, in rounds, for as long as more are wanted.

        First of the places that the resolver read best, and of the whole image. Then of the whole
        at other sizes, levelled, and in close-ups of where the expert itself finds the text.
        """
        reread = [(self.reread(pixels, places, tilt), 3.0)] if places else []
        yield [*reread, (self._study(pixels, SMALL_SIDE)[0], 2.5)]
        whole, attention = self._study(pixels, EXPERT_SIDE)
        _, _, _, (column, row) = cv2.minMaxLoc(cv2.blur(attention, (3, 3)))
        y, x = (np.array([row, column]) + 0.5) * pixels.shape[:2] / attention.shape
        side, tilt = views.side(pixels), int(whole.rings.argmax()) % ring.QUARTER
        close_ups = [Spot(x, y, side / view_side) for view_side in CLOSE_UP_SIDES]
        middle = Spot(pixels.shape[1] / 2, pixels.shape[0] / 2, side / LEVELLED_SIDE)
        yield [
            (whole, 0.5),
            (resolver.read(self.expert, pixels, close_ups, tilt, CLOSE_UP_PX), 3.0),
            (resolver.read(self.expert, pixels, [middle], tilt, LEVELLED_PX), 2.2),
            (self._study(pixels, LARGE_SIDE)[0], 0.8),
        ]

    def reread(self, pixels: np.ndarray, places: Sequence[Spot], tilt: int) -> Opinion:
        """The expert's opinion of the resolver's places, with more of their surroundings."""
        return resolver.read(self.expert, pixels, places, tilt, REREAD_PX)

    def probabilities(self, pixels: np.ndarray) -> np.ndarray:
        """The ensemble on its own: the two members' 24 probabilities, averaged."""
        opinions = self.glance(pixels)[0], self._study(pixels, EXPERT_SIDE)[0]
        return (opinions[0].rings[0] + opinions[1].rings[0]) / 2

    def _study(self, pixels: np.ndarray, side: float) -> tuple[Opinion, np.ndarray]:
        rings, text, attention = self.expert(pixels=views.overview(pixels, side)[None, None])
        return Opinion(rings, text), attention[0, 0]
