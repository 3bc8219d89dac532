"""`ocr-orient detect`."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from ocr_orient.errors import InputError, MissingExtraError, OrientError, UsageError
from ocr_orient_adapters.cli import console, options, running
from ocr_orient_adapters.documents import Page, open_document
from ocr_orient_adapters.options import Options, cores
from ocr_orient_adapters.reports import PageRecord

Findings: TypeAlias = list[dict[str, Any]]

_ROW = "{file:{width}}{page:6}{angle:8.2f}{turn:6}{skew:+z8.2f}{confidence:12.3f}  {status}"
_HEADER = "{file:{width}}  page   angle  turn    skew  confidence  status"


def detect(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="PDFs and images.", readable=False)
    ],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a page.")] = False,
    deskew: options.Deskew = True,
    pages: options.Pages = None,
    password: options.Password = None,
    models: options.Models = None,
    jobs: options.Jobs = None,
    rasterizer: options.Rasterizer = "pdfium",
) -> None:
    """Show by how many degrees each page's text is turned clockwise. Changes nothing."""
    settings = Options(
        deskew=deskew,
        models=models,
        pages=pages,
        password=password,
        rasterizer=rasterizer,
        jobs=jobs or cores(),
    )
    width = max(len(name) for name in ["file", *(console.printable(str(path)) for path in files)])
    header, exit_codes = not as_json, []
    with running.file_work():
        for path, result in zip(files, _in_order(files, settings), strict=True):
            if isinstance(result, OrientError):
                console.say(f"error: {result}")
                exit_codes.append(result.exit_code)
                continue
            if header:
                print(_HEADER.format(file="file", width=width))
                header = False
            for page in result:
                shown = page | {"angle": round(page["angle"], 2) % 360}
                row = _ROW.format(file=console.printable(str(path)), width=width, **shown)
                print(json.dumps({"file": str(path), **page}) if as_json else row, flush=True)
    running.finish(exit_codes)


def _in_order(files: Sequence[Path], settings: Options) -> Iterator[Findings | OrientError]:
    """Each file's findings. Many files share the processes; a few share out their pages."""
    if len(files) < 4 * settings.jobs:
        for path in files:
            yield _or_error(partial(running.with_password, partial(_detect, path, True), settings))
        return
    from ocr_orient_adapters.workers import CrashError, run_all

    ready, due = {}, 0
    work = partial(_quietly, replace(settings, jobs=1))
    for (index, path), result in run_all(work, enumerate(files), settings.jobs):
        ready[index] = CrashError(path) if isinstance(result, CrashError) else result
        while due in ready:
            yield ready.pop(due)
            due += 1


def _quietly(settings: Options, item: tuple[int, Path]) -> Findings | OrientError:
    return _or_error(partial(_detect, item[1], False, settings))


def _or_error(work: Callable[[], Findings]) -> Findings | OrientError:
    try:
        return work()
    except (InputError, MissingExtraError, UsageError) as error:
        return error


def _detect(path: Path, with_bar: bool, settings: Options) -> Findings:
    bar = console.progress("pages") if with_bar else nullcontext(lambda done, total: None)
    with open_document(path, settings) as document, bar as advance:
        numbers, found = document.chosen_pages(), []
        for page in document.map(_findings, numbers):
            found.append(page)
            advance(len(found), len(numbers))
    return sorted(found, key=lambda page: page["page"])


def _findings(page: Page) -> dict[str, Any]:
    return PageRecord(page.number, page.detect()[0]).findings()
