"""Rendered lines in many scripts, bundled so that fine-tuning needs no fonts."""

from pathlib import Path

import cv2
import numpy as np

from ocr_orient.lines.crops import HEIGHT, lay_flat
from ocr_orient.training.synthetic.lines import in_one_font

FILE = Path(__file__).with_suffix(".npz")
_STEP = 85  # Four gray levels keep the file small.


def load() -> list[np.ndarray]:
    """The crops, each with its long side level."""
    with np.load(FILE) as stored:
        return np.split(stored["columns"].T * np.uint8(_STEP), stored["ends"][:-1], axis=1)


def write(count: int = 1200) -> None:
    """Make the bundled file anew: `count` lines, each in another font."""
    crops = []
    for number in range(count):
        for line in in_one_font(f"rehearsal {number}")[:1]:
            flat, _ = lay_flat(line.pixels)
            part = flat[:, : 4 * len(flat)]
            size = (part.shape[1] * HEIGHT // len(part), HEIGHT)
            crops.append(cv2.resize(part, size, interpolation=cv2.INTER_AREA))
    columns = np.round(np.hstack(crops).T / _STEP).astype(np.uint8, order="C")
    np.savez_compressed(FILE, columns=columns, ends=np.cumsum([crop.shape[1] for crop in crops]))
