"""CSV files, read as people and spreadsheets save them, and written so that text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ocr_orient.errors import InputError

# A spreadsheet runs a cell that starts like this, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Cells(dict[str, str]):
    """One row, by lower-case column name. `place` names its file and line for messages."""

    def __init__(self, cells: Iterable[tuple[str, str]], place: str) -> None:
        super().__init__(cells)
        self.place = place

    def number(self, column: str) -> float | None:
        """A cell with a decimal point or comma, or `None` for an empty or absent one."""
        cell = self.get(column, "")
        if not cell:
            return None
        try:
            value = float(
                normalize("NFKC", cell).replace(",", ".").replace("\N{MINUS SIGN}", "-").rstrip("°")
            )
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.place}: {column} is {cell!r}, which is not a number")
        return value

    def path(self, column: str) -> str:
        """A cell that names a file, with either kind of slash."""
        if not self.get(column):
            raise InputError(f"{self.place}: {column} is empty")
        return self[column].replace("\\", "/")


def read_table(path: Path, required: Sequence[str]) -> list[Cells]:
    """The rows under the first line that names the `required` columns.

    The separator, the header's letter case, spaces around cells, empty rows and titles above
    the header make no difference.

    Raises:
        InputError: The file is unreadable, is not UTF-8, or has no such header.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    lines = io.StringIO(text).readlines()
    try:
        for index, line in enumerate(lines):
            for separator in ",;\t|":
                header = [cell.strip().lower() for cell in next(_reader([line], separator))]
                if set(required) <= set(header):
                    return _rows(lines, index + 1, header, separator, path)
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV table ({error}); look for a stray quote") from error
    raise InputError(f"{path}: no header line with the columns {', '.join(required)}")


def write_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> bytes:
    """A CSV file's bytes, with the mark by which spreadsheets know that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_escaped(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _reader(lines: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(
    lines: list[str], start: int, header: list[str], separator: str, path: Path
) -> list[Cells]:
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path}: two columns are called {min(twice)}")
    width = max(index for index, name in enumerate(header) if name) + 1
    rows = []
    reader = _reader(lines[start:], separator, strict=True)  # Or an open quote swallows the rest.
    for raw in reader:
        cells = [_unescaped(cell.strip()) for cell in raw] + [""] * width
        place = f"{path}, line {start + reader.line_num}"
        if any(cells[len(header) :]):
            raise InputError(f"{place}: more cells than columns; quote any that hold {separator!r}")
        if any(cells) and [cell.lower() for cell in cells[:width]] != header[:width]:
            rows.append(Cells(zip(header, cells, strict=False), place))
    return rows


def _escaped(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
