"""The options that several commands share. Use one as a type: `jobs: options.Jobs = None`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Deskew = Annotated[
    bool,
    typer.Option(
        "--deskew/--no-deskew", help="Correct any angle, or quarter turns only, which is faster."
    ),
]
Dewarp = Annotated[
    bool,
    typer.Option("--dewarp", help="Also flatten curved and photographed pages, and crop to them."),
]
Pages = Annotated[
    str | None,
    typer.Option(metavar="RANGES", help="Only these pages, from 1: `1-3,7,10-`, `odd` or `even`."),
]
Password = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT",
        envvar="OCR_ORIENT_PASSWORD",
        help="Opens encrypted PDFs. On a terminal you are asked for it when it is needed.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes. The default is one a core."),
]
Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder from `train`, in place of the shipped weights."),
]
Rasterizer = Annotated[
    Literal["pdfium", "pymupdf", "pdf2image"],
    typer.Option(metavar="NAME", help="What renders PDFs: pdfium, pymupdf or pdf2image."),
]
