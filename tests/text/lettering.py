"""Crops with known text, in Pillow's own font."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

TURNS = (0, 90, 180, 270)


def crop(text, turn=0, size=28):
    """A gray crop of one line, turned clockwise."""
    font = ImageFont.load_default(size)
    left, top, right, bottom = font.getbbox(text)
    margin = size // 6
    image = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), 255)
    ImageDraw.Draw(image).text((margin - left, margin - top), text, 0, font)
    return turned(np.asarray(image), turn)


def column(letters):
    """Upright letters, one under another."""
    cells = [crop(letter) for letter in letters]
    spare = [34 - cell.shape[1] for cell in cells]
    pads = [((0, 0), (n // 2, n - n // 2)) for n in spare]
    return np.vstack([np.pad(c, p, constant_values=255) for c, p in zip(cells, pads, strict=True)])


def turned(pixels, turn):
    return np.ascontiguousarray(np.rot90(pixels, -turn // 90))


def both_ways(text):
    """A crop that is the same upside down, pixel for pixel."""
    half = crop(text)
    return np.hstack([half, turned(half, 180)])
