"""The `ocr-orient` command. Each subcommand is one file, which imports its engines when it runs."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ocr_orient.errors import OrientError
from ocr_orient_adapters.cli import console
from ocr_orient_adapters.cli.compare import compare
from ocr_orient_adapters.cli.detect import detect
from ocr_orient_adapters.cli.evaluate import evaluate
from ocr_orient_adapters.cli.fix import FixCommand, fix
from ocr_orient_adapters.cli.label import label
from ocr_orient_adapters.cli.read import read
from ocr_orient_adapters.cli.train import train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
# One line a command, in the order that --help shows.
app.command(cls=FixCommand)(fix)
app.command()(detect)
app.command()(compare)
app.command()(evaluate)
app.command()(label)
app.command()(train)
app.command()(read)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ocr-orient {version('ocr-orient')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn and deskew scanned pages, with nothing lost.

    Start with `ocr-orient fix scan.pdf upright.pdf`.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. A known error becomes one line on stderr and its exit code."""
    if arguments is None:
        # The process is ours. Searching its imports for garbage would take a fifth of a short run.
        gc.freeze()
        atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="ocr-orient")
    except OrientError as error:
        console.say(f"error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        console.say(f"error: {error}")
        sys.exit(OrientError.exit_code)
