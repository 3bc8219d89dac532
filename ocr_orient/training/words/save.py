"""Write a trained reader into a model folder, with its confidence calibrated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from ocr_orient.lines.crops import HEIGHT
from ocr_orient.manifest import Row
from ocr_orient.training import export
from ocr_orient.training.words.network import WIDTH, Reader
from ocr_orient.words.alphabet import comparable
from ocr_orient.words.layout import CANVAS
from ocr_orient.words.reader import DECODER, ENCODER, WordReader


def save(reader: Reader, folder: Path) -> None:
    """Write both halves and the trainable weights. Confidence is the network's own as yet."""
    reader = reader.cpu().eval()
    image = torch.zeros(2, 1, HEIGHT, CANVAS)
    export.export(reader.encoder, ENCODER, folder, {"image": image}, {"image": [0, 2, 3]}, {})
    with torch.no_grad():
        keys, values, bias = reader.encoder(image)
    inputs = {"previous": torch.zeros(2).long(), "cache": torch.zeros(2, 3, 2 * WIDTH)}
    inputs |= {"keys": keys, "values": values, "bias": bias}
    axes = {"previous": [0], "cache": [0, 1], "keys": [0, 3], "values": [0, 2], "bias": [0, 1]}
    settings = {"cache_width": 2 * WIDTH, "calibration": [1, 0]}
    export.export(reader.decoder, DECODER, folder, inputs, axes, settings)
    export.save_weights(reader, "words", folder)


def calibrate(folder: Path, rows: Sequence[Row]) -> None:
    """Fit a freshly saved reader's confidence to how often it is right on held-out words."""
    words = WordReader(models=folder).read([row.file for row in rows])
    pairs = [
        (word.confidence, comparable(word.text) == comparable(row.text))
        for word, row in zip(words, rows, strict=True)
        if word.confidence > 0
    ]
    if not pairs:
        return
    confidence, right = torch.from_numpy(np.array(pairs)).T
    line = torch.tensor([1.0, 0.0], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        fitted = line[0] * confidence.logit() + line[1]
        value = F.binary_cross_entropy_with_logits(fitted, right.clamp(0.005, 0.995))
        value.backward()
        return value

    optimizer.step(loss)
    export.update_settings(DECODER, folder, calibration=[round(x, 3) for x in line.tolist()])
