"""What an OCR engine knows of a page's angle: the turn at which it reads, and its lines' slope."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ocr_orient import angles
from ocr_orient.errors import MissingExtraError
from ocr_orient.fusion import Signal
from ocr_orient_adapters.engine import Adapter, TextLine
from ocr_orient_adapters.labelling.marks import Letters, excerpt
from ocr_orient_adapters.tesseract.program import own_osd

SMALL_PX, LARGE_PX = 640, 1280
# A turn is settled when this many letters read well, and this many times more than at any other.
MIN_LEGIBLE, MIN_LEAD = 15, 4
MIN_OSD_CONFIDENCE = 7


@dataclass(frozen=True)
class Upright:
    """Which way up a levelled page reads.

    Attributes:
        turn: The quarter turn to add to the lines' direction. The best guess if not settled.
        evidence: What settled it, or nothing.
        lines: Those that read well at that turn.
    """

    turn: int
    evidence: str
    lines: list[TextLine]


def find_upright(adapter: Adapter, gray: np.ndarray, letters: Letters, level: float) -> Upright:
    """Read excerpts of the page at `level` plus each quarter turn, until one clearly wins."""
    for side_px in (SMALL_PX, LARGE_PX):
        square = excerpt(gray, letters, level, side_px)
        if side_px == LARGE_PX and (turn := _by_letter_shapes(square)) is not None:
            return Upright(turn, "osd", [])
        for found in _by_reading(adapter, square):
            if found.evidence:
                return found
    return found


def line_geometry(lines: list[TextLine], base: float) -> Signal | None:
    """The slope of long lines, weighted by their length, added to the angle they were read at."""
    along, tall = _sides(lines)
    lengths = np.hypot(*along.T)
    long = lengths > 5 * tall
    if not long.any():
        return None
    slopes, weights = np.degrees(np.arctan2(along[long, 1], along[long, 0])), lengths[long]
    mean = np.average(slopes, weights=weights)
    # One box is good to about a degree, and their scatter shows how much worse they are.
    variance = 1 + np.average((slopes - mean) ** 2, weights=weights)
    sigma = max(0.5, float(np.sqrt(variance / len(slopes))))
    return Signal("lines", angles.wrap(base + float(mean)), sigma)


def _by_reading(adapter: Adapter, square: np.ndarray) -> Iterator[Upright]:
    """The best turn along the lines; then, since a table's columns can pass for lines, of all."""
    read: dict[int, list[TextLine]] = {}
    for pair in (0, 180), (90, 270):
        for turn in pair:
            lines = adapter.read(np.ascontiguousarray(np.rot90(square, turn // 90)))
            along, tall = _sides(lines)
            # Engines also read text that runs down the page, which says nothing for this turn.
            level = along[:, 0] > tall
            read[turn] = [line for line, keep in zip(lines, level, strict=True) if keep]
        scores = {t: sum(_legible(adapter, line) for line in lines) for t, lines in read.items()}
        best, second, *_ = sorted(scores, key=lambda turn: -scores[turn])
        settled = scores[best] >= max(MIN_LEGIBLE, MIN_LEAD * scores[second])
        legible = [line for line in read[best] if _legible(adapter, line)]
        yield Upright(best, "reading" if settled else "", legible)


def _by_letter_shapes(square: np.ndarray) -> int | None:
    """Tesseract's own detection knows many scripts that the chosen language does not."""
    try:
        turn, confidence = own_osd(square)
    except MissingExtraError:
        return None
    return turn if confidence >= MIN_OSD_CONFIDENCE else None


def _legible(adapter: Adapter, line: TextLine) -> float:
    """The line's letters and digits, counted by how far its confidence is above that of noise."""
    count, noise = sum(map(str.isalnum, line.text)), adapter.noise_confidence
    return count * max(0, line.confidence - noise) / (1 - noise) if count > 2 else 0


def _sides(lines: list[TextLine]) -> tuple[np.ndarray, np.ndarray]:
    """Each box's vector along its top and bottom, and its height."""
    first, second, third, fourth = np.reshape([line.box for line in lines], (-1, 4, 2)).swapaxes(
        0, 1
    )
    return (second - first + third - fourth) / 2, np.hypot(*(fourth - first).T)
