"""From evidence to a calibrated confidence and a status."""

import math
from typing import Any

import numpy as np

from ocr_orient.detection import Status
from ocr_orient.errors import ModelError
from ocr_orient.page.evidence import Evidence
from ocr_orient.runtime import Model

FEATURES = 9
SURE = 0.95
FAINT = 0.5  # The most for what may be show-through: its mirrored letters can look upside down.


def features(evidence: Evidence) -> np.ndarray:
    """What the two logistic models of the calibration look at."""
    agreeing, rival = evidence.tally
    crops, expert = evidence.crops.text.tolist(), evidence.expert.text.tolist()
    values = [
        1,
        math.sqrt(min(evidence.lead, 40)),
        math.log1p(agreeing),
        math.log1p(rival),
        _logit(evidence.layout.text.item()),
        _logit(sum(crops) / len(crops)),
        _logit(sum(expert) / len(expert)) if expert else 0,
        _logit(max(expert)) if expert else 0,
        len(expert) > 0,
    ]
    return np.array(values, float)


class Policy:
    """Decides whether to act. Its calibration is in the resolver's settings.

    Attributes:
        has_text: Logistic weights for whether there is text at all.
        is_right: Those for whether there is, and the angle is within 15°.
    """

    def __init__(self, resolver: Model) -> None:
        settings: dict[str, Any] = resolver.settings
        try:
            weights = np.array([settings["has_text"], settings["is_right"]], float)
            self.has_text, self.is_right = weights.reshape(2, FEATURES)
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{resolver.folder}: the calibration is missing or damaged") from error

    def judge(self, evidence: Evidence) -> tuple[float, Status]:
        """The confidence and the status."""
        seen = features(evidence)
        confidence = _sigmoid(seen @ self.is_right)
        if evidence.faint:
            confidence = min(confidence, FAINT)
        if evidence.mixed:
            share = evidence.agreeing / (evidence.agreeing + evidence.dissenting)
            return min(confidence, share), Status.MIXED
        if confidence >= SURE:
            return confidence, Status.SURE
        return confidence, Status.UNSURE if seen @ self.has_text > 0 else Status.NO_TEXT


def _logit(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
