"""Find the angle of a page's text anywhere on the circle, and correct it."""

from ocr_orient.detection import Detection, Status
from ocr_orient.errors import InputError, ModelError, OrientError
from ocr_orient.orienter import Correction, Orienter, correct, detect
from ocr_orient.transform import Transform

__all__ = [
    "Correction",
    "Detection",
    "InputError",
    "ModelError",
    "OrientError",
    "Orienter",
    "Status",
    "Transform",
    "correct",
    "detect",
]
