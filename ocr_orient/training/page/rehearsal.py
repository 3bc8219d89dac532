"""Small rendered images in many scripts, bundled so that fine-tuning needs no fonts.

`python -m ocr_orient.training.page.rehearsal` makes the file anew.
"""

from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from ocr_orient.page import views
from ocr_orient.training.page.examples import Example, busy_spots
from ocr_orient.training.synthetic import pages, signs

FILE = Path(__file__).with_suffix(".npz")
COUNTS = {"patch": 260, "thumbnail": 70, "sign": 90}
MIXES = {
    "resolver": {"patch": 0.9, "sign": 0.1},
    "expert": {"patch": 0.4, "sign": 0.45, "thumbnail": 0.15},
    "scout": {"thumbnail": 0.85, "sign": 0.15},
}
_PATCH_PX, _THUMBNAIL_SCALE = 176, 0.22


def load() -> list[Example]:
    """The images, with their kind as their domain. The shipped networks supply the answers."""
    with np.load(FILE) as stored:
        files = np.split(stored["webp"], stored["ends"][:-1])
    kinds = [kind for kind, count in COUNTS.items() for _ in range(count)]
    images = [np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)) for file in files]
    return [
        Example(image, 0.0, busy_spots(image, "scene_text"), kind)
        for kind, image in zip(kinds, images, strict=True)
    ]


def typical_views(network: str) -> Tensor:
    """B x 1 x H x W gray levels like those that a network is shown, the same at every call."""
    rng, examples = Random(0), load()
    chances = [MIXES[network].get(e.domain, 0) / COUNTS[e.domain] for e in examples]
    size, count = (views.CROP_PX, 600) if network == "resolver" else (160, 150)
    crops = []
    for example in rng.choices(examples, chances, k=count):
        x, y, _ = rng.choice(example.spots)
        crops.append(views.cut(example.pixels, (x, y), (1, 1), rng.gauss(0, 5), (size, size)))
    return torch.from_numpy(np.stack(crops))[:, None]


def write() -> None:
    """Render the images. Clouds of noise stand in for photos, so that all of it is our own."""
    noise = np.random.default_rng(0)
    clouds = [cv2.resize(noise.integers(0, 256, (n, n), np.uint8), (400, 400)) for n in (2, 5, 12)]
    files = []
    for kind, count in COUNTS.items():
        for number in range(count):
            image = _render(Random(f"rehearsal {kind} {number}"), kind, clouds)
            files.append(cv2.imencode(".webp", image, [cv2.IMWRITE_WEBP_QUALITY, 35])[1])
    np.savez(FILE, webp=np.concatenate(files), ends=np.cumsum([len(file) for file in files]))


def _render(rng: Random, kind: str, clouds: list[np.ndarray]) -> np.ndarray:
    if kind == "sign":
        return signs.compose_sign(rng, clouds).pixels
    page = pages.compose_page(rng, False, clouds)
    if kind == "thumbnail":
        scale = _THUMBNAIL_SCALE
        return cv2.resize(page.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    x, y, _ = rng.choice(page.words)
    return cv2.getRectSubPix(page.pixels, (_PATCH_PX, _PATCH_PX), (x, y))


if __name__ == "__main__":
    write()
