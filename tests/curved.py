"""Photos of a curved page, by a formula that the training data does not use."""

import cv2
import numpy as np
from PIL import Image

from tests.pages import text_page


def on_page(points, frame, *, desk=True, bulge=0.07):
    """Where the photo's points lie on the page, from 0 to 1. Without a desk it fills the frame."""
    x, y = np.moveaxis(points / np.array(frame) * 2 - 1, -1, 0) * (1.16 if desk else 0.97)
    u = x * (1 - 0.06 * y)
    u = u + 0.04 * (u**3 - u)
    v = y + bulge * (1 - 0.4 * y) * (np.cos(2.2 * u + 0.5) - 0.4)
    return (np.stack([u, v], -1) + 1) / 2


def photo_of(page=None, **shape):
    """A gray photo of a page that is arched as in an open book, and seen at a slant."""
    page = np.asarray(text_page() if page is None else page)
    height, width = page.shape
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5
    places = on_page(pixels, (width, height), **shape) * (width, height) - 0.5
    surround = 60 if shape.get("desk", True) else 255
    return Image.fromarray(
        cv2.remap(page, places.astype(np.float32), None, cv2.INTER_CUBIC, borderValue=surround)
    )
