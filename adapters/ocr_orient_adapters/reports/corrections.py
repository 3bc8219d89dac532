"""Reading an edited report: which page of which file to turn by how much."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from ocr_orient import Status, angles
from ocr_orient.errors import InputError, UsageError
from ocr_orient.tables import Cells, read_table
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports.records import FORMAT, TAG_KEPT, Action


@dataclass(frozen=True)
class Corrections:
    """Counter-clockwise degrees by page number, and the checksum of the file they are for.

    `guessed` holds the pages whose correction is only the angle found, unconfirmed by a person.
    """

    pages: dict[int, float] = field(default_factory=dict)
    checksum: str = ""
    dewarped: set[int] = field(default_factory=set)
    guessed: set[int] = field(default_factory=set)

    def applied_to(self, options: Options) -> Options:
        """Options that carry these corrections out."""
        dewarp = options.dewarp or tuple(sorted(self.dewarped))
        return replace(options, corrections=self.pages, checksum=self.checksum, dewarp=dewarp)


def read_corrections(path: Path) -> dict[str, Corrections]:
    """Read a JSON or CSV report. A CSV needs only `page`, and `correction` or else `angle`.

    Raises:
        InputError: The file is no report, or a row is malformed or contradicts itself.
    """
    rows = _json_rows(path) if path.suffix.lower() == ".json" else read_table(path, ["page"])
    files: dict[str, Corrections] = {}
    for row in rows:
        page, correction = row.number("page"), _correction(row)
        if correction is None:
            continue
        if page is None or page < 1 or page % 1:
            raise InputError(f"{row.place}: the page must be a whole number from 1")
        name = _spelling(row.path("file")) if "file" in row else ""
        pages = files.setdefault(name, Corrections({}, row.get("checksum", "").lower())).pages
        if pages.setdefault(int(page), correction) != correction:
            raise InputError(f"{row.place}: page {page:g} already has another correction")
        if row.get("action", "").lower() == Action.DEWARPED:
            files[name].dewarped.add(int(page))
        if correction == row.number("angle") and not row.get("checked"):
            files[name].guessed.add(int(page))
    return files


def for_files(
    corrections: Mapping[str, Corrections], names: Sequence[str]
) -> dict[str, Corrections]:
    """The corrections for each file of a folder. Every file that they name must be there."""
    if missing := set(corrections) - set(map(_spelling, names)):
        what = (
            f"names {min(missing)}, which is not in" if min(missing) else "needs a file column for"
        )
        raise UsageError(f"the report {what} the input folder")
    return {name: corrections.get(_spelling(name), Corrections()) for name in names}


def for_file(corrections: Mapping[str, Corrections], source: Path) -> Corrections:
    """The corrections for one file, also from the report of a folder that holds it."""
    path = _spelling(str(source.absolute()))
    names = [name for name in corrections if not name or path.endswith(f"/{name.lstrip('/')}")]
    if names:
        return corrections[max(names, key=len)]
    if corrections:
        raise UsageError(f"{source}: is not in the report")
    return Corrections()


def _spelling(name: str) -> str:
    """One form of a file's name for all that it may become in a table, or on another system."""
    text = normalize("NFC", name).encode(errors="backslashreplace").decode()
    return PurePosixPath(text.strip().replace("\\", "/")).as_posix()


def _correction(row: Cells) -> float | None:
    if "correction" not in row:
        if "angle" not in row:
            raise InputError(f"{row.place}: there is neither a correction nor an angle column")
        doubtful = row.get("status", "").lower() in set(Status) - {Status.SURE}
        return None if doubtful else row.number("angle")
    # As written, these three agree. An edit to one of them must not go without effect unnoticed.
    found = [value for name in ("angle", "turn", "skew") if (value := row.number(name)) is not None]
    if len(found) == 3 and abs(angles.difference(found[0], found[1] + found[2])) > 1:
        raise InputError(f"{row.place}: angle or turn was edited; edit only the correction")
    correction = row.number("correction")
    # A forced 0 would store its pixels upright.
    is_picture = row.get("status") == Status.NO_TEXT or row.get("reason") == TAG_KEPT
    return None if is_picture and not correction else correction


def _json_rows(path: Path) -> list[Cells]:
    try:
        report = json.loads(path.read_bytes())
        if report["format"] != FORMAT:
            raise InputError(f"{path}: made by another version of ocr-orient; upgrade it")
        return [
            _cells(file | {"pages": None} | page, f"{path}, {file['file']}, page {page['page']}")
            for file in report["files"]
            for page in file["pages"]
        ]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from error
    except (UnicodeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a report of ocr-orient") from error


def _cells(values: dict[str, object], place: str) -> Cells:
    return Cells(((key, "" if v is None else str(v)) for key, v in values.items()), place)
