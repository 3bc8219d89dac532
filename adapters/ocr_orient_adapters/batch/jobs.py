"""The work on one file of a batch, the same in a local process and on a cluster."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ocr_orient.errors import InputError, OrientError
from ocr_orient_adapters import storage
from ocr_orient_adapters.documents import NoSuchPageError, named_format
from ocr_orient_adapters.fixing import fix_file
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import FileReport, Outcome


@dataclass(frozen=True)
class Job:
    """One file. `name` is its path within the folder, and `size` its bytes if it has pages."""

    name: str
    source: Path
    target: Path
    options: Options
    size: int = 0


def has_pages(path: Path) -> bool:
    """Whether a name is that of a PDF or an image, and not of what macOS keeps beside one."""
    return bool(named_format(path)) and not path.name.startswith("._")


def run_job(job: Job) -> FileReport:
    """Fix or copy a file. Any failure is reported, not raised."""
    try:
        return replace(_work(job), file=job.name)
    except OrientError as error:
        return failure(job, error)
    except Exception as error:
        return failure(job, OrientError(f"{job.source}: {type(error).__name__}: {error}"))


def failure(job: Job, error: OrientError) -> FileReport:
    """The report of a file that got no output."""
    return FileReport(job.name, (), Outcome.FAILED, str(error), error.exit_code)


def _work(job: Job) -> FileReport:
    options, source = job.options, job.source
    # In place, a link is left alone: it leads to a file that has its own job, or out of the tree.
    is_link = source.is_symlink() and (options.in_place or not source.is_file())
    if source.is_dir() and not is_link:
        raise InputError(f"{source}: cannot list this folder")
    if not is_link and not source.is_file():
        raise InputError(f"{source}: not a regular file")
    outcome = Outcome.UNCHANGED if has_pages(source) else Outcome.COPIED
    if has_pages(source) and options.corrections != {} and not is_link:
        with suppress(NoSuchPageError):
            return fix_file(source, job.target, options)
    if options.in_place:
        return FileReport(job.name)
    if not options.dry_run:
        (_copy_link if is_link else storage.copy)(source, job.target)
    return FileReport(job.name, outcome=outcome)


def _copy_link(source: Path, target: Path) -> None:
    with storage.writing(target):
        if target.is_symlink():
            target.unlink()
        target.symlink_to(source.readlink())
