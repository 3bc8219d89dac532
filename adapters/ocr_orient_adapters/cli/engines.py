"""What `compare` and `label` share: choosing and starting an OCR engine."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from ocr_orient import Orienter
from ocr_orient.errors import InputError, UsageError
from ocr_orient_adapters.engine import Adapter

Engine = Annotated[Literal["tesseract", "paddle"], typer.Option(help="The OCR engine.")]
Lang = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The language, as the engine names it: `deu+fra`, or `de`."),
]
PaddleOptions = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A JSON object of keywords for `PaddleOCR(...)`."),
]


def start(
    engine: str,
    lang: str | None,
    paddle_options: Path | None,
    orienter: Orienter | None = None,
    tesseract_config: str = "",
    **paddle_defaults: Any,
) -> Adapter:
    """The adapter that the options ask for."""
    if engine == "tesseract":
        from ocr_orient_adapters.tesseract import TesseractAdapter

        if paddle_options:
            raise UsageError("--paddle-options needs --engine paddle")
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # Its threads only slow each other down.
        if lang and "+" in lang:  # Tesseract would pass over a missing one, if it has any other.
            for each in lang.split("+"):
                TesseractAdapter(lang=each).read(np.zeros((8, 8), np.uint8))
        return TesseractAdapter(orienter, lang=lang, config=tesseract_config)
    from ocr_orient_adapters.paddle import PaddleAdapter

    chosen = _keywords(paddle_options) if paddle_options else {}
    return PaddleAdapter(None, orienter, **{"lang": lang} | paddle_defaults | chosen)


def _keywords(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: not a JSON object ({error})") from error
