"""An OCRmyPDF plugin that takes the angles for `--rotate-pages` and `--deskew` from our models.

Load it with `--plugin ocr_orient_adapters.ocrmypdf`.
"""

import copy
from argparse import ArgumentParser
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ocr_orient import Detection, Orienter, Transform, angles, images, moving
from ocr_orient_adapters import ink, osd
from ocr_orient_adapters.extras import require

ocrmypdf = require("ocrmypdf")


@ocrmypdf.hookimpl
def add_options(parser: ArgumentParser) -> None:
    """Add `--orient-models`, which is `orient_models=` in `ocrmypdf.ocr`."""
    parser.add_argument_group("ocr-orient").add_argument(
        "--orient-models", metavar="DIR", help="A model folder from `ocr-orient train`."
    )


@ocrmypdf.hookimpl(wrapper=True)
def get_ocr_engine() -> Generator[None, Any, Any]:
    """Whichever engine was chosen, with our two angles in place of its own."""
    engine = copy.copy((yield))
    if engine is not None:
        engine.get_orientation, engine.get_deskew = _orientation, _deskew
    return engine


@ocrmypdf.hookimpl
def rasterize_pdf_page(
    input_file: Path,
    output_file: Path,
    raster_device: str,
    raster_dpi: Any,
    pageno: int,
    page_dpi: Any,
    rotation: int | None,
    filter_vector: bool,
    stop_on_soft_error: bool,
    options: Any,
    use_cropbox: bool,
) -> Path | None:
    """Render first and turn afterwards: OCRmyPDF's own turn replaces a page's /Rotate."""
    unturned = locals() | {"rotation": 0}
    pdfium = require("ocrmypdf.builtin_plugins.pypdfium")
    if not rotation or pdfium.rasterize_pdf_page(**unturned) is None:
        return None
    page = images.load(output_file)
    _replace(output_file, moving.transformed(page, Transform(rotation, page.size)))
    return output_file


def _orientation(input_file: Path, options: Any) -> Any:
    return ocrmypdf.OrientationConfidence(*osd.orientation(_detect(input_file, options)))


def _deskew(input_file: Path, options: Any) -> float:
    angle = angles.difference(_detect(input_file, options).correction_ccw_deg, 0)
    # Near 45° this second look may fall in the next quarter, and must not undo the first.
    skew = angle if abs(angle) < 47 else angles.skew(angle)
    if skew:
        _make_room(input_file, skew)
    return skew


def _make_room(path: Path, skew: float) -> None:
    """Widen the margins if the turn would cut off ink, since OCRmyPDF keeps the canvas.

    It fits the image to the paper afterwards, so the content ends up slightly smaller.
    """
    with Image.open(path) as page:
        inked = ink.outline(images.pixels(page)) * page.size
        if not len(inked):
            return
        turn = Transform(skew, page.size)
        outline = turn.to_output(inked)
        reach = np.abs(outline - np.divide(turn.output_size, 2)).max(axis=0) + 1
        growth = (2 * reach / page.size).max() - 1
        if growth <= 0:
            return
        across, down = (int(np.ceil(side * growth / 2)) for side in page.size)
        widened = ImageOps.expand(
            page.convert("RGB") if page.mode == "P" else page, (across, down), "white"
        )
        widened.info = page.info
    _replace(path, widened)


def _replace(path: Path, page: Image.Image) -> None:
    page.save(path, dpi=page.info["dpi"], compress_level=1)


def _detect(path: Path, options: Any) -> Detection:
    return _orienter(getattr(options, "orient_models", None)).detect(path)


@cache
def _orienter(models: str | None) -> Orienter:
    return Orienter(models=models)
