"""The ways to treat a page before OCR, each followed by the same engine."""

import time
from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from ocr_orient import Transform, images, moving
from ocr_orient.manifest import pixel_hash
from ocr_orient_adapters.engine import Adapter, Page, text_of

TITLES = {
    "none": "No correction",
    "osd": "Tesseract OSD",
    "own": "Engine's own model",
    "ours": "ocr-orient",
    "known": "Known angle undone",
}


@dataclass
class Bench:
    """Reads pages by each method. The same pixels are read, and timed, only once.

    Attributes:
        rivals: By method name, functions that give a page's clockwise quarter turn.
        memory: Answers and their seconds, by what was asked and of which pixels.
    """

    adapter: Adapter
    rivals: dict[str, Callable[[Page], int]]
    memory: MutableMapping[str, tuple[Any, float]] = field(default_factory=dict)
    clock: Callable[[], float] = time.perf_counter

    def readings(
        self, page: Image.Image, angle: float, methods: Iterable[str]
    ) -> dict[str, tuple[str, float]]:
        """Each method's text and seconds, for the page turned clockwise by `angle`."""
        view = turned(page, -angle)
        readings = {}
        for method in methods:
            corrected, correcting = self._corrected(method, view, angle)
            text, reading = self.read(corrected)
            readings[method] = text, correcting + reading
        return readings

    def read(self, page: Image.Image) -> tuple[str, float]:
        """The engine's text for the page as it lies, and the seconds that it took."""
        return self._once("read", lambda image: text_of(self.adapter.read(image)), page)

    def _corrected(self, method: str, view: Image.Image, angle: float) -> tuple[Image.Image, float]:
        if method == "ours":
            start = self.clock()
            return self.adapter.correct(view).image, self.clock() - start
        if method in self.rivals:
            turn, seconds = self._once(method, self.rivals[method], view)
            return turned(view, turn), seconds
        return {"none": lambda: view, "known": lambda: turned(view, angle)}[method](), 0.0

    def _once(self, name: str, ask: Callable[[Page], Any], page: Image.Image) -> tuple[Any, float]:
        key = f"{name} {pixel_hash(np.asarray(page))}"
        if key not in self.memory:
            start = self.clock()
            self.memory[key] = ask(page), self.clock() - start
        return self.memory[key]


def turned(page: Image.Image, ccw_deg: float) -> Image.Image:
    """The page turned counter-clockwise, on a canvas of its own colour that keeps the corners."""
    return moving.transformed(page, Transform(ccw_deg % 360, page.size, images.pixel_aspect(page)))
