"""Fix one file: judge its pages, then write it changed, copied or as page images."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ocr_orient import Status, Transform, angles, decoding, images, moving
from ocr_orient.errors import InputError, OrientError, OutputError
from ocr_orient_adapters import storage
from ocr_orient_adapters.documents import Document, Page, open_document
from ocr_orient_adapters.image_files import export
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import Action, FileReport, Outcome, PageRecord
from ocr_orient_adapters.reports.records import TAG_KEPT, rounded

Progress = Callable[[int, int], None]

_THUMBNAIL_PX = 440
_SLIGHT_SKEW_DEG = 1
_DOUBTS = {
    Status.UNSURE: "the direction is unsure",
    Status.NO_TEXT: "no text",
    Status.MIXED: "no one direction fits the text",
}


def fix_file(
    source: Path, target: Path, options: Options, progress: Progress | None = None
) -> FileReport:
    """Correct a PDF or an image. The target appears whole or not at all.

    A target whose name asks for another format gets the corrected pages as images. A file that
    cannot be changed without loss, such as a signed one, is copied, and its report says why.

    Raises:
        OrientError: The source cannot be read, or the target cannot be written.
    """
    with open_document(source, options) as document, decoding.own_limit:
        if storage.same_file(source, target) and not (options.in_place or options.dry_run):
            raise OutputError(f"{target}: is the input; use --in-place to replace it")
        exporting = export.is_wanted(document, target)
        checksum = storage.checksum(source)
        if options.checksum not in ("", checksum):
            raise InputError(f"{source}: has changed since the report was made; make a new one")
        pages = judge_pages(document, progress)
        report = FileReport(source.name, tuple(pages), checksum=checksum)
        if not exporting:
            return _rewrite(document, report, target)
        if not options.dry_run:
            with _encoding(source):
                pages = export.write(document, pages, target)
        return replace(report, pages=tuple(pages), outcome=Outcome.CHANGED)


def judge_pages(document: Document, progress: Progress | None = None) -> list[PageRecord]:
    """Decide what to do with each chosen page."""
    numbers = document.chosen_pages()
    records = []
    for record in document.map(partial(_judge, document.options), numbers):
        records.append(record)
        if progress:
            progress(len(records), len(numbers))
    return sorted(records, key=lambda record: record.page)


def thumbnail(gray: np.ndarray) -> bytes:
    """A small JPEG of a page, for the review page."""
    scale = min(1.0, _THUMBNAIL_PX / max(gray.shape))
    size = [max(1, round(side * scale)) for side in gray.shape[::-1]]
    file = io.BytesIO()
    Image.fromarray(cv2.resize(gray, size, interpolation=cv2.INTER_AREA)).save(file, "JPEG")
    return file.getvalue()


def _judge(options: Options, page: Page) -> PageRecord:
    found, correction, reason = None, options.forced_angle(page.number), "as asked"
    if correction is None:
        found, evidence = page.detect()
        correction, reason = found.correction_ccw_deg, _DOUBTS.get(found.status, evidence)
        if _skew_is_noise(page, correction, options):
            correction, reason = found.turn, f"{reason}; its slight skew is not certain"
    correction = rounded(correction)  # So that applying a report repeats the run exactly.
    action = Action.of(correction)
    if action is Action.LEFT and page.upright_by_tag:
        # Some OCR programs ignore the tag. That is no reason to re-encode a mere picture.
        if found and found.status is not Status.MIXED and found.confidence < 0.5:
            reason = TAG_KEPT
        else:
            action = Action.STORED_UPRIGHT
    move = matrix = None
    if options.dewarps(page.number) and reason not in (_DOUBTS[Status.NO_TEXT], TAG_KEPT):
        flattening = page.plan_dewarp(correction)
        if not isinstance(flattening, str):
            action, move = Action.DEWARPED, flattening
        elif flattening:
            reason += f"; not dewarped, which would displace {flattening}"
    if action not in (Action.LEFT, Action.DEWARPED):
        move = page.plan(correction)
        matrix = (move.matrix.round(8) + 0.0).tolist()
    return PageRecord(
        page.number,
        found,
        correction,
        action,
        reason,
        matrix=matrix,
        thumbnail=thumbnail(page.view) if options.thumbnails else None,
        move=move,
    )


def _skew_is_noise(page: Page, correction: float, options: Options) -> bool:
    """Whether undoing a slight skew would not level the page, so that each run would try again.

    One word, or a photo in perspective, has no angle that holds to a tenth of a degree.
    """
    if not 0 < abs(angles.skew(correction)) < _SLIGHT_SKEW_DEG:
        return False
    if page.was_deskewed():
        return True
    trial = moving.transformed(page.view, Transform(correction, images.size(page.view)))
    return options.orienter.detect(trial).is_skewed


def _rewrite(document: Document, report: FileReport, target: Path) -> FileReport:
    source, options = document.path, document.options
    in_place = storage.same_file(source, target)
    changes = [page for page in report.pages if page.changed]
    if changes and (obstacle := document.obstacle(changes)):
        report, changes = _blocked(report, obstacle, source), []
    if not changes:
        if not (options.dry_run or in_place):
            storage.copy(source, target)
        return report
    if options.dry_run:
        return replace(report, outcome=Outcome.CHANGED)
    with _encoding(source), storage.atomic(target, like=source) as file:
        loss = document.write(changes, file)
        document.resources.close()  # Windows does not replace a file that is open.
        if loss and in_place:
            loss += f"; the original is kept as {storage.keep_original(source).name}"
    return replace(report, outcome=Outcome.CHANGED, message=loss and f"{source}: {loss}")


@contextmanager
def _encoding(source: Path) -> Iterator[None]:
    """Some damage, and some sizes that a format cannot hold, show only as a file is rewritten."""
    try:
        yield
    except OrientError:
        raise
    except Exception as error:
        raise InputError(f"{source}: cannot be rewritten ({error!r})") from error


def _blocked(report: FileReport, obstacle: OrientError | str, source: Path) -> FileReport:
    pages = tuple(
        replace(page, action=Action.LEFT, reason="the file cannot be changed", matrix=None)
        if page.changed
        else page
        for page in report.pages
    )
    exit_code = obstacle.exit_code if isinstance(obstacle, OrientError) else 0
    return replace(report, pages=pages, message=f"{source}: {obstacle}", exit_code=exit_code)
