"""The cascade that joins the stages, and runs only as many of them as a page needs."""

from itertools import islice

import numpy as np

from ocr_orient import angles
from ocr_orient.detection import Detection
from ocr_orient.page import gate, resolver, ring, skew, views
from ocr_orient.page.ensemble import Ensemble
from ocr_orient.page.evidence import Evidence
from ocr_orient.page.policy import Policy
from ocr_orient.runtime import Folder, Model

FIRST_LOOK_WEIGHT = 2.0
REREAD, MIXED_REREAD, CONFIRMED = 4, 3, 0.8
MIN_CLOSER_LEAD = 3.0  # With less, the patch of ink is probably a picture.
# Without straight lines only the networks' angle is known, and less than this is their noise.
MIN_GUESSED_SKEW_DEG = 5.0
PRINT_SCALES, PRINT_TRIES, PRINT_CROPS = 4, 12, 5
SHOW_THROUGH = 13  # A crop's spread of gray levels that print on a sheet's other side stays under.


class Cascade:
    """Finds a page's angle. All methods take the result of `images.pixels`."""

    def __init__(self, models: Folder, threads: int) -> None:
        self.ensemble = Ensemble(models, threads)
        self._resolver = Model("resolver", models)
        self._policy = Policy(self._resolver)

    def detect(self, pixels: np.ndarray, *, deskew: bool = True) -> Detection:
        """The whole answer, or without `deskew` the nearest quarter turn."""
        evidence, region = self.gather(pixels)
        confidence, status = self._policy.judge(evidence)
        if evidence.lead <= 1e-3:  # A blank page favours no direction.
            return Detection(0.0, confidence, status)
        angle, doubt = _levelled(pixels, region, evidence.angle) if deskew else (evidence.turn, 0.0)
        return Detection(angles.wrap(float(angle)), confidence, status, doubt)

    def gather(self, pixels: np.ndarray, *, expert: bool = True) -> tuple[Evidence, np.ndarray]:
        """The evidence on a page, and the part of the page that it is about."""
        evidence, settled = self._judge(pixels, expert)
        if not settled and (inked := views.inked(pixels)) is not None:
            closer, closer_settled = self._judge(inked, expert)
            if closer.lead > max(evidence.lead, MIN_CLOSER_LEAD):
                evidence, settled, pixels = closer, closer_settled, inked
        if expert and not settled:
            places, tilt = evidence.clearest(REREAD), evidence.best % ring.QUARTER
            for opinions in self.ensemble.consult(pixels, places[1:], tilt):
                for opinion, weight in opinions:
                    evidence.add_expert(opinion, weight)
                if gate.expert_settles(evidence):
                    break
        evidence.faint = gate.rests_on_expert(evidence) and _is_faint(pixels, evidence)
        return evidence, pixels

    def is_print(self, pixels: np.ndarray, angle: float) -> bool:
        """Whether small text reads in many places, as on a page and unlike on a photo of a sign."""
        forecast = self.ensemble.glance(pixels)[1][:PRINT_SCALES]
        places = list(islice(resolver.spots(pixels, forecast), PRINT_TRIES))
        tilt = round(angle / ring.STEP_DEG) % ring.QUARTER
        rings = resolver.read(self._resolver, pixels, places, tilt).rings
        return bool((rings @ ring.NEAR > 0.5).sum(axis=0).max() >= PRINT_CROPS)

    def _judge(self, pixels: np.ndarray, expert: bool) -> tuple[Evidence, bool]:
        """The evidence of the crops and of the expert's first look, and whether it is enough."""
        evidence, settled = self._read(pixels)
        if settled or not expert:
            return evidence, settled
        if self._is_mixed(pixels, evidence):
            return evidence, True
        favoured = evidence.best
        opinion = self.ensemble.reread(pixels, evidence.clearest(1), favoured % ring.QUARTER)
        evidence.add_expert(opinion, FIRST_LOOK_WEIGHT)
        return evidence, gate.is_seconded(evidence, favoured)

    def _is_mixed(self, pixels: np.ndarray, evidence: Evidence) -> bool:
        """Ask the expert whether the crops that disagree are both right, and note its answer."""

        def holds(direction: int) -> bool:
            places = evidence.clearest(MIXED_REREAD, direction)
            rings = self.ensemble.reread(pixels, places, direction % ring.QUARTER).rings
            return bool(np.median(rings @ ring.NEAR[direction]) > CONFIRMED)

        rival = evidence.rival()
        evidence.mixed = rival is not None and holds(rival) and holds(evidence.best)
        return evidence.mixed

    def _read(self, pixels: np.ndarray) -> tuple[Evidence, bool]:
        """The scout's and the resolver's evidence, and whether it is decisive."""
        layout, forecast = self.ensemble.glance(pixels)
        evidence, ahead = Evidence(layout), resolver.spots(pixels, forecast)
        for count, decisive in gate.ROUNDS:
            if not (places := list(islice(ahead, count))):
                break
            tilt = evidence.best % ring.QUARTER
            evidence.add_crops(resolver.read(self._resolver, pixels, places, tilt), places)
            if gate.may_be_mixed(evidence):
                continue
            if gate.crops_settle(evidence, decisive):
                return evidence, True
            if len(evidence.crops.text) >= gate.ENOUGH_CROPS:
                break
        return evidence, False


def _is_faint(pixels: np.ndarray, evidence: Evidence) -> bool:
    places = evidence.clearest(gate.ENOUGH_CROPS)
    return all(views.crop(pixels, *place, 0).std() < SHOW_THROUGH for place in places)


def _levelled(pixels: np.ndarray, region: np.ndarray, guess: float) -> tuple[float, float]:
    """The exact angle, and the degrees by which it may be off."""
    lines = skew.measure(region, guess)
    if lines is None and region is not pixels:
        lines = skew.measure(pixels, guess)
    if lines:
        return lines.angle, lines.doubt
    # Most pages are level, so that is the better guess where the skew may be mere noise.
    is_noise = abs(angles.skew(guess)) < MIN_GUESSED_SKEW_DEG
    return angles.turn(guess) if is_noise else guess, MIN_GUESSED_SKEW_DEG
