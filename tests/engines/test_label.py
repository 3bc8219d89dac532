import json
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ocr_orient import Orienter, angles
from ocr_orient.errors import EngineError
from ocr_orient.fusion import Signal, fuse
from ocr_orient.manifest import check_leakage, pixel_hash, read_manifest
from ocr_orient.tables import read_table
from ocr_orient_adapters.labelling.labeller import Label, Labeller
from ocr_orient_adapters.paddle import PaddleAdapter
from tests.engines.notes import DPI, note, run


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def label(scans, capsys):
    """Run the command, and return its exit code, its messages and the manifest's rows."""

    def label(*arguments):
        manifest = scans.parent / "manifest.csv"
        code, out, err = run(capsys, "label", scans, "-o", manifest, *arguments)
        return code, out + err, read_table(manifest, ["file"])

    return label


@pytest.fixture
def asked(monkeypatch):
    """Replaces the signals, for tests of the bookkeeping: a dark page is doubtful."""
    pages = []

    def answer(_, gray):
        pages.append(gray)
        return Label(fuse([Signal("profile", 90, 1)]), "too dark" if gray.mean() < 100 else "")

    monkeypatch.setattr(Labeller, "__call__", answer)
    return pages


def plain(shade):
    return Image.new("L", (40, 30), shade)


def error(row, truth):
    return abs(angles.difference(row.number("angle"), truth))


def test_pages_at_any_angle_are_labelled_without_our_models(pytesseract, scans, label, monkeypatch):
    monkeypatch.setattr(Orienter, "detect", lambda *_: pytest.fail("not independent"))
    note(133.3).save(scans / "a.PNG")
    note(270).point(lambda value: 255 - value).convert("RGB").save(scans / "b.jpg")
    note(184).save(scans / "c.pdf", resolution=DPI)
    code, said, rows = label("--audit", 1)
    assert code == 0 and "3 approved, 0 to review" in said and "100.0% within 15°" in said
    assert max(map(error, rows, (133.3, 270, 184))) < 0.5
    assert set(rows[0]["signals"].split()) == {"profile", "lines"}
    assert [row.gray().ndim for row in read_manifest(scans.parent / "manifest.csv")] == [2, 2, 2]


def test_pages_that_do_not_read_go_to_review(pytesseract, scans, label):
    dots = Image.new("L", (300, 200), 255)
    for x, y in np.ndindex(12, 4):
        ImageDraw.Draw(dots).ellipse((20 + 20 * x, 20 + 45 * y, 34 + 20 * x, 34 + 45 * y), 0)
    dots.save(scans / "a.png")
    plain(255).save(scans / "b.png")
    _, _, rows = label()
    assert [(row["status"], row["note"]) for row in rows] == [
        ("review", "cannot tell which way is up"),
        ("review", "no text found"),
    ]


def test_paddle_can_be_the_engine(paddle_options):
    found = Labeller(PaddleAdapter(**paddle_options))(np.asarray(note(251)))
    assert not found.doubt and found.fused.angle == pytest.approx(251, abs=0.5)


def test_copies_get_no_row_and_a_documents_pages_share_a_split(scans, label, asked):
    for number in range(10):
        first, *rest = (plain(200 + 3 * number + page) for page in range(3))
        first.save(scans / f"{number}.tif", save_all=True, append_images=rest)
    plain(201).convert("RGB").save(scans / "copy.bmp")
    _, said, rows = label()
    assert len(rows) == len(asked) == 30 and "1 left out as copies" in said
    assert (rows[1]["origin"], rows[1]["page"], rows[1]["copies"]) == (
        "scans/0.tif",
        "2",
        "scans/copy.bmp",
    )
    assert sorted(row["split"] for row in rows[::3]) == ["test"] * 2 + ["train"] * 7 + ["val"]
    listed = read_manifest(scans.parent / "manifest.csv")
    check_leakage(listed, [pixel_hash(row.gray()) for row in listed])


def test_a_folder_can_be_one_document(scans, label, asked):
    for shade in range(200, 206):
        plain(shade).save(scans / f"{shade}.png")
    assert {row["split"] for row in label("--group-by", "folder")[2]} == {"train"}


def test_a_run_that_broke_off_resumes(scans, label, asked, monkeypatch):
    for shade in 200, 201, 202:
        plain(shade).save(scans / f"{shade}.png")
    answer = Labeller.__call__

    def break_off(self, gray):
        if gray[0, 0] == 202:
            raise EngineError("gone")
        return answer(self, gray)

    with monkeypatch.context() as patch:
        patch.setattr(Labeller, "__call__", break_off)
        code, _, rows = label()
    assert (code, len(rows)) == (9, 2)
    (scans / "200.png").rename(scans / "moved.png")
    plain(50).save(scans / "201.png")
    code, _, rows = label()
    assert [gray[0, 0] for gray in asked[2:]] == [50, 202]
    assert sorted(row["file"] for row in rows) == [f"scans/{n}.png" for n in (201, 202, "moved")]
    label("--lang", "eng")
    assert [gray[0, 0] for gray in asked[4:]] == [50], "only the doubtful page is tried again"


def test_edits_saved_by_a_spreadsheet_survive_a_rerun(scans, label, asked):
    plain(10).save(scans / "a.png")
    label()
    manifest = scans.parent / "manifest.csv"
    header, row = manifest.read_text("utf-8-sig").replace(",", ";").splitlines()
    row = row.replace("90.0;review", "271,5;Approved")
    manifest.write_text(f"{header.upper()};Mine\r\n;;\r\n{row};kept\r\n", "utf-8-sig")
    (row,) = label()[2]
    assert (row["angle"], row["status"], row["mine"], len(asked)) == (
        "271.5",
        "approved",
        "kept",
        1,
    )


def test_only_what_a_person_touched_on_the_review_page_is_approved(scans, label, asked, tmp_path):
    for shade in 10, 11, 12, 200:
        plain(shade).save(scans / f"{shade}.png")
    label()
    html = (tmp_path / "manifest-review.html").read_text()
    report = json.loads(re.search(r'id="data">(.*?)</script>', html)[1])["report"]
    turned, confirmed, _ = (file["pages"][0] for file in report["files"])
    turned["correction"], confirmed["checked"] = 0, True
    (saved := tmp_path / "corrections.json").write_text(json.dumps(report))
    rows = label("--apply", saved)[2]
    assert [(row.number("angle"), row["status"]) for row in rows[:3]] == [
        (0, "approved"),
        (90, "approved"),
        (90, "review"),
    ]
    report["files"][0]["checksum"] = "sha256:0"
    saved.write_text(json.dumps(report))
    code, said, _ = label("--apply", saved)
    assert code == 3 and "10.png is not a page of" in said


def test_a_bad_file_stops_no_other(scans, label, asked):
    (scans / "a.pdf").write_bytes(b"%PDF-1.4 and no more")
    plain(200).save(scans / "b.png")
    code, said, rows = label()
    assert code == 3 and "a.pdf" in said and len(rows) == 1


def test_another_manifest_is_not_overwritten(scans, label, asked):
    plain(200).save(scans / "a.png")
    (scans.parent / "manifest.csv").write_text("file,angle\nmine.png,90\n")
    code, _, rows = label()
    assert code == 5 and rows == [{"file": "mine.png", "angle": "90"}]
