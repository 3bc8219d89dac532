"""A report as a file: JSON, CSV, or a page on which a person reviews and corrects it."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocr_orient.errors import UsageError
from ocr_orient.tables import write_table
from ocr_orient_adapters import storage
from ocr_orient_adapters.reports.records import FORMAT, FileReport

_COLUMNS = (
    *("file", "page", "correction", "action", "status", "angle", "turn", "skew", "confidence"),
    *("reason", "outcome", "message", "checksum", "format"),
)
_MARKS = (b',\n "files": [', b"file,page,correction,action,", b"<title>ocr-orient review")


def write_report(path: Path, reports: Sequence[FileReport], advice: str = "") -> None:
    """Write the kind of report that the name asks for.

    The HTML needs the pages' thumbnails, and shows `advice` in place of how to use it with `fix`.
    """
    check_name(path)
    kinds = {".json": _json, ".csv": _csv, ".html": lambda reports: _html(reports, advice)}
    content = kinds[path.suffix.lower()](reports)
    with storage.atomic(path) as file:
        file.write(content)


def check_name(path: Path) -> None:
    """Refuse a name that asks for no kind of report."""
    if path.suffix.lower() not in (".json", ".csv", ".html"):
        raise UsageError(f"{path}: a report's name ends in .json, .csv or .html")


def is_free(path: Path) -> bool:
    """Whether nothing is there but, at most, an earlier report."""
    if not path.is_file():
        return True
    with storage.writing(path), path.open("rb") as file:
        start = file.read(500)
    return any(mark in start for mark in _MARKS)


def _document(reports: Sequence[FileReport]) -> dict[str, Any]:
    return {"format": FORMAT, "files": [report.to_json() for report in reports]}


def _json(reports: Sequence[FileReport]) -> bytes:
    text = json.dumps(_document(reports), indent=1, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")  # For names that are not valid text.


def _csv(reports: Sequence[FileReport]) -> bytes:
    files = _document(reports)["files"]
    rows = (file | page | {"format": FORMAT} for file in files for page in file["pages"] or [{}])
    return write_table(rows, _COLUMNS)


def _html(reports: Sequence[FileReport], advice: str) -> bytes:
    pictures = [[base64.b64encode(p.thumbnail or b"").decode() for p in r.pages] for r in reports]
    shown = {"report": _document(reports), "pictures": pictures, "advice": advice}
    # With no "<" in it, no file's name can end the script element.
    data = json.dumps(shown).replace("<", "\\u003c")
    page = Path(__file__).with_name("review.html").read_text(encoding="utf-8")
    return page.replace("@DATA@", data).encode()
