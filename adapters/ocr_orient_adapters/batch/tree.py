"""Walking the input folder, and making its twin."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from ocr_orient import decoding
from ocr_orient.errors import OutputError
from ocr_orient_adapters import storage
from ocr_orient_adapters.batch.jobs import Job, has_pages
from ocr_orient_adapters.batch.ledger import LEDGER
from ocr_orient_adapters.options import Options

Folders: TypeAlias = Sequence[tuple[Path, Path]]  # Each source and its twin, parents first.


def plan(source: Path, target: Path, options: Options) -> tuple[Folders, list[Job]]:
    """The folders to make, and a job for everything else under `source`.

    Raises:
        OutputError: An output would replace an input.
    """
    in_place = storage.same_file(source, target)
    if in_place and not (options.in_place or options.dry_run):
        raise OutputError(f"{target}: is the input; use --in-place to replace its files")
    with decoding.guarded(source):
        folders, files = _walk(source, target)
    jobs = []
    for path in files:
        name = path.relative_to(source)
        size = path.stat().st_size if has_pages(path) and path.is_file() else 0
        jobs.append(Job(name.as_posix(), path, target / name, options, size))
    if in_place:
        return [], jobs
    inputs = {os.path.realpath(job.source) for job in jobs if job.source.is_file()}
    for job in jobs:
        if os.path.realpath(job.target) in inputs and job.source.is_file():
            raise OutputError(f"{job.target}: is one of the inputs; choose another output folder")
    if target.exists() and not _is_twin(source, target):
        del folders[0]  # It is the user's, and keeps its own permissions.
    return [(folder, target / folder.relative_to(source)) for folder in folders], jobs


def make(folders: Folders) -> None:
    """Make the folders, which only their owner can enter until `finish`."""
    for _, twin in folders:
        with storage.writing(twin):
            twin.mkdir(0o700, parents=True, exist_ok=True)
            if not os.access(twin, os.W_OK):  # An earlier run copied a read-only folder.
                twin.chmod(twin.stat().st_mode | 0o700)


def finish(folders: Folders) -> None:
    """Give each folder its source's times and permissions, now that nothing more changes them."""
    for folder, twin in reversed(folders):
        with suppress(OSError):
            storage.copy_attributes(folder, twin)


def _is_twin(source: Path, target: Path) -> bool:
    return (target / LEDGER).exists() and target.stat().st_mode == source.stat().st_mode


def _walk(source: Path, target: Path) -> tuple[list[Path], list[Path]]:
    folders, files = [source], []
    for folder in folders:
        for path in sorted(folder.iterdir()):
            if path.name.startswith(storage.OWN_PREFIX):
                continue
            if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
                files.append(path)
            elif not storage.same_file(path, target):
                folders.append(path)
            elif any(path.iterdir()) and not (path / LEDGER).exists():
                raise OutputError(f"{target}: holds some of the inputs; choose another folder")
    return folders, files
