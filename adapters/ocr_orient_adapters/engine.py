"""What every OCR adapter does: correct a page, read it, and place its text on both images."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ocr_orient import Correction, Detection, Orienter, Transform, images
from ocr_orient.images import ImageLike
from ocr_orient.orienter import default_orienter

Page = Image.Image | np.ndarray

# Engines follow lines of less slope by themselves, and the resampling would only blur small type.
MIN_OCR_SKEW_DEG = 1.0


@dataclass(frozen=True)
class TextLine:
    """One line as an engine read it.

    Attributes:
        confidence: The engine's own, from 0 to 1.
        box: Four (x, y) corners in the image that was read, clockwise from the top left.
    """

    text: str
    confidence: float
    box: np.ndarray


@dataclass(frozen=True)
class Recognition:
    """A page's lines in reading order, and the correction that came before the reading."""

    lines: list[TextLine]
    correction: Correction

    @property
    def text(self) -> str:
        """The whole text, one line a line."""
        return text_of(self.lines)

    @property
    def detection(self) -> Detection:
        """The page's angle, confidence and status."""
        return self.correction.detection

    @property
    def boxes(self) -> np.ndarray:
        """The lines' corners in the corrected image, N x 4 x 2."""
        return np.array([line.box for line in self.lines], float).reshape(-1, 4, 2)

    @property
    def source_boxes(self) -> np.ndarray:
        """The same corners in the original image, as a viewer shows it."""
        return in_source(self.correction.transform, self.boxes)


class Adapter(ABC):
    """An OCR engine behind an `Orienter`. A new engine needs only `read`.

    Args:
        orienter: Corrects the pages; by default, the shared one with default settings.

    Attributes:
        noise_confidence: The confidence that the engine gives even to text that it cannot read.
    """

    noise_confidence = 0.5

    def __init__(self, orienter: Orienter | None = None) -> None:
        self._orienter = orienter

    @property
    def orienter(self) -> Orienter:
        """What corrects the pages. Reading alone loads none of our models."""
        return self._orienter or default_orienter()

    @abstractmethod
    def read(self, image: Page) -> list[TextLine]:
        """Read a page as it lies. An array is in the engine's own channel order."""

    def correct(self, image: ImageLike) -> Correction:
        """The page as the engine should get it."""
        return self.orienter.correct(readable(images.load(image)), min_skew_deg=MIN_OCR_SKEW_DEG)

    def recognize(self, image: ImageLike) -> Recognition:
        """Correct a page and read it.

        Raises:
            InputError: The image cannot be read.
        """
        correction = self.correct(image)
        return Recognition(self.read(correction.image), correction)


@overload
def readable(image: Image.Image) -> Image.Image: ...
@overload
def readable(image: np.ndarray) -> np.ndarray: ...
def readable(image: Page) -> Page:
    """The same page in 8-bit gray or colour, which every engine takes and which turns smoothly."""
    if isinstance(image, np.ndarray):
        return images.pixels(image)
    if image.mode in ("L", "RGB") and not image.has_transparency_data:
        return image
    if image.mode == "1" or image.mode.startswith(("I", "F")) or image.has_transparency_data:
        alpha = image.convert("LA") if image.has_transparency_data else image
        plain = Image.fromarray(images.pixels(np.asarray(alpha)))
    else:
        plain = image.convert("RGB")
    plain.info = {"dpi": image.info["dpi"]} if "dpi" in image.info else {}
    return plain


def bgr(image: Page) -> np.ndarray:
    """Three channels in OpenCV's order, which an array is taken to have already."""
    image = readable(image)
    if isinstance(image, Image.Image):
        return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
    return image if image.ndim == 3 else np.dstack([image] * 3)


def text_of(lines: list[TextLine]) -> str:
    """The lines' text, one line a line."""
    return "\n".join(line.text for line in lines)


def corners(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """A rectangle's four corners, clockwise from the top left."""
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def in_source(transform: Transform, points: ArrayLike) -> np.ndarray:
    """`Transform.to_source` for points in any shape that ends in 2."""
    xy = np.asarray(points, float)
    return transform.to_source(xy.reshape(-1, 2)).reshape(xy.shape)
