"""`ocr-orient fix`."""

import itertools
import os
import re
import stat
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ocr_orient import decoding
from ocr_orient.errors import OutputError, UsageError
from ocr_orient_adapters import storage
from ocr_orient_adapters.cli import console, options, running
from ocr_orient_adapters.documents import named_format
from ocr_orient_adapters.fixing import fix_file
from ocr_orient_adapters.options import Options, cores
from ocr_orient_adapters.reports import FileReport, corrections, summary, writing

_REVIEW, _OUTPUT = "Seeing and overriding", "Output"


class FixCommand(TyperCommand):
    """Lets `--ray` stand without an address, which typer's options cannot."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--ray" in args:
            after = args.index("--ray") + 1
            if not re.fullmatch(r"auto|local|\w+://.+|.+:\d+", "".join(args[after : after + 1])):
                args.insert(after, os.environ.get("RAY_ADDRESS", "local"))
        return super().parse_args(ctx, args)


def _option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def fix(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A PDF, an image or a folder.", readable=False)
    ],
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="OUT", help="Where to write it. For page images: `out.tif`, or `page-%03d.png`."
        ),
    ] = None,
    deskew: options.Deskew = True,
    dewarp: options.Dewarp = False,
    pages: options.Pages = None,
    password: options.Password = None,
    models: options.Models = None,
    jobs: options.Jobs = None,
    rasterizer: options.Rasterizer = "pdfium",
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Share a folder's files over a Ray cluster."),
    ] = None,
    report: Annotated[
        list[Path] | None,
        _option(
            _REVIEW, "Record each page's decision: .json, .csv, or .html to review.", metavar="FILE"
        ),
    ] = None,
    dry_run: Annotated[
        bool, _option(_REVIEW, "Write nothing but the report.", "--dry-run", "-n")
    ] = False,
    apply: Annotated[
        Path | None, _option(_REVIEW, "Carry out an edited report.", metavar="FILE")
    ] = None,
    angle: Annotated[
        float | None,
        _option(_REVIEW, "Turn the pages anticlockwise by this, unseen.", metavar="DEGREES"),
    ] = None,
    in_place: Annotated[
        bool, _option(_OUTPUT, "Replace IN. Re-encoded files are kept as NAME.orig.", "--in-place")
    ] = False,
    dpi: Annotated[
        int | None,
        _option(_OUTPUT, "For a PDF's pages as images; 300 unless given.", min=1, metavar="N"),
    ] = None,
    break_signatures: Annotated[
        bool, _option(_OUTPUT, "Correct signed PDFs, too.", "--break-signatures")
    ] = False,
) -> None:
    """Turn and deskew the pages of a PDF, an image or a whole folder.

    PDFs are not re-encoded, and keep their text. Blank, picture-only and unsure pages stay as
    they are.
    """
    reports = report or []
    with decoding.guarded(source):
        is_folder = stat.S_ISDIR(source.stat().st_mode)
    destination = _destination(source, target, in_place, dry_run)
    _refuse(
        {
            "--angle and --apply both say how to turn; give one": angle is not None and apply,
            "--apply carries out the report as it is, so --no-deskew has no effect": apply
            and not deskew,
            "--ray shares out the files of a folder, but IN is not one": ray and not is_folder,
            "--dpi is for a PDF written as images, such as out.tif": dpi
            and (
                named_format(source) not in ("PDF", "") or named_format(destination) in ("PDF", "")
            ),
        }
    )
    for path in reports:
        writing.check_name(path)
        if any(storage.same_file(path, other) for other in (source, destination, apply) if other):
            raise OutputError(f"{path}: the report would replace an input or the output")
        if path.resolve().is_relative_to(source.resolve()) and not writing.is_free(path):
            raise OutputError(f"{path}: the report would replace one of the inputs")
    settings = Options(
        deskew=deskew,
        dewarp=dewarp,
        models=models,
        pages=pages,
        angle=angle,
        password=password,
        rasterizer=rasterizer,
        dpi=dpi or Options.dpi,
        break_signatures=break_signatures,
        in_place=in_place,
        dry_run=dry_run,
        thumbnails=any(path.suffix.lower() == ".html" for path in reports),
        jobs=jobs or cores(),
    )
    edits = corrections.read_corrections(apply) if apply else None
    with running.file_work():
        if is_folder:
            results = _fix_folder(source, destination, settings, edits, ray)
        else:
            if edits is not None:
                settings = corrections.for_file(edits, source).applied_to(settings)
            results = [running.with_password(lambda s: _fix_one(source, destination, s), settings)]
    for path in reports:
        writing.write_report(path, results)
    for line in summary.summary(results, dry_run):
        console.say(line)
    running.finish(result.exit_code for result in results)


def _refuse(faults: dict[str, object]) -> None:
    for message, found in faults.items():
        if found:
            raise UsageError(message)


def _destination(source: Path, target: str | None, in_place: bool, dry_run: bool) -> Path:
    _refuse(
        {
            "name an output, or give --in-place or --dry-run": not (target or in_place or dry_run),
            "--in-place takes no output name": target and in_place,
        }
    )
    if not target:
        return source
    with storage.writing(Path(target)):
        into_folder = Path(target).is_dir() or target.endswith(("/", os.sep))
    return Path(target, source.name) if into_folder and not source.is_dir() else Path(target)


def _fix_one(source: Path, target: Path, settings: Options) -> FileReport:
    with console.progress("pages") as advance:
        result = fix_file(source, target, settings, advance)
    if not settings.dry_run:
        storage.remove_parts([target])
    _tell(result)
    return result


def _fix_folder(
    source: Path,
    target: Path,
    settings: Options,
    edits: dict[str, corrections.Corrections] | None,
    ray: str | None,
) -> list[FileReport]:
    from ocr_orient_adapters.batch import fix_folder

    done = itertools.count(1)
    with console.progress("files") as advance:

        def on_file(result: FileReport, total: int) -> None:
            _tell(result)
            advance(next(done), total)

        return fix_folder(source, target, settings, corrections=edits, ray=ray, on_file=on_file)


def _tell(result: FileReport) -> None:
    if result.message:
        console.say(f"error: {result.message}" if result.exit_code else result.message)
