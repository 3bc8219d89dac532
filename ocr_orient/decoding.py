"""Opening image files with Pillow: the formats, the pixel limit, and one line for each failure."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageFile, UnidentifiedImageError

from ocr_orient.errors import InputError, MissingExtraError, OrientError

# More than twice an A0 scan at 600 dpi, which has 558 million.
MAX_PIXELS = 1_200_000_000
# A page is judged at about this many pixels: A4 at 150 dpi.
VIEW_PIXELS = 2_180_000
# Pillow knows more, but some of its readers start other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")


class _LiftedLimit:
    """Lifts Pillow's own pixel limit, which is global and too low, while any thread decodes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._before: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS = self._before


own_limit = _LiftedLimit()


@contextmanager
def guarded(name: object) -> Iterator[None]:
    """Decode under our pixel limit, and turn any failure into an `InputError` naming the file."""
    try:
        with own_limit:
            yield
    except OrientError:
        raise
    except MemoryError as error:
        raise InputError(f"{name}: too large for the memory that is free") from error
    except Exception as error:  # Decoders meet damage with every type of exception.
        cause = getattr(error, "strerror", None) or f"damaged or truncated ({error})"
        raise InputError(f"{name}: {cause}") from error


def header(path: str | os.PathLike[str]) -> bytes:
    """A file's first kilobyte, by which its type is known."""
    with guarded(path):
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{path}: not a regular file")
        with Path(path).open("rb") as file:
            start = file.read(1024)
    if not start:
        raise InputError(f"{path}: the file is empty")
    return start


@contextmanager
def open_image(path: str | os.PathLike[str]) -> Iterator[ImageFile.ImageFile]:
    """An image file whose pixels are not decoded yet. Decode them under `guarded`."""
    formats = _heic_formats(path) if header(path)[4:11] in _HEIC_BRANDS else _FORMATS
    # From a file object, Pillow reads the pixels. From a name it would map the file, and
    # crash if that changed.
    with Path(path).open("rb") as file:
        with guarded(path):
            try:
                image = Image.open(file, formats=formats)
            except UnidentifiedImageError as error:
                raise InputError(f"{path}: not a supported type of file, or damaged") from error
        check_size(image, path)
        yield image


def reduce(image: Image.Image, pixels: float = VIEW_PIXELS) -> None:
    """Have a JPEG decoded in gray, at the half, quarter or eighth that is nearest to `pixels`."""
    scale = min(1.0, math.sqrt(0.42 * pixels / (image.width * image.height)))
    image.draft("L", (math.ceil(image.width * scale), math.ceil(image.height * scale)))


def check_size(image: Image.Image, name: object = "the image") -> None:
    """Refuse an image that has no pixels, or too many, before any is decoded."""
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise InputError(
            f"{name}: {image.width} x {image.height} pixels; the limit is {MAX_PIXELS:,}"
        )


def _heic_formats(path: str | os.PathLike[str]) -> tuple[str, ...]:
    try:
        import pillow_heif
    except ImportError as error:
        raise MissingExtraError(f"{path}: to read HEIC, run: pip install pillow-heif") from error
    pillow_heif.register_heif_opener()
    return ("HEIF",)
