"""Paths, PIL images and arrays in; pixels to judge, and moved images of the same kind, out."""

import os
from typing import TypeAlias, TypeVar, overload

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from ocr_orient import decoding
from ocr_orient.errors import InputError
from ocr_orient.transform import Transform

PillowLike: TypeAlias = str | os.PathLike[str] | Image.Image
ImageLike: TypeAlias = PillowLike | np.ndarray
Loaded = TypeVar("Loaded", Image.Image, np.ndarray)

_QUARTER_TURNS = {
    90: cv2.ROTATE_90_COUNTERCLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_CLOCKWISE,
}


@overload
def load(image: PillowLike) -> Image.Image: ...
@overload
def load(image: np.ndarray) -> np.ndarray: ...
def load(image: ImageLike) -> Image.Image | np.ndarray:
    """The image as a viewer shows it. One that needs no decoding or EXIF turn is not copied."""
    if isinstance(image, np.ndarray):
        if image.size == 0 or not (image.ndim == 2 or (image.ndim == 3 and image.shape[2] <= 4)):
            raise InputError(f"expected an H x W or H x W x C image, not the shape {image.shape}")
        if image.dtype.kind not in "buif":
            raise InputError(f"expected an array of numbers, not of {image.dtype}")
        return image
    if isinstance(image, Image.Image):
        with decoding.guarded(getattr(image, "filename", "") or "the image"):
            return shown(image)
    if not isinstance(image, str | os.PathLike):
        raise InputError(f"expected a path, a PIL image or an array, not {type(image).__name__}")
    with decoding.open_image(image) as opened, decoding.guarded(image):
        return shown(opened)


def orientation(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8. Ask before decoding: Pillow turns a TIFF as it loads."""
    tag = image.getexif().get(ExifTags.Base.Orientation, 1)
    return tag if tag in range(1, 9) else 1


def shown(image: Image.Image) -> Image.Image:
    """Decode a PIL image, and turn it and its two dpi values as its EXIF orientation says."""
    decoding.check_size(image)
    sideways = orientation(image) >= 5
    image.load()
    turned = image if orientation(image) == 1 else ImageOps.exif_transpose(image)
    if sideways and "dpi" in turned.info:
        turned.info["dpi"] = turned.info["dpi"][::-1]
    return turned


def size(image: Image.Image | np.ndarray) -> tuple[int, int]:
    """Width and height in pixels."""
    return image.size if isinstance(image, Image.Image) else (image.shape[1], image.shape[0])


def pixel_aspect(image: Image.Image | np.ndarray) -> float:
    """A pixel's height over its width, from the image's two dpi values."""
    dpi = image.info.get("dpi", (1, 1)) if isinstance(image, Image.Image) else (1, 1)
    across, down = map(float, dpi)
    # No scanner's pixels are further from square than this, but broken headers say so.
    return across / down if down > 0 and 1 / 8 <= across / down <= 8 else 1.0


def pixels(image: Image.Image | np.ndarray) -> np.ndarray:
    """Square uint8 pixels, gray or three channels, with transparency flattened onto white.

    An array that is so already is returned untouched: converting a whole page costs more than
    detecting its angle.
    """
    if isinstance(image, np.ndarray):
        return _flatten(_to_bytes(image))
    if image.mode.startswith(("I", "F")):
        array = _to_bytes(np.asarray(image))
    elif image.mode == "LAB":
        array = np.asarray(image.getchannel("L"))
    else:
        mode = "LA" if image.has_transparency_data else "L"
        array = _flatten(np.asarray(image if image.mode == mode else image.convert(mode)))
    aspect = pixel_aspect(image)
    if abs(aspect - 1) > 0.001:
        return cv2.resize(array, None, fx=max(1, 1 / aspect), fy=max(1, aspect))
    return array


def gray(array: np.ndarray) -> np.ndarray:
    """One channel from the result of `pixels`, or from a part of it."""
    return array if array.ndim == 2 else cv2.cvtColor(array, cv2.COLOR_RGB2GRAY)


def background(array: np.ndarray) -> np.ndarray:
    """The page's own colour, one value a channel: that of its median pixel."""
    step = max(1, max(array.shape[:2]) // 100)
    sample = np.atleast_3d(array[::step, ::step])
    sample = sample.reshape(-1, sample.shape[2])
    return sample[np.argsort(sample.sum(axis=1))[len(sample) // 2]]


def transformed(image: Loaded, transform: Transform) -> Loaded:
    """The image moved by the transform, in its own mode or dtype."""
    if transform.is_identity:
        return image
    if isinstance(image, np.ndarray):
        moved = _moved(image, transform, smooth=True)
        return _relit(moved) if transform.dewarped else moved
    if transform.is_exact:
        result = image.rotate(transform.angle, expand=True)  # Pillow only moves the pixels.
    elif image.mode == "1":
        result = Image.fromarray(_moved(np.asarray(image), transform, smooth=True))
    else:
        moved = _moved(np.asarray(image), transform, smooth=image.mode not in ("P", "PA"))
        if transform.dewarped and image.mode in ("L", "LA", "I;16", "RGB", "RGBA"):
            moved = _relit(moved)
        result = Image.frombytes(
            image.mode, transform.output_size, np.ascontiguousarray(moved).data
        )
    if image.palette is not None:
        result.putpalette(image.palette)
    result.info = dict(image.info)
    if transform.swaps_axes and "dpi" in result.info:
        result.info["dpi"] = result.info["dpi"][::-1]
    return result


def _moved(array: np.ndarray, transform: Transform, *, smooth: bool) -> np.ndarray:
    if transform.is_exact and array.dtype == np.uint8 and array.shape[2:] != (1,):
        return cv2.rotate(array, _QUARTER_TURNS[round(transform.angle % 360)])  # NumPy is slower.
    if transform.is_exact or array.dtype in (np.uint8, np.uint16, np.float32, np.float64):
        return transform.resample(array, background(array), smooth=smooth)
    if array.dtype == bool:
        return _moved(_to_bytes(array), transform, smooth=smooth) > 127
    limits = np.iinfo(array.dtype) if array.dtype.kind in "iu" else np.finfo(array.dtype)
    moved = _moved(array.astype(np.float64), transform, smooth=smooth)
    return moved.clip(limits.min, limits.max).astype(array.dtype)


def _relit(flattened: np.ndarray) -> np.ndarray:
    from ocr_orient.dewarp import light  # Late: most users never need it.

    if flattened.dtype in (np.uint8, np.uint16):
        light.even(flattened)
    return flattened


def _to_bytes(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return array.astype(np.uint8) * 255
    # Wider types come in many ranges (0 to 1, 12 bits, 16 bits), so stretch what is there.
    if array.dtype == np.uint16:
        return cv2.convertScaleAbs(array, alpha=255 / (int(array.max()) or 1)).reshape(array.shape)
    values = np.nan_to_num(array.astype(np.float32), copy=False)
    low, high = min(0.0, values.min()), values.max()
    return ((values - low) * (255 / ((high - low) or 1))).round().astype(np.uint8)


def _flatten(array: np.ndarray) -> np.ndarray:
    if array.ndim == 2 or array.shape[2] == 3:
        return np.ascontiguousarray(array)
    if array.shape[2] == 1:
        return np.ascontiguousarray(array[..., 0])
    light = array[..., 0] if array.shape[2] == 2 else cv2.cvtColor(array, cv2.COLOR_RGBA2GRAY)
    return 255 - cv2.multiply(255 - light, np.ascontiguousarray(array[..., -1]), scale=1 / 255)
