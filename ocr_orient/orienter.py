"""The front door: detect a page's angle, and correct it."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, overload

import numpy as np
from PIL import Image

from ocr_orient import angles, images, moving
from ocr_orient.detection import Detection
from ocr_orient.images import ImageLike, Loaded, PillowLike
from ocr_orient.page.cascade import Cascade
from ocr_orient.runtime import Folder
from ocr_orient.transform import Transform


@dataclass(frozen=True)
class Correction(Generic[Loaded]):
    """A corrected page.

    Attributes:
        image: An array for an array, otherwise a PIL image. If nothing changed, it is the input.
        detection: What was found.
        transform: Maps points between the input and `image`.
    """

    image: Loaded
    detection: Detection
    transform: Transform

    @property
    def changed(self) -> bool:
        """Whether any pixel moved."""
        return not self.transform.is_identity


class Orienter:
    """Loads the models once, for any number of pages. Thread-safe and picklable.

    Args:
        threads: CPU threads that the networks use for one page.
        deskew: Measure and correct any angle. `False` asks for quarter turns only, and is faster.
        dewarp: Let `correct` also flatten curved and photographed pages. Flat ones are only turned.
        models: A folder made by `ocr-orient train`, in place of the shipped weights.

    Raises:
        ModelError: The model folder is damaged.
    """

    def __init__(
        self, threads: int = 1, deskew: bool = True, dewarp: bool = False, models: Folder = None
    ) -> None:
        self.deskew = deskew
        self.dewarp = dewarp
        self._cascade = Cascade(models, threads)
        self._dewarper = None
        if dewarp:
            from ocr_orient.dewarp.dewarper import Dewarper  # Late: most users never need it.

            self._dewarper = Dewarper(models, threads)

    def detect(self, image: ImageLike) -> Detection:
        """Find the text's angle in a path, a PIL image or an array (gray, RGB or BGR).

        Raises:
            InputError: The image cannot be read.
        """
        return self._cascade.detect(images.view(image), deskew=self.deskew)

    @overload
    def correct(self, image: np.ndarray, *, min_skew_deg: float = 0) -> Correction[np.ndarray]: ...
    @overload
    def correct(self, image: PillowLike, *, min_skew_deg: float = 0) -> Correction[Image.Image]: ...
    def correct(self, image: ImageLike, *, min_skew_deg: float = 0) -> Correction:
        """Turn a page upright if its angle is sure, and otherwise leave it as it is.

        Quarter turns move pixels exactly. Other angles are resampled once, onto a canvas that
        keeps the corners and is filled with the page's own background. With `dewarp`, a page
        that is not flat is flattened and cropped to its edges in that same resampling, and its
        shadows are lifted.

        Args:
            image: As for `detect`.
            min_skew_deg: A flat page with less skew than this gets only its quarter turn.
        """
        page: Any = images.load(image)
        pixels = images.pixels(page)
        found = self._cascade.detect(pixels, deskew=self.deskew)
        angle = found.correction_ccw_deg
        if abs(angles.skew(angle)) < min_skew_deg:
            angle = float(angles.turn(angle))
        transform = Transform(angle, images.size(page), images.pixel_aspect(page))
        transform = self._flattened(pixels, transform)
        return Correction(moving.transformed(page, transform), found, transform)

    def plan(self, image: ImageLike, correction_ccw_deg: float) -> Transform:
        """The transform for a page whose angle is known; with `dewarp`, it also flattens it."""
        page = images.load(image)
        turn = Transform(correction_ccw_deg, images.size(page), images.pixel_aspect(page))
        return self._flattened(images.pixels(page), turn) if self.dewarp else turn

    def _flattened(self, pixels: np.ndarray, turn: Transform) -> Transform:
        # The dewarper would find a bent sheet in a street, too.
        if self._dewarper and self._cascade.is_print(pixels, turn.angle):
            return self._dewarper.flatten(pixels, turn)
        return turn


@cache
def default_orienter() -> Orienter:
    """The one `Orienter` with default settings that this process shares."""
    return Orienter()


def detect(image: ImageLike) -> Detection:
    """`Orienter.detect` with default settings."""
    return default_orienter().detect(image)


@overload
def correct(image: np.ndarray) -> Correction[np.ndarray]: ...
@overload
def correct(image: PillowLike) -> Correction[Image.Image]: ...
def correct(image: ImageLike) -> Correction:
    """`Orienter.correct` with default settings."""
    return default_orienter().correct(image)
