"""From a photo to the transform that flattens it, or to the decision that it is flat."""

from dataclasses import replace

import cv2
import numpy as np

from ocr_orient import images
from ocr_orient.dewarp import edges, maps, tracing
from ocr_orient.dewarp.mesh import Mesh
from ocr_orient.page import skew
from ocr_orient.runtime import Folder, Model
from ocr_orient.transform import Transform

MIN_SIDE_PX, MAX_SIDE_PX = 128, 20_000  # OpenCV resamples nothing over 32,767.
MAX_ROLL_DEG = 12  # The networks level a page within this; a larger skew is taken out first.
# The gate: the finder's logit that the page is not flat, and the map's `bend`. The surer the
# one, the less it takes of the other.
LIKELY, CLEAR_BEND = 3.0, 0.009
CERTAIN, SLIGHT_BEND = 6.0, 0.004
STRAIGHT_DEG = 0.015  # Short of certainty, lines of text that agree this well overrule the finder.
MARGIN = 0.005  # Around the page, as a share of its sides.
TRACING_PX = 800  # The mean side of the view in which lines are traced.
READING_PX = 1600  # Resampling blurs small print, so a smaller page is enlarged towards this.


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
        if min(turn.source_size) < MIN_SIDE_PX or max(turn.source_size) > MAX_SIDE_PX:
            return turn
        gray = _halved(images.gray(pixels), 2 * TRACING_PX)
        if (found := self._find(gray, turn.angle)) is None:
            return turn
        nodes, stretch = found
        size = _flat_size(nodes * images.size(pixels), stretch)
        nodes, growth = _refined(gray, nodes, size, trace)
        if maps.folds(nodes):
            return turn
        size = size * growth * turn.source_size[0] / pixels.shape[1] / turn.output_pixel
        width, height = np.ceil(size).astype(int).tolist()
        return replace(turn, mesh=Mesh.spanning(nodes * turn.source_size, (width, height)))

    def _find(self, gray: np.ndarray, angle: float) -> tuple[np.ndarray, float] | None:
        """A bent page's map in shares of the image's sides, and how much wider it is than seems."""
        photo, frame = _upright(gray, angle, self._finder.settings["photo_px"])
        aspect = np.array([frame.output_size[0] / frame.output_size[1]], np.float32)
        rough, (log_stretch,), (bent,), _ = self._finder(photo=photo, aspect=aspect)
        if bent < LIKELY or (bent < CERTAIN and _is_straight(gray, angle)):
            return None
        view = flattened(photo, rough, **self._corrector.settings)
        ((planes,),) = self._corrector(view=view, nodes=rough)
        nodes = frame.to_source((np.dstack(planes) + 1) / 2 * frame.output_size)
        if maps.bend(nodes) < (SLIGHT_BEND if bent >= CERTAIN else CLEAR_BEND):
            return None
        return maps.widened(nodes / frame.source_size, MARGIN, MARGIN), float(np.exp(log_stretch))


def flattened(photo: np.ndarray, planes: np.ndarray, rim: int, cell_px: int) -> np.ndarray:
    """The corrector's input, from the finder's input and its map, exactly as in training."""
    (mean,), (spread,) = (value[0].tolist() for value in cv2.meanStdDev(photo[0, 0]))
    nodes = ((np.dstack(planes[0]) + 1) * photo.shape[-1] - 1) / 2
    wide = np.pad(nodes, ((rim, rim), (rim, rim), (0, 0)), "reflect", reflect_type="odd")
    dense = cv2.resize(wide, None, fx=cell_px, fy=cell_px)
    view = cv2.remap(photo[0, 0], dense, None, cv2.INTER_LINEAR, borderValue=[mean])
    return ((view - mean) / (spread + 0.02))[None, None]


def _is_straight(gray: np.ndarray, angle: float) -> bool:
    lines = skew.measure(gray, angle)
    return lines is not None and lines.spread < STRAIGHT_DEG


def _halved(gray: np.ndarray, most_px: int) -> np.ndarray:
    """Halved, which is quick and loses no thin stroke, until its mean side is under `most_px`."""
    while gray.size > most_px**2:
        gray = cv2.resize(gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return gray


def _upright(gray: np.ndarray, angle: float, side_px: int) -> tuple[np.ndarray, Transform]:
    """The networks' input, and the turn that it was given."""
    gray, quarter = _halved(gray, 2 * side_px), round(angle / 90) * 90
    frame = Transform(quarter if abs(angle - quarter) < MAX_ROLL_DEG else angle, images.size(gray))
    surround = np.median(np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]]))
    view = cv2.resize(frame.resample(gray, surround), (side_px,) * 2, interpolation=cv2.INTER_AREA)
    return view[None, None] / np.float32(255), frame


def _flat_size(nodes: np.ndarray, stretch: float) -> np.ndarray:
    """The page's width and height in its true proportions, so that hardly any of it shrinks."""
    across, down = (np.linalg.norm(step, axis=2) for step in maps.steps(nodes))
    across, down = across * across.shape[1], down * len(down)
    aspect = across.mean() / down.mean() * stretch
    size = np.array([aspect, 1]) * max(np.percentile(across, 90) / aspect, np.percentile(down, 90))
    return size * np.clip(READING_PX / np.sqrt(size.prod()), 1, 2)


def _refined(
    gray: np.ndarray, nodes: np.ndarray, size: np.ndarray, trace: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The map with level lines and no cut through print, and by how much its sides grew."""
    cell = np.array([tracing.STRIP_PX, tracing.BAND_PX])
    inner = np.rint(size * TRACING_PX / np.sqrt(size.prod()) / cell).clip(12, 80) * cell
    width, height = (inner + 2 * edges.RIM_PX).astype(int).tolist()
    wide = maps.widened(nodes, edges.RIM_PX / inner, edges.RIM_PX / inner)
    mesh = Mesh.spanning(wide * images.size(gray), (width, height))
    view = mesh.resample(gray, cv2.INTER_LINEAR, [255])
    paper = tracing.paper(view)
    marks = tracing.ink(view, paper)
    if trace:
        page = slice(edges.RIM_PX, -edges.RIM_PX)
        level = tracing.levelled(nodes, tracing.drift(marks[page, page]))
        nodes = nodes if maps.folds(level) else level
    top, right, bottom, left = edges.overhang_px(marks, paper)
    before, after = (left, top) / inner, (right, bottom) / inner
    return maps.widened(nodes, before, after), 1 + before + after
