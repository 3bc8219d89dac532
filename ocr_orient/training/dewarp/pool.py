"""The flat pages and the pictures that synthetic photos are made from, kept on the device."""

from dataclasses import dataclass
from functools import partial
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from ocr_orient.errors import InputError
from ocr_orient.manifest import PAGE_DOMAINS, Row
from ocr_orient.training import command
from ocr_orient.training.dewarp.network import PHOTO_PX
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.synthetic.pages import render_page

PICTURE_PX = 384
VARIANTS = 4  # Of each sheet, besides the page itself.


@dataclass(frozen=True)
class Texture:
    """A flat page, squeezed into a square. It is `clean` if it shows nothing but the page."""

    pixels: np.ndarray
    aspect: float
    clean: bool


@dataclass(frozen=True)
class Pool:
    """N x 1 x H x W bytes. The first `clean` pages are those that can be bent."""

    pages: Tensor
    aspects: Tensor
    clean: int
    pictures: Tensor

    @classmethod
    def of(cls, textures: list[Texture], pictures: list[np.ndarray]) -> "Pool":
        """Move what `prepare` made to the training device."""
        ordered = sorted(textures, key=lambda texture: not texture.clean)
        return cls(
            torch.from_numpy(np.stack([texture.pixels for texture in ordered]))[:, None].to(DEVICE),
            torch.tensor([texture.aspect for texture in ordered], device=DEVICE),
            sum(texture.clean for texture in ordered),
            torch.from_numpy(np.stack(pictures))[:, None].to(DEVICE),
        )


def prepare(
    rows: list[Row], synthetic: int, seed: int, workers: int
) -> tuple[list[Texture], list[np.ndarray]]:
    """Textures from the rows' flat pages and from `synthetic` new ones, and the rows' pictures."""
    textless = [row for row in rows if row.angle is None]
    if not textless:
        raise InputError("`train` and `val` each need pictures without text, as backgrounds")
    pictures = [_square(row.gray(), PICTURE_PX) for row in textless]
    pages: list[Row | None] = [row for row in rows if row.domain in PAGE_DOMAINS]
    pages += [None] * synthetic
    seeds = [(seed, number) for number in range(len(pages))]
    with command.workers(workers) as processes:
        make = partial(_textures, pictures)
        made = list(processes.map(make, pages, seeds, chunksize=1 + len(pages) // 64))
    return [texture for textures in made for texture in textures], pictures


def _textures(pictures: list[np.ndarray], row: Row | None, seed: tuple[int, int]) -> list[Texture]:
    rng = np.random.default_rng(seed)
    if row is None:
        page = render_page(Random(str(seed)), pictures=pictures)
    else:
        page = np.rot90(row.gray(), round((row.angle or 0) / 90))
    small = _square(page, 128)
    paper = np.percentile(small, 80)
    exact = row is None or row.level == "exact"
    if row is not None and not exact and row.domain == "receipts" and paper < 235:
        return []  # A photo, of unknown shape.
    rim = np.concatenate([small[:3], small[-3:], small.T[:3], small.T[-3:]])
    if not exact and (rim < 0.8 * paper).mean() > 0.03:
        return [_texture(page, clean=False)] * 3
    if paper > 150:
        page = cv2.convertScaleAbs(page, alpha=255 / paper)
    # Most photos are of upright sheets, not of slides or dark screens.
    on_paper = paper > 150 and 0.55 < page.shape[1] / page.shape[0] < 1
    variants = [_varied(page, pictures, rng) for _ in range(VARIANTS if on_paper else 0)]
    return [_texture(variant, clean=True) for variant in [page, *variants]]


def _varied(page: np.ndarray, pictures: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A part of the page, with the blanks, bands and pictures of invoices and magazines."""
    page = page[_box(page, rng, 0.6 if rng.random() < 0.35 else 1, 1)].copy()
    if rng.random() < 0.3:
        page = cv2.threshold(page, rng.uniform(130, 220), 255, cv2.THRESH_BINARY)[1]
    for _ in range(rng.poisson(0.45)):
        page[_box(page, rng, 0.25, 0.9)] = np.median(page[::8, ::8])
    for _ in range(rng.poisson(0.3)):
        band = page[_box(page, rng, 0.02, 0.1)[0], _box(page, rng, 0.3, 1)[1]]
        band[:] = 255 - band * rng.uniform(0.4, 1) if rng.random() < 0.3 else band * rng.random()
    for _ in range(rng.poisson(0.3)):
        panel = page[_box(page, rng, 0.2, 0.9)]
        picture = cv2.resize(pictures[rng.integers(len(pictures))], panel.shape[::-1])
        panel[:] = picture if rng.random() < 0.7 else panel / 255 * picture
    if rng.random() < 0.6:
        rim = [(round(side * rng.uniform(0.02, 0.1)),) * 2 for side in page.shape]
        page = np.pad(page, rim, constant_values=np.median(page[::8, ::8]))
    return np.rot90(page, int(rng.integers(1, 4))) if rng.random() < 0.1 else page


def _box(page: np.ndarray, rng: np.random.Generator, low: float, high: float) -> tuple[slice, ...]:
    sizes = np.ceil(page.shape * rng.uniform(low, high, 2)).astype(int)
    starts = rng.integers(page.shape - sizes + 1)
    return tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))


def _texture(page: np.ndarray, *, clean: bool) -> Texture:
    aspect = float(np.clip(page.shape[1] / page.shape[0], 0.25, 2.5))
    return Texture(_square(page, PHOTO_PX), aspect, clean)


def _square(image: np.ndarray, size: int) -> np.ndarray:
    return cv2.resize(np.ascontiguousarray(image), (size, size), interpolation=cv2.INTER_AREA)
