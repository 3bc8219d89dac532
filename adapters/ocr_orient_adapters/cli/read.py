"""`ocr-orient read`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ocr_orient.errors import InputError
from ocr_orient.words import WordReader
from ocr_orient_adapters.cli import console, options, running


def read(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Images that each hold one word.", readable=False),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a file.")] = False,
    models: options.Models = None,
) -> None:
    """Read cropped words, whichever way they lie: Latin letters and digits, up to 25 of them."""
    reader = WordReader(models=models)
    width = max(len(name) for name in ["file", *(console.printable(str(path)) for path in files)])
    header, exit_codes = not as_json, []
    with running.file_work():
        for path in files:
            try:
                (word,) = reader.read([path])
            except InputError as error:
                console.say(f"error: {error}")
                exit_codes.append(error.exit_code)
                continue
            if header:
                print(f"{'file':{width}}  confidence  text")
                header = False
            if as_json:
                confidence = round(word.confidence, 4)
                print(json.dumps({"file": str(path), "text": word.text, "confidence": confidence}))
            else:
                print(f"{console.printable(str(path)):{width}}{word.confidence:12.3f}  {word.text}")
    running.finish(exit_codes)
