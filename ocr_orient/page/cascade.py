"""The cascade that joins the stages."""

from itertools import islice

import numpy as np

from ocr_orient import angles
from ocr_orient.detection import Detection, Status
from ocr_orient.page import resolver, ring, skew
from ocr_orient.page.ensemble import Ensemble
from ocr_orient.runtime import Folder, Model

ROUNDS = (3, 3, 6, 12)
DECISIVE = 14


class Cascade:
    """Finds a page's angle, running only as much of the pipeline as the page needs."""

    def __init__(self, models: Folder, threads: int) -> None:
        self.ensemble = Ensemble(models, threads)
        self._resolver = Model("resolver", models)

    def detect(self, pixels: np.ndarray, *, deskew: bool = True) -> Detection:
        """Judge the result of `images.pixels`."""
        layout, forecast = self.ensemble.glance(pixels)
        votes, mass = ring.evidence(layout.rings[0]), layout.rings[0].copy()
        places = resolver.spots(pixels, forecast)
        for count in ROUNDS:
            if batch := list(islice(places, count)):
                crops = resolver.read(self._resolver, pixels, batch, int(votes.argmax()) % 6)
                votes += ring.evidence(crops.rings).sum(axis=0)
                mass += crops.rings.sum(axis=0)
            if ring.lead(votes) >= DECISIVE:
                break
        angle, lead = ring.decode(mass, int(votes.argmax())), ring.lead(votes)
        lines = skew.measure(pixels, angle) if deskew else None
        angle = (
            lines.angle
            if lines
            else angle
            if deskew and abs(angles.skew(angle)) > 5
            else angles.turn(angle)
        )
        status = (
            Status.SURE if lead > 9 else Status.UNSURE if layout.text[0] > 0.5 else Status.NO_TEXT
        )
        return Detection(angles.wrap(float(angle)), float(1 - np.exp(-lead / 3)), status)
