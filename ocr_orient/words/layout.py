"""How wide the reader sees a crop."""

import numpy as np

from ocr_orient.lines import crops

CANVAS = 128
# A square crop stays square, as its text may run either way. A longer one is stretched, which
# gives each letter more columns.
STRETCH = 1.5


def lay_out(pixels: np.ndarray) -> np.ndarray:
    """A crop at any turn as the encoder's input."""
    flat, _ = crops.lay_flat(pixels)
    width = min(CANVAS, crops.HEIGHT * (flat.shape[1] / flat.shape[0]) ** STRETCH)
    return crops.strip(flat, 2 * round(width / 2), CANVAS)
