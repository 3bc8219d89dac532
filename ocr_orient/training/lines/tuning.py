"""Fine-tune the shipped line classifier on a user's own crops."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from ocr_orient.errors import InputError
from ocr_orient.lines import LineClassifier
from ocr_orient.manifest import Row
from ocr_orient.training import export, loop
from ocr_orient.training.lines import rehearsal
from ocr_orient.training.lines.harvest import upright_crop
from ocr_orient.training.lines.network import Classifier
from ocr_orient.training.lines.save import save
from ocr_orient.training.lines.train import Batches, loss

_BATCH = 24  # Of the user's crops, and as many again of the bundled ones.
_RATE = 5e-4
_LOOKS = 400  # More views of each crop than this only memorise it.


def finetune(
    rows: Sequence[Row], folder: Path, minutes: float, seed: int = 0
) -> tuple[float, float]:
    """Learn from the `train` rows, and write the result into a model folder.

    Against forgetting, half of each batch is bundled lines, on which the networks must keep the
    shipped ones' answers. The other rows calibrate the confidence, and choose nothing.

    Returns:
        The share of those other rows whose turn is guessed right, before and after.

    Raises:
        InputError: There are no rows to learn from, or none to hold out.
    """
    labelled = [row for row in rows if row.angle is not None]
    own = [upright_crop(row) for row in labelled if row.split == "train"]
    held = [upright_crop(row) for row in labelled if row.split != "train"]
    if not own or not held:
        raise InputError("the line classifier needs crops with an angle in both train and val")
    classifier = Classifier()
    export.load_weights(classifier, "lines")
    shipped = copy.deepcopy(classifier).to(loop.DEVICE).eval()
    new, old = Batches({"lines": own}, []), Batches({"text": rehearsal.load()}, [])

    def step() -> torch.Tensor:
        classifier.eval()  # A few crops must not move the normalisation's statistics.
        images, _ = old.draw(_BATCH)
        with loop.fast_math():
            with torch.no_grad():
                kept = shipped(images).softmax(1)
            drift = F.kl_div(classifier(images).log_softmax(1), kept, reduction="batchmean")
        return loss(classifier, *new.draw(_BATCH)) + 2 * drift

    steps = 1 + _LOOKS * len(own) // _BATCH
    schedule = loop.Schedule(steps, _RATE, minutes, weight_decay=0, checks=1, seed=seed)
    with tempfile.TemporaryDirectory() as run:
        loop.train(classifier, step, lambda: 0.0, schedule, Path(run))
    save(classifier, folder, held)
    return _accuracy(LineClassifier(), held), _accuracy(LineClassifier(models=folder), held)


def _accuracy(classifier: LineClassifier, upright: Sequence[np.ndarray]) -> float:
    found = classifier.classify(upright, neighbours=False)
    return sum(line.guess == 0 for line in found) / len(found)
