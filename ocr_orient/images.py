"""Paths, PIL images and arrays in; pixels to judge out."""

import os
from typing import TypeAlias, TypeVar, overload

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from ocr_orient import decoding
from ocr_orient.errors import InputError

PillowLike: TypeAlias = str | os.PathLike[str] | Image.Image
ImageLike: TypeAlias = PillowLike | np.ndarray
Loaded = TypeVar("Loaded", Image.Image, np.ndarray)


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


def view(image: ImageLike) -> np.ndarray:
    """`pixels` that are enough to judge an image by. A large JPEG file is not decoded in full."""
    if not isinstance(image, str | os.PathLike):
        return pixels(load(image))
    with decoding.open_image(image) as opened, decoding.guarded(image):
        decoding.reduce(opened)
        return pixels(shown(opened))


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
        return _flatten(to_bytes(image))
    if image.mode.startswith(("I", "F")):
        array = to_bytes(np.asarray(image))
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


def to_bytes(array: np.ndarray) -> np.ndarray:
    """Any numeric array as uint8."""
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
