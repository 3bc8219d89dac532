"""`ocr-orient compare`."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ocr_orient.errors import InputError, MissingExtraError, OrientError, OutputError, UsageError
from ocr_orient_adapters import storage
from ocr_orient_adapters.cli import console, engines, options, running
from ocr_orient_adapters.documents import documents_in
from ocr_orient_adapters.engine import Adapter, Page
from ocr_orient_adapters.options import Options, cores

if TYPE_CHECKING:
    from ocr_orient_adapters.comparison.samples import Sample


def compare(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="PDFs, images and folders of them.")
    ],
    engine: engines.Engine = "tesseract",
    lang: engines.Lang = None,
    angles: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Turn upright pages by each of these: `0,90,183.5`."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="JSON in place of the tables.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also a plot: PNG, SVG or PDF.")
    ] = None,
    dpi: Annotated[float, typer.Option(min=30, max=1200, help="For rendering PDF pages.")] = 300,
    paddle_options: engines.PaddleOptions = None,
    deskew: options.Deskew = True,
    dewarp: options.Dewarp = False,
    pages: options.Pages = None,
    password: options.Password = None,
    models: options.Models = None,
    jobs: options.Jobs = None,
) -> None:
    """Measure OCR errors on your pages with no correction, with the usual ones, and with ours.

    The truth is a `.txt` beside each file, or a born-digital PDF's own text.
    """
    from ocr_orient_adapters.comparison import display
    from ocr_orient_adapters.comparison.methods import Bench
    from ocr_orient_adapters.comparison.scores import count_edits
    from ocr_orient_adapters.comparison.trials import Comparison

    added, paths = _angles(angles), _documents(files)
    if plot:
        display.check_plot(plot)
        if any(storage.same_file(plot, path) for path in paths):
            raise OutputError(f"{plot}: is one of the inputs")
    count_edits("", "")  # A missing package is named now, and not after the reading.
    settings = Options(
        deskew=deskew, dewarp=dewarp, models=models, pages=pages, password=password, dpi=dpi
    )
    adapter = engines.start(
        engine, lang, paddle_options, settings.orienter, use_doc_orientation_classify=True
    )
    comparison = Comparison(Bench(adapter, _rivals(adapter)), added)
    errors: list[OrientError] = []
    with running.file_work(), console.progress("files") as advance:
        threads = (jobs or cores()) if engine == "tesseract" else 1
        comparison.add(_samples(paths, settings, errors, advance), threads)
    if comparison.trials:
        result = {"engine": engine, "lang": lang} | comparison.to_json()
        print(json.dumps(result, indent=1) if as_json else _tables(result))
        if plot:
            display.plot(result, f"{engine}, pages: {comparison.truths.total()}", plot)
    running.finish(error.exit_code for error in errors)


def _angles(text: str | None) -> list[float]:
    if text is None:
        return []
    try:
        angles = [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        angles = []
    if not angles or not all(map(math.isfinite, angles)):
        raise UsageError(f"--angles takes degrees with commas between, as 0,90,7.5, not {text!r}")
    return list(dict.fromkeys(angles))


def _documents(files: list[Path]) -> list[Path]:
    found = [path for file in files for path in (documents_in(file) if file.is_dir() else [file])]
    # A shell's * brings the truths along.
    return list(dict.fromkeys(path for path in found if path.suffix.lower() != ".txt")) or found


def _rivals(adapter: Adapter) -> dict[str, Callable[[Page], int]]:
    from PIL import Image

    from ocr_orient_adapters.paddle import PaddleAdapter
    from ocr_orient_adapters.tesseract.program import osd_turn

    rivals: dict[str, Callable[[Page], int]] = {"osd": osd_turn}
    blank = Image.new("L", (64, 64), 255)
    adapter.read(blank)  # No method's time should include the engine's start.
    adapter.orienter.detect(blank)
    try:
        osd_turn(blank)
    except MissingExtraError as error:
        console.say(f"Tesseract OSD is left out: {error}")
        rivals.clear()
    if isinstance(adapter, PaddleAdapter) and adapter.has_own_model:
        rivals["own"] = adapter.own_turn
    return rivals


def _samples(
    paths: list[Path],
    settings: Options,
    errors: list[OrientError],
    advance: Callable[[int, int], None],
) -> Iterator["Sample"]:
    from ocr_orient_adapters.comparison.samples import samples

    for done, path in enumerate(paths):
        advance(done, len(paths))
        try:
            yield from samples(path, settings)
        except (InputError, MissingExtraError, UsageError) as error:
            console.say(f"error: {error}")
            errors.append(error)


def _tables(result: dict[str, Any]) -> str:
    from ocr_orient_adapters.comparison import display

    pages = [[*map(console.printable, row)] for row in display.page_rows(result)]
    parts = [display.aligned(pages), display.aligned([*display.total_rows(result)])]
    return "\n\n".join(parts + result["notes"])
