"""The images to train on: a manifest's rows, and the pages and signs rendered beside them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from ocr_orient.manifest import Row
from ocr_orient.training import command
from ocr_orient.training.synthetic import pages, scan, signs

SPOTS = 32
# About how many ems span the mean side of an image in each domain.
_EMS = {"tables_forms": 75, "receipts": 45, "screens_slides": 45, "scene_text": 13, "no_text": 30}
_TEXTLESS = 1 / 12  # Of the rendered pages and signs.
_SCORES = 1 / 16  # Sheet music's share of the rendered pages.
_FULL_SOURCE = 20  # A source with fewer images counts for less, or they would be memorised.


@dataclass(frozen=True)
class Example:
    """One image to cut views from.

    Attributes:
        angle: The text's angle, or NaN without text.
        spots: `SPOTS` x 3: the x, y and em size of places that probably have text.
        weight: Its chance within its domain, against the others there.
    """

    pixels: np.ndarray
    angle: float
    spots: np.ndarray
    domain: str
    weight: float = 1.0


def from_rows(rows: Sequence[Row], pixels: Sequence[np.ndarray]) -> list[Example]:
    """Real images, weighted so that a domain's sources count alike."""
    sizes = Counter((row.domain, row.source) for row in rows)
    examples = []
    for row, image in zip(rows, pixels, strict=True):
        size = sizes[row.domain, row.source]
        angle = np.nan if row.angle is None else row.angle
        spots = busy_spots(image, row.domain)
        examples.append(Example(image, angle, spots, row.domain, min(size, _FULL_SOURCE) / size))
    return examples


def busy_spots(image: np.ndarray, domain: str) -> np.ndarray:
    """Places drawn by their density of edges in both directions, which text has."""
    height, width = image.shape
    em = (height * width) ** 0.5 / _EMS.get(domain, 62)
    size = (max(8, round(width * 12 / em)), max(8, round(height * 12 / em)))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    cells = (size[0] // 8, size[1] // 8)
    across, down = (
        cv2.resize(
            np.abs(np.diff(small, axis=axis)).clip(0, 40), cells, interpolation=cv2.INTER_AREA
        )
        for axis in (0, 1)
    )
    chance = np.minimum(across, down).astype(float) ** 2 + 1e-6
    if domain == "scene_text":  # Photos of signs are aimed at them.
        chance *= np.outer(np.hanning(cells[1] + 2)[1:-1], np.hanning(cells[0] + 2)[1:-1])
    drawn = np.random.default_rng(0).choice(chance.size, SPOTS, p=chance.ravel() / chance.sum())
    y, x = np.unravel_index(drawn, chance.shape)
    places = [(x + 0.5) * width / cells[0], (y + 0.5) * height / cells[1], np.full(SPOTS, em)]
    return np.stack(places, axis=1)


def rendered(
    count: int, pictures: list[np.ndarray], words: list[np.ndarray], seed: int, workers: int
) -> list[Example]:
    """`count` pages, with `_A_PAGE` smaller images for each."""
    kinds = [kind for _ in range(count) for kind in (_page, *_A_PAGE)]
    with command.workers(workers, _stock, (pictures, words)) as processes:
        seeds = (f"{seed}/{number}" for number in range(len(kinds)))
        return list(processes.map(_render, kinds, seeds, chunksize=70))


_pictures: list[np.ndarray] = []
_words: list[np.ndarray] = []


def _stock(pictures: list[np.ndarray], words: list[np.ndarray]) -> None:
    _pictures[:], _words[:] = pictures, words


def _render(kind: Callable[[Random], Example], seed: str) -> Example:
    return kind(Random(seed))


def _page(rng: Random) -> Example:
    if rng.random() < _SCORES:
        score = pages.compose_score(rng, worded=rng.random() < 0.5)
        return _printed(rng, score, "rendered_page") if len(score.words) else _blank(score.pixels)
    if rng.random() < _TEXTLESS:
        back = pages.render_page(rng) if rng.random() < 0.5 else None
        return _blank(scan.scanned(rng, pages.compose_textless(rng, _pictures), back))
    page = pages.compose_page(rng, False, _pictures, rng.randint(750, 1100))
    return _printed(rng, page, "rendered_page")


def _blank(pixels: np.ndarray) -> Example:
    return Example(pixels, np.nan, busy_spots(pixels, "no_text"), "rendered_blank")


def _specimen(rng: Random) -> Example:
    return _printed(rng, pages.compose_specimen(rng), "rendered_specimen")


def _printed(rng: Random, page: pages.Rendered, domain: str) -> Example:
    pixels = scan.scanned(rng, page.pixels) if rng.random() < 0.55 else page.pixels
    return Example(pixels, 0.0, np.array(rng.choices(page.words, k=SPOTS)), domain)


def _sign(rng: Random) -> Example:
    if rng.random() < _TEXTLESS:
        pixels = signs.compose_backdrop(rng, _pictures)
        return Example(pixels, np.nan, busy_spots(pixels, "no_text"), "rendered_backdrop")
    # In a photo the text is seldom parallel to the frame, which would give its angle away.
    sign, angle = signs.compose_sign(rng, _pictures, _words), rng.gauss(0, rng.choice([3, 15]))
    spots = np.array(rng.choices(sign.words, k=SPOTS))
    matrix = cv2.getRotationMatrix2D(tuple(spots[0, :2]), -angle, 1)
    if rng.random() < 0.3:  # Seen from the side, letters narrow and lean against their line.
        aslant = np.array([[rng.uniform(0.55, 1), rng.gauss(0, 0.28)], [0, 1]])
        matrix[:, :2] = matrix[:, :2] @ aslant
        matrix[:, 2] = spots[0, :2] - matrix[:, :2] @ spots[0, :2]
    spots[:, :2] = spots[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    pixels = cv2.warpAffine(sign.pixels, matrix, signs.SIZE, borderMode=cv2.BORDER_REPLICATE)
    return Example(pixels, angle, spots, "rendered_sign")


_A_PAGE = (_sign,) * 12 + (_specimen,) * 12
