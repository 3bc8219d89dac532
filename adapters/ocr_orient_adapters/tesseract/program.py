"""Running Tesseract through pytesseract, without the losses of its way of passing images."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from ocr_orient.errors import MissingExtraError
from ocr_orient_adapters.engine import Page, readable
from ocr_orient_adapters.extras import require


def call(function: str, image: Any, *arguments: Any, **options: Any) -> Any:
    """Call a pytesseract function by name.

    Raises:
        MissingExtraError: pytesseract, Tesseract or a language's data is not installed.
    """
    pytesseract = require("pytesseract")
    try:
        return getattr(pytesseract, function)(image, *arguments, **options)
    except pytesseract.TesseractNotFoundError as error:
        raise MissingExtraError(
            "this needs the tesseract program; run: apt install tesseract-ocr tesseract-ocr-osd "
            "(on macOS: brew install tesseract)"
        ) from error
    except pytesseract.TesseractError as error:
        if missing := re.search(r"Failed loading language '([^']+)'", error.message):
            raise MissingExtraError(
                f"Tesseract has no language named {missing[1]}; run: apt install "
                f"tesseract-ocr-{missing[1].replace('_', '-')}"
            ) from error
        raise


@contextmanager
def as_file(pages: Iterable[Page]) -> Iterator[str]:
    """One path that shows Tesseract all the pages.

    pytesseract would drop an image's dpi and encode an opened JPEG a second time.
    """
    with TemporaryDirectory(prefix="ocr-orient-") as folder:
        paths = []
        for index, page in enumerate(readable(page) for page in pages):
            paths.append(Path(folder, f"{index}.tif"))
            image = page if isinstance(page, Image.Image) else Image.fromarray(page)
            image.save(paths[-1], dpi=image.info.get("dpi"), compression="raw")
        listing = Path(folder, "pages.txt")
        listing.write_text("".join(f"{path}\n" for path in paths), encoding="utf-8")
        yield str(listing)


def osd_turn(image: Page) -> int:
    """The clockwise quarter turn by Tesseract's own detection; 0 if it finds none."""
    return own_osd(image)[0]


def own_osd(image: Page) -> tuple[int, float]:
    """The turn and the confidence of Tesseract's own detection, run at its best."""
    with as_file([image]) as path:
        # The second setting rescues sparse pages, but would weaken the answer on full ones.
        for config in ("", "-c min_characters_to_try=5"):
            try:
                found = call("image_to_osd", path, config=config, output_type="dict")
                return found["orientation"], found["orientation_conf"]
            except require("pytesseract").TesseractError as error:
                if "Too few characters" not in error.message:
                    break
    return 0, 0.0
