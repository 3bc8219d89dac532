"""Synthetic scene text: a few words on a plate or a wall, over a photo."""

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from ocr_orient.training.synthetic import blocks, fonts, text
from ocr_orient.training.synthetic.pages import Rendered
from ocr_orient.training.synthetic.scan import jpeg
from ocr_orient.training.synthetic.sheet import Pen, Sheet

SIZE = (320, 256)


def compose_sign(
    rng: Random, pictures: Sequence[np.ndarray], real_words: Sequence[np.ndarray] = ()
) -> Rendered:
    """Level text over a backdrop that lies at an angle of its own.

    Args:
        rng: The only source of chance.
        pictures: Gray photos without text.
        real_words: Level crops of real words, which some signs show in place of rendered ones.
    """
    scene: np.ndarray = compose_backdrop(rng, pictures).astype(np.float32)
    if real_words and rng.random() < 0.2:
        script, words = "Latn", _paste(rng, scene, rng.choice(real_words))
    else:
        chinese = "Hani" if "Hani" in fonts.families(False) else "Latn"
        script = rng.choices(["Latn", chinese, text.pick_script(rng)], [6, 2, 2])[0]
        sheet = _lettering(rng, script)
        _paint(rng, scene, sheet, compose_backdrop(rng, pictures))
        words = np.array(sheet.words)
    scene = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.3, 0.4 + words[:, 2].min() / 25))
    pixels = jpeg(scene.clip(0, 255).astype(np.uint8), rng.randint(30, 95))
    return Rendered(pixels, words, script, "sign")


def compose_backdrop(rng: Random, pictures: Sequence[np.ndarray]) -> np.ndarray:
    """Part of a photo, at any angle, often with plain shapes like the edges of buildings."""
    picture = rng.choice(pictures)
    height, width = picture.shape
    centre = (width * rng.uniform(0.3, 0.7), height * rng.uniform(0.3, 0.7))
    angle = rng.randrange(4) * 90 + rng.gauss(0, rng.choice([3, 25]))
    matrix: np.ndarray = cv2.getRotationMatrix2D(
        centre, angle, rng.uniform(0.9, 2.5) * SIZE[0] / width
    )
    matrix[:, 2] += np.array(SIZE) / 2 - centre
    scene = cv2.warpAffine(picture, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    for _ in range(rng.choice([0, 0, 2, 6])):
        middle = (rng.randrange(SIZE[0]), rng.randrange(SIZE[1]))
        shape = (middle, (rng.uniform(20, 400), rng.uniform(2, 60)), angle + 90 * rng.randrange(2))
        corners = cv2.boxPoints(shape).astype(np.int32)
        cv2.fillConvexPoly(scene, corners, rng.randrange(256), cv2.LINE_AA)
    return scene


def _lettering(rng: Random, script: str) -> Sheet:
    sheet = Sheet(np.zeros(SIZE[::-1], np.uint8))
    em = 13 * 2 ** rng.uniform(0, 2.4)
    lines = rng.choices([1, 2, 3, 5], [5, 3, 2, 1])[0]
    width = min(SIZE[0] - 10, em * rng.uniform(4, 12))
    x, y = rng.uniform(0, SIZE[0] - width), max(0, SIZE[1] * rng.uniform(0.2, 0.7) - lines * em / 2)
    arched = rng.random() < 0.25
    for line in range(lines):
        if line == 0 or rng.random() < 0.5:
            pen = Pen(rng, "Latn" if line and rng.random() < 0.6 else script, em, held_out=False)
            pen.capitals = rng.random() < 0.55
            pen.tracking = rng.uniform(0.05, 0.5) if rng.random() < 0.2 else 0
        if line == 0 and script in ("Hani", "Hira") and rng.random() < 0.06:
            blocks.vertical(sheet, pen, blocks.Box(SIZE[0] // 2, 20, pen.size, SIZE[1] - 40))
            break
        if y + pen.size < SIZE[1]:
            own = Sheet(np.zeros_like(sheet.ink))
            own.line(pen, x, y, width, 0.5, "number" if rng.random() < 0.07 else "word")
            if arched and line in (0, lines - 1):  # As on a badge: an arch, and a smile below it.
                _bend(own, rng.uniform(0.3, 2.4) * (-1 if line or rng.random() < 0.15 else 1))
                y += pen.size * rng.uniform(0.2, 1)
            sheet.stamp(own.ink, 0, 0)
            sheet.words += own.words
        y += pen.size * rng.uniform(1, 1.6) + arched * (line == lines - 2) * pen.size
        em = max(11, em * rng.uniform(0.5, 1.1))
    if rng.random() < 0.35:
        weight = 1 + int(sheet.words[0][2] / rng.uniform(14, 24))
        sheet.ink = cv2.dilate(sheet.ink, np.ones((weight, weight), np.uint8))
    return sheet


def _bend(line: Sheet, radians: float) -> None:
    """Lay one line along an arc, which is level at its middle. A positive one is an arch."""
    left, _, width, _ = cv2.boundingRect(line.ink)
    _, middle, em = line.words[0]
    radius, side = max(width / abs(radians), 1.5 * em), np.sign(radians)
    y, x = np.indices(line.ink.shape, np.float32)
    across, up = x - (left + width / 2), radius + side * (middle - y)
    x = left + width / 2 + radius * np.arctan2(across, up)
    y = middle + side * (radius - np.hypot(across, up))
    line.ink = cv2.remap(line.ink, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    line.words = [(left + width / 2, middle, em)]


def _paint(rng: Random, scene: np.ndarray, sheet: Sheet, texture: np.ndarray) -> None:
    def blend(mask: np.ndarray, colour: float | np.ndarray) -> None:
        scene[:] += (colour - scene) * (mask * np.float32(1 / 255))

    em = sheet.words[0][2]
    ground = cv2.mean(scene, sheet.ink)[0]
    if rng.random() < 0.7:
        ground, plate = rng.randrange(256), _plate(rng, sheet)
        blend(cv2.convertScaleAbs(plate, alpha=rng.uniform(0.75, 1)), ground)
        if rng.random() < 0.3:
            rim = cv2.dilate(plate, np.ones((rng.choice([3, 5, 9]),) * 2, np.uint8)) - plate
            blend(rim, rng.randrange(256))
    colour = ground + np.copysign(rng.uniform(45, 220), 128 - ground + rng.gauss(0, 25))
    depth = np.array([rng.gauss(0, em / 12), rng.gauss(0, em / 12)])
    if rng.random() < 0.3:  # A shadow, or the sides of solid letters.
        shade = rng.randrange(160)
        for share in (1, 2 / 3, 1 / 3)[: rng.choice([1, 3])]:
            blend(np.roll(sheet.ink, np.rint(share * depth).astype(int), (0, 1)), shade)
    if rng.random() < 0.18:
        blend(cv2.dilate(sheet.ink, np.ones((3 + 2 * int(em / 30),) * 2, np.uint8)), colour)
        colour = ground if rng.random() < 0.5 else 255 - colour
    if em > 20 and rng.random() < 0.12:  # Embossed or carved: mostly the lit edges show.
        relief = cv2.GaussianBlur(sheet.ink.astype(np.float32), (0, 0), em / 35)
        scene += np.tensordot(depth / np.hypot(*depth), np.gradient(relief), 1) * em / 30
        colour = ground + (colour - ground) * rng.uniform(0, 0.5)
    blend(sheet.ink, np.clip(colour, 0, 255) + (texture - np.float32(128)) * rng.uniform(0, 0.3))


def _plate(rng: Random, sheet: Sheet) -> np.ndarray:
    """The mask of a board or a disc behind the text."""
    left, top, width, height = cv2.boundingRect(sheet.ink)
    plate, margin = np.zeros_like(sheet.ink), sheet.words[0][2] * rng.choice([0.5, 1, 3])
    a, b, c, d = (round(rng.uniform(0.2, 1.5) * margin) for _ in range(4))
    if rng.random() < 0.2:
        axes = (1.2 * width + a, max(1.4 * height + b, rng.choice([0, 1.2 * width + a])))
        return cv2.ellipse(plate, ((left + width / 2, top + height / 2), axes, 0), 255, -1)
    return cv2.rectangle(plate, (left - a, top - b), (left + width + c, top + height + d), 255, -1)


def _paste(rng: Random, scene: np.ndarray, word: np.ndarray) -> np.ndarray:
    scale = min(rng.uniform(18, 80) / word.shape[0], (SIZE[0] - 20) / word.shape[1])
    word = cv2.resize(word, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = word.shape
    left, top = rng.randint(0, SIZE[0] - width), rng.randint(20, SIZE[1] - height - 20)
    layer, cover = np.full_like(scene, np.median(word[[0, -1]])), np.zeros_like(scene)
    layer[top : top + height, left : left + width] = word
    margin = rng.randint(4, 40)
    cv2.rectangle(
        cover, (left - margin, top - margin, width + 2 * margin, height + 2 * margin), 1, -1
    )
    scene += (layer - scene) * cv2.blur(cover, (rng.choice([1, margin]),) * 2)
    return np.array([[left + width / 2, top + height / 2, height]])
