"""Reports, and carrying out an edited one."""

import csv
import io
import json
import os
import shutil

import pikepdf
import pytest

from tests.files.builders import add_page, listing, run, scan_pdf, typeset


@pytest.fixture
def source(tmp_path):
    """Upright, turned, and in two minds."""
    pdf = pikepdf.new()
    for content in (typeset(), typeset(90), typeset(180) + typeset(90)):
        add_page(pdf, content)
    (tmp_path / "in").mkdir()
    pdf.save(path := tmp_path / "in" / "=Größe <img src=x onerror=alert(1)>.pdf")
    return path


def rotations(path):
    with pikepdf.open(path) as pdf:
        return [page.rotation for page in pdf.pages]


def test_a_dry_run_writes_only_the_report(source, tmp_path, capsys):
    before = listing(tmp_path)
    assert run("fix", source.parent, tmp_path / "out", "-n", "--report", tmp_path / "r.json") == 0
    assert set(listing(tmp_path)) == {*before, "r.json"}
    assert not (tmp_path / "out").exists()
    report = json.loads((tmp_path / "r.json").read_bytes())
    [file] = report["files"]
    assert (report["format"], file["file"], file["outcome"]) == (1, source.name, "changed")
    decisions = [(page["status"], page["action"], page["correction"]) for page in file["pages"]]
    assert decisions == [("sure", "left", 0), ("sure", "turned", 90), ("mixed", "left", 0)]
    assert "unsure about page 3" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["r.json", "r.CSV"])
def test_applying_an_unedited_report_repeats_the_run(tmp_path, name):
    source = scan_pdf(tmp_path / "in.pdf", [181.37, None])
    assert run("fix", source, tmp_path / "a.pdf", "--report", tmp_path / name) == 0
    assert run("fix", source, tmp_path / "b.pdf", "--apply", tmp_path / name) == 0
    with pikepdf.open(tmp_path / "a.pdf") as a, pikepdf.open(tmp_path / "b.pdf") as b:
        assert a.pages[0].Contents[0].read_bytes() == b.pages[0].Contents[0].read_bytes()
    assert rotations(tmp_path / "b.pdf") == [180, 0]


def edit_as_a_spreadsheet(path, column, value):
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert rows[0][0].startswith("'=")
    rows[2][header.index(column)] = value
    rows = [[row[0], *(cell.replace(".", ",") for cell in row[1:])] for row in rows]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        titled = [["Checked in May"], [], [name.title() for name in header], *rows, [""] * 9]
        csv.writer(file, delimiter=";").writerows(titled)


def test_a_csv_as_a_spreadsheet_saves_it(source, tmp_path):
    report = tmp_path / "r.csv"
    run("fix", source.parent, "--dry-run", "--report", report)
    edit_as_a_spreadsheet(report, "correction", "-90.0")
    assert run("fix", source.parent, tmp_path / "out", "--apply", report) == 0
    assert run("fix", source, tmp_path / "one.pdf", "--apply", report) == 0
    assert (
        rotations(tmp_path / "out" / source.name) == rotations(tmp_path / "one.pdf") == [0, 270, 90]
    )


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("angle", "270", "line 6: angle or turn was edited"),
        ("correction", "left", "line 6: correction is 'left'"),
        ("page", "2", "line 6: page 2 already has another"),
        ("page", "9", "no page 9"),
    ],
)
def test_an_edit_that_cannot_be_meant_is_refused(source, tmp_path, capsys, column, value, message):
    run("fix", source, "--dry-run", "--report", tmp_path / "r.csv")
    edit_as_a_spreadsheet(tmp_path / "r.csv", column, value)
    assert run("fix", source, tmp_path / "out.pdf", "--apply", tmp_path / "r.csv") in (2, 3)
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.pdf").exists()


@pytest.mark.parametrize("name", [b"caf\xe9.pdf", b" back\\slash.pdf", "cafe\u0301.pdf".encode()])
def test_any_name_survives_the_table(source, tmp_path, name):
    source = source.rename(source.with_name(os.fsdecode(name)))
    run("fix", source.parent, "--dry-run", "--report", tmp_path / "r.csv")
    assert run("fix", source.parent, tmp_path / "out", "--apply", tmp_path / "r.csv") == 0
    assert rotations(io.BytesIO((tmp_path / "out" / source.name).read_bytes())) == [0, 270, 0]


def test_a_report_is_not_applied_twice(source, tmp_path):
    run("fix", source, "--dry-run", "--report", tmp_path / "r.json")
    codes = [run("fix", source, "--in-place", "--apply", tmp_path / "r.json") for _ in range(2)]
    assert (codes, rotations(source)) == ([0, 3], [0, 270, 0])


def test_a_table_typed_by_hand(source, tmp_path):
    (tmp_path / "r.csv").write_text("page, angle\n3, 180\n")
    assert run("fix", source, tmp_path / "out.pdf", "--apply", tmp_path / "r.csv") == 0
    assert rotations(tmp_path / "out.pdf") == [0, 0, 180]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_person_turns_a_page_in_the_browser(source, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    assert run("fix", source, "--dry-run", "--report", tmp_path / "review.html") == 0
    offline = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    offline += ["--disable-background-networking", "--disable-component-update"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "review.html").as_uri())
        assert page.locator(".name").all_text_contents() == [
            f"{source.name}, page {n}" for n in (3, 2, 1)
        ]
        page.wait_for_function("() => document.images[0].naturalWidth > 100")
        page.locator(".after").first.click()
        with page.expect_download() as download:
            page.get_by_text("Save corrections").click()
        download.value.save_as(tmp_path / "corrections.json")
        browser.close()
    assert not errors
    assert [url for url in requests if not url.startswith(("data:", "blob:", "file:"))] == []
    assert run("fix", source, tmp_path / "out.pdf", "--apply", tmp_path / "corrections.json") == 0
    assert rotations(tmp_path / "out.pdf") == [0, 270, 90]
