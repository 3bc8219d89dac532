"""From a photo to the transform that flattens it, or to the decision that it is flat."""

from dataclasses import replace

import cv2
import numpy as np

from ocr_orient import images
from ocr_orient.dewarp import maps, tracing
from ocr_orient.dewarp.mesh import MAX_SIDE_PX, Mesh
from ocr_orient.runtime import Folder, Model
from ocr_orient.transform import Transform

PHOTO_PX = 640
MIN_SIDE_PX = 128
MAX_ROLL_DEG = 12  # The networks level a page within this; a larger skew is taken out first.
TRACING_PX = 900  # The mean side of the view in which lines are traced.
PASSES = 2
MARGIN = 0.01
MIN_LOGIT = 0.0
MIN_BEND = 0.004


class Dewarper:
    """Finds the map that flattens a page. Thread-safe and picklable."""

    def __init__(self, models: Folder = None, threads: int = 1) -> None:
        self._finder = Model("dewarp-finder", models, threads)
        self._corrector = Model("dewarp-corrector", models, threads)

    def flatten(self, pixels: np.ndarray, turn: Transform, *, trace: bool = True) -> Transform:
        """`turn` joined with the map that flattens the page; `turn` itself if the page is flat.

        Args:
            pixels: The source, as `images.pixels` gives it.
            turn: What makes the page upright.
            trace: Refine the networks' map on the text lines.
        """
        if min(turn.source_size) < MIN_SIDE_PX or max(turn.source_size) > MAX_SIDE_PX / 2:
            return turn
        gray = _halved(images.gray(pixels), 2 * TRACING_PX)
        photo, frame = _upright(_halved(gray, 2 * PHOTO_PX), turn.angle)
        aspect = np.float32([frame.output_size[0] / frame.output_size[1]])
        found, stretch, bent, _ = self._finder(photo=photo, aspect=aspect)
        if bent[0] < MIN_LOGIT:
            return turn
        for _ in range(PASSES):
            (found,) = self._corrector(photo=photo, nodes=found)
        # From here on, the map holds fractions of the source's width and height.
        nodes = frame.to_source((found[0].transpose(1, 2, 0) + 1) / 2 * frame.output_size)
        nodes = nodes / frame.source_size
        span = np.linspace(-MARGIN, 1 + MARGIN, len(nodes))
        nodes = maps.regridded(nodes, span, span)
        size = _flat_size(nodes * images.size(pixels), float(np.exp(stretch[0])))
        if trace:
            nodes = _traced(gray, nodes, size)
        if maps.folds(nodes):
            return turn
        size = size * turn.source_size[0] / pixels.shape[1] / turn.output_pixel
        width, height = np.ceil(size).astype(int).tolist()
        return replace(turn, mesh=Mesh.spanning(nodes * turn.source_size, (width, height)))


def _halved(gray: np.ndarray, most_px: int) -> np.ndarray:
    """Halved, which is quick and loses no thin stroke, until its mean side is under `most_px`."""
    while gray.size > most_px**2:
        gray = cv2.resize(gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return gray


def _upright(gray: np.ndarray, angle: float) -> tuple[np.ndarray, Transform]:
    """The networks' input, and the turn that it was given."""
    quarter = round(angle / 90) * 90
    frame = Transform(quarter if abs(angle - quarter) < MAX_ROLL_DEG else angle, images.size(gray))
    surround = np.median(np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]]))
    view = frame.resample(gray, surround)
    view = cv2.resize(view, (PHOTO_PX, PHOTO_PX), interpolation=cv2.INTER_AREA)
    return view[None, None] / np.float32(255), frame


def _flat_size(nodes: np.ndarray, stretch: float) -> np.ndarray:
    """The page's width and height in its true proportions, so that hardly any of it shrinks."""
    across, down = (np.linalg.norm(step, axis=2) for step in maps.steps(nodes))
    across, down = across * across.shape[1], down * len(down)
    aspect = across.mean() / down.mean() * stretch
    height = max(np.percentile(across, 90) / aspect, np.percentile(down, 90))
    return np.array([height * aspect, height])


def _traced(gray: np.ndarray, nodes: np.ndarray, size: np.ndarray) -> np.ndarray:
    cell = (tracing.STRIP_PX, tracing.BAND_PX)
    cells = np.rint(size * TRACING_PX / np.sqrt(size.prod()) / cell).clip(8, 80)
    width, height = (cells * cell).astype(int).tolist()
    mesh = Mesh.spanning(nodes * images.size(gray), (width, height))
    view = mesh.resample(gray, cv2.INTER_LINEAR, [255])
    return tracing.levelled(nodes, tracing.drift(tracing.ink(view)))
