"""Small gray views of a page. Each reads only the pixels that it needs from the original."""

import math

import cv2
import numpy as np

from ocr_orient.images import gray

# A view's scale is given by its "side": the geometric mean of the page's width and height in the
# view's pixels. That suits a long receipt as well as a sheet of A4.
SCOUT_SIDE = 176
CELL_PX = 16  # The networks' total stride; their inputs are multiples of it.
CROP_PX = 64
CROP_SIDES = (2300, 1500, 1000, 650, 400, 240, 140)
MOST_INK = 0.12  # Of the sparse view of a page that is nearly empty.
MIN_STEP = 0.55  # Source pixels per crop pixel. Enlarging further shows nothing new.


def side(pixels: np.ndarray) -> float:
    """The geometric mean of an image's width and height."""
    return math.sqrt(pixels.shape[0] * pixels.shape[1])


def sparse(pixels: np.ndarray) -> np.ndarray:
    """The scout's view: a grid of single pixels. Text too small to read still shows as specks."""
    size = _whole_cells(pixels, SCOUT_SIDE)
    return gray(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST_EXACT))


def overview(pixels: np.ndarray, view_side: float) -> np.ndarray:
    """The whole image, smoothly resized."""
    width, height = _whole_cells(pixels, view_side)
    dense = min(4 if view_side < 250 else 2, math.ceil(pixels.shape[1] / width))
    large = gray(cv2.resize(pixels, (dense * width, dense * height)))
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def crop(
    pixels: np.ndarray, x: float, y: float, step: float, angle: float, size: int = CROP_PX
) -> np.ndarray:
    """A square around (x, y), at `step` source pixels a pixel, where text at `angle` is level."""
    dense = size if step < 1.5 else 2 * size
    span, (height, width) = math.ceil(step * size), pixels.shape[:2]
    if angle or span > min(height, width):
        view = cut(pixels, (x, y), (step * size / dense,) * 2, angle, (dense, dense))
    else:  # Along the pixel grid it takes half the time.
        left = min(max(0, round(x - span / 2)), width - span)
        top = min(max(0, round(y - span / 2)), height - span)
        patch = pixels[top : top + span, left : left + span]
        view = gray(cv2.resize(gray(patch) if step < 4 else patch, (dense, dense)))
    return view if dense == size else cv2.resize(view, (size, size), interpolation=cv2.INTER_AREA)


def columns(
    pixels: np.ndarray, angle: float, count: int, rows: int
) -> tuple[np.ndarray, tuple[float, float]]:
    """Even cuts across lines of text that run at `angle`, each as a row of the result; and the
    steps between cuts and along them. A page is reduced to about `rows`, but not enlarged."""
    height, width = pixels.shape[:2]
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    trim = 1 - 0.6 * cos * sin  # The corners of a slanted view are empty.
    along, across = (width * cos + height * sin) * trim, (width * sin + height * cos) * trim
    # Along the pixel grid, a fifth more rows cost less than interpolating between them.
    if across < rows * (1 if angle % 90 else 1.2):
        rows = max(64, round(across))
    steps = along / count, across / rows
    # A half turn changes no tilt, so two cases cover the pixel grid's four.
    if angle % 180 == 90 and rows == width:
        return gray(pixels[((np.arange(count, 0, -1) - 0.5) * steps[0]).astype(int)]), steps
    if angle % 180 == 90:
        return cv2.flip(gray(cv2.resize(pixels, (rows, count))), 0), steps
    if angle % 180 == 0:
        how = cv2.INTER_NEAREST if rows == height else cv2.INTER_LINEAR
        return cv2.transpose(gray(cv2.resize(pixels, (count, rows), interpolation=how))), steps
    return cv2.transpose(cut(pixels, (width / 2, height / 2), steps, angle, (count, rows))), steps


def cut(
    pixels: np.ndarray,
    centre: tuple[float, float],
    steps: tuple[float, float],
    angle: float,
    size: tuple[int, int],
) -> np.ndarray:
    """Bilinear samples on a grid turned by `angle`, with its own step along and across it."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    a, b, c, d = cos * steps[0], -sin * steps[1], sin * steps[0], cos * steps[1]
    u, v = (size[0] - 1) / 2, (size[1] - 1) / 2
    matrix = [[a, b, centre[0] - 0.5 - a * u - b * v], [c, d, centre[1] - 0.5 - c * u - d * v]]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return gray(cv2.warpAffine(pixels, np.array(matrix), size, None, flags, cv2.BORDER_REPLICATE))


def inked(pixels: np.ndarray) -> np.ndarray | None:
    """The part of a nearly empty page that holds its largest patch of ink, if that is small."""
    if _ink(sparse(pixels)).mean() > MOST_INK:
        return None
    view = gray(cv2.resize(pixels, _whole_cells(pixels, min(500, side(pixels)))))
    ink = _ink(view)
    patches = cv2.dilate(ink, np.ones((21, 21), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(patches)
    if count < 2:
        return None
    patch = 1 + int(np.bincount(labels[ink > 0], minlength=count)[1:].argmax())
    x, y, width, height, _ = boxes[patch]
    if width * height > view.size / 6:
        return None
    margin_x, margin_y = max(0, height // 3 - width) // 2, max(0, width // 3 - height) // 2
    down, across = pixels.shape[0] / view.shape[0], pixels.shape[1] / view.shape[1]
    rows = slice(max(0, int((y - margin_y) * down)), math.ceil((y + height + margin_y) * down))
    columns = slice(
        max(0, int((x - margin_x) * across)), math.ceil((x + width + margin_x) * across)
    )
    return pixels[rows, columns]


def _ink(view: np.ndarray) -> np.ndarray:
    edges = cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return (edges > max(12, edges.max() // 3)).view(np.uint8)


def _whole_cells(pixels: np.ndarray, view_side: float) -> tuple[int, int]:
    cells = view_side / side(pixels) / CELL_PX
    # However thin the image, a view has at least two cells across and a bounded length.
    height, width = (min(max(2, round(n * cells)), 96) * CELL_PX for n in pixels.shape[:2])
    return width, height
