"""`ocr-orient label`."""

import random
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ocr_orient.errors import UsageError
from ocr_orient_adapters.cli import console, engines, options, running
from ocr_orient_adapters.options import Options, cores

if TYPE_CHECKING:
    from ocr_orient_adapters.labelling.folder import FolderRun
    from ocr_orient_adapters.labelling.vision import Vision


def label(
    folder: Annotated[Path, typer.Argument(help="PDFs and images, at any depth.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The manifest. An earlier one is resumed.")
    ] = Path("manifest.csv"),
    engine: engines.Engine = "tesseract",
    lang: engines.Lang = None,
    paddle_options: engines.PaddleOptions = None,
    apply: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Corrections saved from the review page.")
    ] = None,
    audit: Annotated[
        int, typer.Option(metavar="N", min=0, help="Label N pages again after known rotations.")
    ] = 0,
    group_by: Annotated[
        Literal["file", "folder"], typer.Option(help="What makes one document, for the splits.")
    ] = "file",
    vision_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Also ask this OpenAI-compatible endpoint, with the key in OPENAI_API_KEY. "
            "**Every page is sent there.**",
        ),
    ] = None,
    vision_model: Annotated[str | None, typer.Option(metavar="NAME", help="Its model.")] = None,
    vision_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.01, help="For one request.")
    ] = 60,
    password: options.Password = None,
    jobs: options.Jobs = None,
) -> None:
    """Find the angles of unlabelled pages without our models, as a manifest for `train`."""
    from ocr_orient_adapters.labelling.folder import PDF_DPI, FolderRun
    from ocr_orient_adapters.labelling.labeller import Labeller
    from ocr_orient_adapters.labelling.sheet import REVIEW, Sheet

    vision, sheet = _vision(vision_url, vision_model, vision_timeout), Sheet(output)
    if apply:
        console.say(f"Approved by review: {sheet.apply(apply)}")
    # Sparse mode finds the text of receipts and slides, too.
    adapter = engines.start(engine, lang, paddle_options, tesseract_config="--psm 11")
    method = " ".join(filter(None, (engine, lang, vision_model)))
    threads = (jobs or cores()) if engine == "tesseract" else 1
    settings = Options(password=password, dpi=PDF_DPI, jobs=threads)
    run = FolderRun(
        folder, sheet, Labeller(adapter, vision), method, settings, group_by == "folder"
    )
    with running.file_work(), console.progress("files") as advance:
        run.run(advance)
    again = shlex.join(["ocr-orient", "label", str(folder), "-o", str(output)])
    sheet.write_review(
        "Turn each page on the right upright, or press Best guess to confirm it. Then save, and "
        f"run: {again} --apply corrections.json"
    )
    _summarise(run)
    if sheet.with_status(REVIEW):
        console.say(f"To settle the doubtful pages, open {sheet.review_page}")
    if audit:
        _audit(run, audit)
    running.finish(error.exit_code for error in run.errors)


def _vision(url: str | None, model: str | None, timeout_s: float) -> "Vision | None":
    from ocr_orient_adapters.labelling.vision import Vision

    if not (url or model):
        return None
    if not (url and model):
        raise UsageError("--vision-url and --vision-model go together")
    if not url.lower().startswith(("http://", "https://")):
        raise UsageError("--vision-url starts with https:// or http://")
    vision = Vision(url, model, timeout_s)
    console.say("Pages leave this machine: a picture of each goes to the vision endpoint.")
    return vision


def _summarise(run: "FolderRun") -> None:
    from ocr_orient_adapters.labelling.sheet import APPROVED

    for error in run.errors:
        console.say(f"error: {error}")
    if run.unanswered:
        console.say(f"Pages without the vision model's answer (see the notes): {run.unanswered}")
    total, approved = len(run.sheet.rows), len(run.sheet.with_status(APPROVED))
    console.say(
        f"{run.sheet.path}: {approved} approved, {total - approved} to review "
        f"({run.labelled} labelled now, {sum(map(len, run.copies.values()))} left out as copies)"
    )


def _audit(run: "FolderRun", count: int) -> None:
    from ocr_orient_adapters.labelling.labeller import audit
    from ocr_orient_adapters.labelling.sheet import APPROVED

    rows = [row for row in run.sheet.with_status(APPROVED) if row["angle"] is not None]
    if not rows:
        console.say("No page is approved, so there is nothing to audit")
        return
    sample = random.Random(0).sample(rows, min(count, len(rows)))
    found = audit(run.labeller, ((run.sheet.gray(row), row["angle"]) for row in sample))
    print(
        "Audit of {pages} pages at added angles: mean error {mean:.2f}°, median {median:.2f}°, "
        "90th percentile {p90:.2f}°, {within_15:.1%} within 15°".format(**found)
    )
