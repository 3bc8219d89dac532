"""Colour with 16 bits a channel, which Pillow would cut to 8. OpenCV keeps it."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from ocr_orient import Transform, moving
from ocr_orient.errors import InputError
from ocr_orient_adapters.image_files import metadata

if TYPE_CHECKING:
    from ocr_orient_adapters.image_files.document import ImagePage


def corrected(page: "ImagePage", move: Transform, stored: bytes, suffix: str, *flags: int) -> bytes:
    """Decode a one-page PNG or TIFF, move its pixels, and encode them with OpenCV's `flags`."""
    pixels = cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is not None and pixels.dtype == np.uint16 and pixels.ndim == 3:
        shown = np.ascontiguousarray(metadata.as_shown(pixels, page.orientation))
        # Two decoders that agree on the upper bits have understood the same layout.
        if np.array_equal(shown[..., 1] >> 8, np.asarray(page.image().getchannel("G"))):
            return cv2.imencode(suffix, moving.transformed(shown, move), flags)[1].tobytes()
    raise InputError(f"{page.document.path}: cannot keep the 16 bits of this kind of image")
