"""What paper, scanners and fax machines do to a page, without moving it."""

from random import Random

import cv2
import numpy as np


def scanned(rng: Random, page: np.ndarray, back: np.ndarray | None = None) -> np.ndarray:
    """A gray page with some of: show-through, blur, worn ink, shadow, fax noise, JPEG.

    Args:
        rng: The only source of chance.
        page: It is not changed.
        back: What is printed on the other side; by default, the page itself.
    """
    noise = np.random.default_rng(rng.getrandbits(32))
    height, width = page.shape

    def cloud(cells: int) -> np.ndarray:
        return cv2.resize(noise.random((cells, cells), np.float32), (width, height))

    x: np.ndarray = page.astype(np.float32)
    if rng.random() < (0.2 if back is None else 0.6):
        ghost = cv2.resize(page if back is None else back, (width, height))[:, ::-1]
        ghost = cv2.GaussianBlur(np.roll(ghost, rng.randint(0, 30), 0), (0, 0), rng.uniform(0.7, 2))
        x *= 1 - rng.uniform(0.04, 0.2) * (1 - ghost / np.float32(255))
    if rng.random() < 0.5:
        x = cv2.GaussianBlur(x, (0, 0), rng.uniform(0.4, 0.9))
    if rng.random() < 0.3:
        x += (
            (float(np.median(x[::9, ::9])) - x) * cloud(rng.choice([20, 300])) * rng.uniform(0, 0.7)
        )
    grain = noise.standard_normal((height, width), np.float32)
    if rng.random() < 0.25:
        x = _faxed(rng, x + grain * rng.uniform(0, 12))
    else:
        x = x * (1 - cloud(rng.randint(2, 5)) * rng.uniform(0, 0.45)) + grain * rng.uniform(0, 6)
    result = x.clip(0, 255).astype(np.uint8)
    for _ in range(rng.choice([0, 0, 5, 200])):
        speck = (rng.randrange(width), rng.randrange(height))
        cv2.circle(result, speck, rng.choices([0, 1, 2, 8], [40, 20, 3, 0.3])[0], 20, -1)
    if rng.random() < 0.15:
        result[:, : rng.randint(1, 1 + width // 50)] = rng.randint(0, 80)
    return jpeg(result, rng.randint(25, 85)) if rng.random() < 0.4 else result


def jpeg(pixels: np.ndarray, quality: int) -> np.ndarray:
    """The pixels after a round trip through JPEG."""
    _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))


def _faxed(rng: Random, x: np.ndarray) -> np.ndarray:
    low, paper, high = np.percentile(x[::3, ::3], [0.02, 50, 99.98])
    ink = low if paper > 127 else high
    contrast = np.copysign(max(abs(ink - paper), 120), 127 - paper)
    bits = (x > paper + contrast * rng.uniform(0.25, 0.45)).astype(np.float32) * 255
    for _ in range(rng.choice([0, 0, 4])):
        bits[:, rng.randrange(x.shape[1])] = rng.choice([0, 255])
    return bits
