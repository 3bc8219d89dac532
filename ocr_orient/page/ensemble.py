"""The 24-class ensemble: a tiny scout that sees every page, and an expert for the hard ones."""

from typing import NamedTuple

import numpy as np

from ocr_orient.page import views
from ocr_orient.runtime import Folder, Model

EXPERT_SIDE = 208


class Opinion(NamedTuple):
    """What a network says of some views.

    Attributes:
        rings: Views x 24 probabilities of the text's direction on the page.
        text: For each view, the probability that it has text.
    """

    rings: np.ndarray
    text: np.ndarray


class Ensemble:
    """Two networks of different size and resolution that judge a whole image."""

    def __init__(self, models: Folder, threads: int) -> None:
        self.scout = Model("scout", models)  # Too small to gain from threads.
        self.expert = Model("expert", models, threads)

    def glance(self, pixels: np.ndarray) -> tuple[Opinion, np.ndarray]:
        """The scout's opinion, and its scales x H x W forecast of where crops will read well."""
        rings, text, forecast = self.scout(pixels=views.sparse(pixels)[None, None])
        return Opinion(rings, text), forecast[0]

    def study(self, pixels: np.ndarray, side: float = EXPERT_SIDE) -> tuple[Opinion, np.ndarray]:
        """The expert's opinion, and an H x W map of where it found the text."""
        rings, text, attention = self.expert(pixels=views.overview(pixels, side)[None, None])
        return Opinion(rings, text), attention[0, 0]

    def probabilities(self, pixels: np.ndarray) -> np.ndarray:
        """The ensemble on its own: the two members' 24 probabilities, averaged."""
        return (self.glance(pixels)[0].rings[0] + self.study(pixels)[0].rings[0]) / 2
