"""Write a trained line classifier into a model folder, with its confidence calibrated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ocr_orient.lines import LineClassifier
from ocr_orient.lines.classifier import CAREFUL, QUICK, logits, softmax
from ocr_orient.lines.crops import HEIGHT, lay_flat, middle
from ocr_orient.runtime import Model
from ocr_orient.training import export
from ocr_orient.training.lines.network import Classifier

_TEMPERATURES = np.geomspace(0.5, 4, 43)
_THRESHOLDS = np.linspace(0.55, 0.9, 8)


def save(classifier: Classifier, folder: Path, upright: Sequence[np.ndarray]) -> None:
    """Write both networks and the trainable weights, calibrated on held-out upright crops."""
    flats, tall = zip(*map(lay_flat, upright), strict=True)
    example = {"image": torch.zeros(2, 1, HEIGHT, 2 * HEIGHT)}
    for name, network in ((QUICK, classifier.quick), (CAREFUL, classifier.careful)):
        export.export(network, name, folder, example, {"image": [0, 2, 3]}, {"temperature": 1})
        raw = logits(Model(name, folder), [middle(flat, 4) for flat in flats])
        export.update_settings(name, folder, temperature=_temperature(raw, 3 * np.array(tall)))
    export.update_settings(CAREFUL, folder, threshold=0)
    export.update_settings(CAREFUL, folder, threshold=_threshold(folder, upright))
    export.save_weights(classifier, "lines", folder)


def _temperature(raw: np.ndarray, turns: np.ndarray) -> float:
    def cost(temperature: float) -> float:
        right = softmax(raw / temperature)[np.arange(len(raw)), turns]
        # The first term holds the temperature near 1 when a few crops are all right.
        return 10 * np.log(temperature) ** 2 - np.log(right + 1e-6).sum()

    return round(float(min(_TEMPERATURES, key=cost)), 3)


def _threshold(folder: Path, upright: Sequence[np.ndarray]) -> float:
    """The threshold that leaves the fewest lines wrong, if a third of all lines are upright."""
    found = LineClassifier(models=folder).classify(upright, neighbours=False)
    confidence = np.array([line.confidence for line in found])
    # By equivariance, a guess that is right for the upright crop is right at every turn.
    gain = np.where([line.guess == 0 for line in found], 2 / 3, -1 / 3)
    return round(float(max(_THRESHOLDS, key=lambda t: gain[confidence >= t].sum())), 2)
