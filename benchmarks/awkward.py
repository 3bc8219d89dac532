"""Fixes real files whose right answers are known, and checks that each stays whole."""

import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ocr_orient import OrientError, angles
from ocr_orient.tables import read_table
from ocr_orient_adapters.fixing import fix_file
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.reports import PageRecord
from tests.files.builders import image_bytes, text_of

_GOOD = ("sure and right", "no angle, left")


def check_awkward(index: Path, folder: Path) -> dict:
    """Count the pages by verdict, and list each page and file that falls short."""
    verdicts, pages, files = Counter(), [], []
    rows = read_table(index, ["file", "expected_angles"])
    for row in rows:
        source, options = index.parent / row["file"], Options(password=row.get("password") or None)
        once, twice = (folder / run / row["file"] for run in ("once", "twice"))
        try:
            report = fix_file(source, once, options)
            again = fix_file(once, twice, options)
        except OrientError as error:
            files.append(f"{row['file']}: {type(error).__name__}")
            verdicts["failed"] += len(row["expected_angles"].split())
            continue
        for page, expected in zip(report.pages, row["expected_angles"].split(), strict=True):
            verdicts[verdict := _verdict(page, expected)] += 1
            if verdict not in _GOOD:
                found = f"{page.status} {page.detection.angle:.1f}, expected {expected}"
                pages.append(f"{row['file']} page {page.page}: {verdict} ({found})")
        faults = [
            f"a second run changes page {p.page} by {p.correction}"
            for p in again.pages
            if p.changed
        ]
        if not report.changed and once.read_bytes() != source.read_bytes():
            faults.append("not a byte copy")
        if source.suffix == ".pdf":
            faults += _pdf_faults(source, once, options.password or "", len(report.pages))
        files += [f"{row['file']}: {fault}" for fault in faults]
    with_angle = sum(count for verdict, count in verdicts.items() if "no angle" not in verdict)
    return {
        "files": len(rows),
        "pages": dict(verdicts),
        "share_sure_and_right": round(verdicts["sure and right"] / with_angle, 4),
        "pages_that_fall_short": pages,
        "files_that_fall_short": files,
    }


def _verdict(page: PageRecord, expected: str) -> str:
    if not expected.isdigit():
        return "no angle, moved" if page.correction else "no angle, left"
    if page.status != "sure":
        return "left in doubt"
    # The index gives only the quarter turn, and no page in it is skewed by more than this.
    right = abs(angles.difference(page.correction, int(expected))) <= 7.5
    return "sure and right" if right else "sure and wrong"


def _pdf_faults(source: Path, fixed: Path, password: str, page_count: int) -> Iterator[str]:
    def sound(path: Path) -> bool:
        command = ["qpdf", "--check", f"--password={password}", path]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    if not sound(fixed) and sound(source):
        yield "fails qpdf --check"
    if image_bytes(source, password) != image_bytes(fixed, password):
        yield "its image streams differ"
    # Extractors guess the reading order and the spaces from the page as shown.
    old, new = ([sorted("".join(words)) for words in text_of(p, password)] for p in (source, fixed))
    if old != new:
        yield "its text differs"
    if fixed.stat().st_size > source.stat().st_size * 1.02 + 4096 + 300 * page_count:
        yield "grew too much"
