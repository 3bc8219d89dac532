"""An image moved by a `Transform`, in its own mode or dtype."""

import cv2
import numpy as np
from PIL import Image

from ocr_orient.images import Loaded, background, to_bytes
from ocr_orient.transform import Transform, Window

_QUARTER_TURNS = {
    90: cv2.ROTATE_90_COUNTERCLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_CLOCKWISE,
}
_TILE_PX = 1024
_REACH_PX = 4  # Of the interpolation, beyond a tile's own part of the source.
_LIT_MODES = ("L", "LA", "I;16", "RGB", "RGBA")


def transformed(image: Loaded, transform: Transform) -> Loaded:
    """The moved image. A dewarped one also has its shadows lifted."""
    if transform.is_identity:
        return image
    if isinstance(image, np.ndarray):
        if transform.is_exact and image.dtype == np.uint8 and image.shape[2:] != (1,):
            # NumPy is slower.
            return cv2.rotate(image, _QUARTER_TURNS[round(transform.angle % 360)])
        moved = _moved(image, transform, background(image), smooth=True)
        return _relit(moved) if transform.dewarped else moved
    if transform.is_exact:
        result = image.rotate(transform.angle, expand=True)  # Pillow only moves the pixels.
    elif transform.dewarped:
        pixels = np.asarray(image)
        moved = _moved(pixels, transform, background(pixels), smooth=_blends(image))
        result = _in_mode(image.mode, _relit(moved) if image.mode in _LIT_MODES else moved)
    else:
        result = _in_tiles(image, transform)
    if image.palette is not None:
        result.putpalette(image.palette)
    result.info = dict(image.info)
    if transform.swaps_axes and "dpi" in result.info:
        result.info["dpi"] = result.info["dpi"][::-1]
    return result


def _in_tiles(image: Image.Image, transform: Transform) -> Image.Image:
    """Whole copies of a large image, to and from Pillow, would take more memory than the result."""
    fill = background(np.asarray(image.resize((100, 100), Image.Resampling.NEAREST)))
    result = Image.new(image.mode, transform.output_size)
    for top in range(0, result.height, _TILE_PX):
        for left in range(0, result.width, _TILE_PX):
            right, bottom = min(left + _TILE_PX, result.width), min(top + _TILE_PX, result.height)
            seen = transform.to_source([(left, top), (right, top), (right, bottom), (left, bottom)])
            first = (seen.min(axis=0) - _REACH_PX).clip(0, np.subtract(image.size, 1)).astype(int)
            last = (seen.max(axis=0) + _REACH_PX).clip(first + 1, image.size).astype(int)
            part = np.asarray(image.crop((*first.tolist(), *last.tolist())))
            window = Window(first, (left, top), (right - left, bottom - top))
            tile = _moved(part, transform, fill, smooth=_blends(image), window=window)
            result.paste(_in_mode(image.mode, tile), (left, top))
    return result


def _moved(
    array: np.ndarray,
    transform: Transform,
    fill: np.ndarray,
    *,
    smooth: bool,
    window: Window | None = None,
) -> np.ndarray:
    if transform.is_exact or array.dtype in (np.uint8, np.uint16, np.float32, np.float64):
        return transform.resample(array, fill, smooth=smooth, window=window)
    if array.dtype == bool:
        return transform.resample(to_bytes(array), to_bytes(fill), window=window) > 127
    limits = np.iinfo(array.dtype) if array.dtype.kind in "iu" else np.finfo(array.dtype)
    moved = transform.resample(array.astype(np.float64), fill, smooth=smooth, window=window)
    return moved.clip(limits.min, limits.max).astype(array.dtype)


def _blends(image: Image.Image) -> bool:
    return image.mode not in ("P", "PA")


def _in_mode(mode: str, pixels: np.ndarray) -> Image.Image:
    if mode == "1":
        return Image.fromarray(pixels)
    return Image.frombytes(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels).data)


def _relit(flattened: np.ndarray) -> np.ndarray:
    from ocr_orient.dewarp import light  # Late: most users never need it.

    if flattened.dtype in (np.uint8, np.uint16):
        light.even(flattened)
    return flattened
