"""A folder in, the same tree out. One file's failure stops no other."""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ocr_orient_adapters import storage
from ocr_orient_adapters.batch import tree
from ocr_orient_adapters.batch.jobs import Job, failure, run_job
from ocr_orient_adapters.batch.ledger import Ledger
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import FileReport
from ocr_orient_adapters.reports.corrections import Corrections, for_files
from ocr_orient_adapters.workers import CrashError, run_all

__all__ = ["fix_folder"]


def fix_folder(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    options: Options | None = None,
    *,
    corrections: Mapping[str, Corrections] | None = None,
    ray: str | None = None,
    on_file: Callable[[FileReport, int], None] | None = None,
) -> list[FileReport]:
    """Fix every PDF and image under `source`, and copy the other files.

    Args:
        source: The folder to read.
        target: The folder to write. With `options.in_place` it is the source.
        options: For each file. Its `jobs` is the count of processes in all.
        corrections: An edited report, in place of detection. Files that it lacks are left.
        ray: The address of a Ray cluster that sees the same paths, or `"local"`.
        on_file: Is given each report as it comes, and the count of files.

    Returns:
        A report for each file, by name. One that failed has its message and exit code.
    """
    options = options or Options()
    folders, jobs = tree.plan(Path(source), Path(target), options)
    if corrections is not None:
        edits = for_files(corrections, [job.name for job in jobs])
        jobs = [replace(job, options=edits[job.name].applied_to(options)) for job in jobs]
    if not options.dry_run:
        tree.make(folders)
    reports = []
    try:
        with closing(_run(jobs, Ledger(Path(target), options), options.jobs, ray)) as results:
            for report in results:
                reports.append(report)
                if on_file:
                    on_file(report, len(jobs))
    finally:
        if not options.dry_run:
            storage.remove_parts(job.target for job in jobs)
            tree.finish(folders)
    return sorted(reports, key=lambda report: report.file)


def _run(
    jobs: Sequence[Job], ledger: Ledger, processes: int, ray: str | None
) -> Generator[FileReport, None, None]:
    waiting = []
    for job in jobs:
        if earlier := ledger.recall(job):
            yield earlier
        else:
            waiting.append(job)
    ledger.begin(waiting)
    # The largest first, so that none runs alone at the end.
    waiting.sort(key=lambda job: job.size, reverse=True)
    if ray:
        from ocr_orient_adapters.batch.cluster import run_on_ray

        results = run_on_ray([_with_processes(job, 1) for job in waiting], ray)
    else:
        # A file that is much of the work gets as much of the processes for its pages.
        total = sum(job.size for job in waiting) or 1
        shared = [_with_processes(job, round(processes * job.size / total)) for job in waiting]
        results = run_all(run_job, shared, processes)
    with closing(results):
        for job, result in results:
            report = (
                result if isinstance(result, FileReport) else failure(job, CrashError(job.source))
            )
            ledger.record(job, report)
            yield report


def _with_processes(job: Job, count: int) -> Job:
    return replace(job, options=replace(job.options, jobs=max(1, count)))
