"""A run's results in a few lines of plain words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ocr_orient import Status
from ocr_orient_adapters.reports.records import Action, FileReport, Outcome, PageRecord

_MAX_NAMED_FILES = 20
_DOUBTFUL = (Status.UNSURE, Status.MIXED)


def summary(reports: Sequence[FileReport], dry_run: bool) -> Iterator[str]:
    """Name the unsure pages, then count what happened to the pages and the files."""
    doubts = [(r.file, [p.page for p in r.pages if p.status in _DOUBTFUL]) for r in reports]
    doubts = [(file, numbers) for file, numbers in doubts if numbers]
    for file, numbers in doubts[:_MAX_NAMED_FILES]:
        yield f"{file}: unsure about {page_list(numbers)}"
    if len(doubts) > _MAX_NAMED_FILES:
        yield f"... and about pages of {_counted(len(doubts) - _MAX_NAMED_FILES, 'more file')}"
    if doubts:
        yield "To see unsure pages and turn them yourself, add --report review.html"
    pages = [page for r in reports if r.outcome is not Outcome.SKIPPED for page in r.pages]
    prefix = "Dry run, " if dry_run else ""
    if pages:
        yield f"{prefix}{_counted(len(pages), 'page')}: {_tally(map(_fate, pages))}"
    if len(reports) != 1 or reports[0].outcome in (Outcome.SKIPPED, Outcome.COPIED):
        outcomes = _tally(report.outcome for report in reports)
        yield f"{prefix}{_counted(len(reports), 'file')}: {outcomes or 'nothing to do'}"


def page_list(numbers: Iterable[int]) -> str:
    """Ascending page numbers in the form that `--pages` takes: "pages 1-3,7"."""
    numbers = list(numbers)
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    ranges = ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) != 1)} {ranges}"


def _fate(page: PageRecord) -> str:
    if page.action is not Action.LEFT:
        return page.action
    if page.status in _DOUBTFUL:
        return "left unsure"
    if page.status == Status.NO_TEXT:
        return "left without text"
    return "left upright" if page.status == Status.SURE and not page.correction else "left"


def _tally(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
