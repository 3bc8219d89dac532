"""PDFs, corrected without re-encoding: /Rotate for quarter turns, and a matrix for skew."""

import os
from pathlib import Path
from typing import Any

from ocr_orient_adapters.fixing import fix_file
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import FileReport

__all__ = ["fix_pdf"]


def fix_pdf(
    source: str | os.PathLike[str], target: str | os.PathLike[str], **options: Any
) -> FileReport:
    """Write `source` to `target` with its pages upright, and report on each page.

    The keywords are the fields of `Options`, such as `password`, `pages`, `deskew` and `jobs`.
    A signed file is copied unchanged; if it needed changes, the report's `message` says so.

    Raises:
        InputError: The source is missing or damaged, or its password is wrong.
        OutputError: The target cannot be written.
    """
    return fix_file(Path(source), Path(target), Options(**options))
