"""A record in the output folder of what is done, so that a rerun does only the rest."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ocr_orient import runtime
from ocr_orient_adapters import storage
from ocr_orient_adapters.batch.jobs import Job
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import FileReport, Outcome, PageRecord
from ocr_orient_adapters.reports.records import FORMAT

LEDGER = f"{storage.OWN_PREFIX}.jsonl"
# These options change no output.
_IGNORED = dict.fromkeys(("password", "jobs", "dry_run", "thumbnails", "models"))


class Ledger:
    """One JSON line a file, of which the last counts. A line cut short by a kill is ignored."""

    def __init__(self, folder: Path, options: Options) -> None:
        self._path, self._options = folder / LEDGER, options
        folders = [runtime.SHIPPED, *([Path(options.models)] if options.models else [])]
        models = [runtime.read_entries(path) for path in folders]
        self._program = _digest([version("ocr-orient"), models])
        self._inputs: dict[str, list[int]] = {}
        self._entries: dict[str, dict[str, Any]] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    if (entry := json.loads(line))["format"] == FORMAT:
                        self._entries[entry["file"]] = entry

    def recall(self, job: Job) -> FileReport | None:
        """The earlier report, if the input, the output, the options and the models are as then."""
        self._inputs[job.name] = now = _state(job.source)
        entry = self._entries.get(job.name, {})
        if entry.get("key") != self._key(job):
            return None
        skipped = FileReport(job.name, outcome=Outcome.SKIPPED)
        if "pages" not in entry:
            # Killed in mid-run. If we did replace the file, it is a new one with the old time.
            return (
                skipped if now[1:2] == entry["input"][1:2] and now[3] != entry["input"][3] else None
            )
        if entry["input"] != now or entry["output"] != _state(job.target)[:2]:
            return None
        if job.options.thumbnails and job.size and not job.options.in_place:
            return None  # The review page needs pictures, which are not kept.
        pages = tuple(map(PageRecord.from_json, entry["pages"]))
        return replace(skipped, pages=pages, checksum=entry["checksum"])

    def begin(self, jobs: Sequence[Job]) -> None:
        """Drop the outdated lines, and note which files are about to be replaced."""
        if self._options.dry_run or not jobs:
            return
        for job in jobs:
            self._entries.pop(job.name, None)
            if job.options.in_place and job.size:  # So that no file is turned twice.
                self._entries[job.name] = self._entry(job, self._inputs[job.name])
        with storage.atomic(self._path) as file:
            file.write(_lines(self._entries.values()))
        storage.remove_parts([self._path])

    def record(self, job: Job, report: FileReport) -> None:
        """Note a finished file. One with a problem is tried, and reported, again next time."""
        if self._options.dry_run or report.exit_code:
            return
        read = _state(job.source) if job.options.in_place else self._inputs[job.name]
        entry = report.to_json() | self._entry(job, read) | {"output": _state(job.target)[:2]}
        with suppress(OSError), self._path.open("ab") as file:  # A lost line only costs a redo.
            file.write(_lines([entry]))

    def _entry(self, job: Job, read: list[int]) -> dict[str, Any]:
        return {"format": FORMAT, "file": job.name, "key": self._key(job), "input": read}

    def _key(self, job: Job) -> str:
        # Forced angles need no model, and a new one must not turn a file a second time.
        forced = job.options.angle is not None or job.options.corrections is not None
        return _digest(["" if forced else self._program, asdict(job.options) | _IGNORED])


def _state(path: Path) -> list[int]:
    """Size, time, and the two marks that change even if a program restores the time."""
    with suppress(OSError):
        status = path.stat()
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    return []


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _lines(entries: Iterable[dict[str, Any]]) -> bytes:
    return "".join(f"{json.dumps(entry)}\n" for entry in entries).encode()
