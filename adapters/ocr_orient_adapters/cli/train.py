"""`ocr-orient train`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ocr_orient.errors import OutputError, UsageError
from ocr_orient.manifest import read_manifest
from ocr_orient_adapters.cli import console
from ocr_orient_adapters.extras import require


def train(
    manifest: Annotated[Path, typer.Argument(help="A CSV with `file` and `angle` columns.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, for `--models`.")
    ],
    minutes: Annotated[float, typer.Option(min=0.01, help="The most time to spend learning.")] = 10,
    seed: Annotated[int, typer.Option(help="For the split and the batches.")] = 0,
) -> None:
    """Fine-tune the shipped models on your own labelled pages or text lines."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise UsageError(f"{output}: already exists; name a new folder")
    rows = read_manifest(manifest)
    for module in ("torch", "onnx", "safetensors"):
        require(module)
    require("fontTools", "fonttools")
    from ocr_orient.training.tuning import finetune

    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".ocr-orient-", dir=output.parent) as beside:
            console.say(f"learning from {manifest} for up to {minutes:g} minutes")
            outcomes = list(finetune(rows, Path(beside, "models"), minutes, seed))
            Path(beside, "models").replace(output)
    except OSError as error:
        raise OutputError(f"{output}: {error.strerror}") from error
    for model, held_out, before, after in outcomes:
        print(f"{model}: {before:.1%} right before, {after:.1%} after ({held_out} images held out)")
        if after < before:
            print(f"{model}: WORSE than the shipped weights; check the labels, or add more")
    console.say(f"use the result with --models {output}")
