"""Batches: the same tree out, reruns, crashes and kills."""

import multiprocessing
import os
import random
import signal
import time
from functools import partial

import pytest
from PIL import Image

from ocr_orient_adapters.batch import fix_folder, jobs
from ocr_orient_adapters.options import Options
from tests.files.builders import listing, run, scan_pdf, spawn
from tests.pages import text_page


@pytest.fixture
def folder(tmp_path):
    source = tmp_path / "in"
    (source / "-déjà vu" / "empty").mkdir(parents=True)
    scan_pdf(source / "a.PDF", [90, 0])
    text_page(180).save(source / "-déjà vu" / "-page %d.png")
    text_page().save(source / "upright.jpg")
    (source / "notes.txt").write_text("keep me")
    return source


def outcomes(reports):
    return [str(report.outcome) for report in reports]


def test_the_same_tree_comes_out(folder, tmp_path):
    (folder / "link").symlink_to("-déjà vu")
    for path, mode in ((folder / "a.PDF", 0o640), (folder / "-déjà vu", 0o750)):
        path.chmod(mode)
        os.utime(path, (1e9, 1e9))
    before, out = listing(folder), tmp_path / "out"
    assert run("fix", folder, out) == 0
    after = listing(out)
    assert (listing(folder), set(after)) == (before, set(before))
    assert {name for name in after if after[name] == before[name]} == {"upright.jpg", "notes.txt"}
    assert (out / "link").readlink().name == "-déjà vu"
    for name in ("a.PDF", "notes.txt", "-déjà vu", "-déjà vu/empty"):
        old, new = (folder / name).stat(), (out / name).stat()
        assert (new.st_mode, new.st_mtime_ns) == (old.st_mode, old.st_mtime_ns)


def test_a_folder_that_was_there_keeps_its_permissions(folder, tmp_path):
    (tmp_path / "out").mkdir(0o700)
    for angle in (0, 90):
        fix_folder(folder, tmp_path / "out", Options(angle=angle))
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700


def test_a_rerun_does_only_what_changed(folder, tmp_path):
    out = tmp_path / "out"
    first = fix_folder(folder, out)
    again = fix_folder(folder, out, Options(jobs=2))
    assert outcomes(again) == ["skipped"] * 4
    assert again[1].to_json()["pages"] == first[1].to_json()["pages"]
    (out / "a.PDF").unlink()
    (folder / "notes.txt").write_text("keep us")
    assert outcomes(fix_folder(folder, out)) == ["skipped", "changed", "copied", "skipped"]
    assert "skipped" not in outcomes(fix_folder(folder, out, Options(deskew=False)))


def test_a_bad_file_stops_no_other(folder, tmp_path, capsys):
    (folder / "bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    os.mkfifo(folder / "pipe.png")
    for _ in range(2):
        assert run("fix", folder, tmp_path / "out") == 3
        assert "bad.pdf: damaged" in capsys.readouterr().err
    assert set(listing(tmp_path / "out")) == set(listing(folder)) - {"bad.pdf"}


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="workers need the patch")
@pytest.mark.parametrize("processes", [1, 2])
def test_a_crash_stops_no_other(folder, tmp_path, monkeypatch, processes):
    def crash_on_the_pdf(source, *rest, fix_file=jobs.fix_file):
        if source.suffix == ".PDF":
            os.kill(os.getpid(), signal.SIGKILL)
        return fix_file(source, *rest)

    monkeypatch.setattr(jobs, "fix_file", crash_on_the_pdf)
    reports = fix_folder(folder, tmp_path / "out", Options(jobs=processes))
    assert outcomes(reports) == ["changed", "failed", "copied", "unchanged"]
    assert "a.PDF: the process crashed" in reports[1].message


def test_in_place_keeps_the_original_of_what_is_re_encoded(folder):
    before = listing(folder)
    (folder / "-déjà vu" / "-page %d.png.orig").write_text("an older one")
    assert run("fix", folder, "--in-place") == 0
    after = listing(folder)
    assert after.pop("-déjà vu/-page %d.png.orig") == b"an older one"
    assert after.pop("-déjà vu/-page %d.png.2.orig") == before["-déjà vu/-page %d.png"]
    assert {name for name in after if after[name] != before[name]} == {
        "a.PDF",
        "-déjà vu/-page %d.png",
    }


def test_nothing_else_overwrites_an_input(folder, tmp_path):
    (folder / "in").mkdir()
    (folder / "in" / "notes.txt").write_text("would land on the other")
    (folder / "table.csv").write_text("mine")
    (tmp_path / "alias.pdf").symlink_to(folder / "a.PDF")
    before = listing(folder)
    for arguments in (
        (folder, folder),
        (folder, tmp_path),
        (folder, folder / "-déjà vu"),
        (folder / "a.PDF", folder),
        (folder / "a.PDF", tmp_path / "alias.pdf"),
        (folder, tmp_path / "out", "--report", folder / "table.csv"),
    ):
        assert run("fix", *arguments) == 5
    assert listing(folder) == before


def test_the_output_may_lie_within_the_input(folder):
    names = set(listing(folder))
    for _ in range(2):
        assert run("fix", folder, folder / "fixed") == 0
    assert set(listing(folder / "fixed")) == names


def test_pages_that_a_short_file_lacks_are_no_error(folder, tmp_path):
    reports = fix_folder(folder, tmp_path / "out", Options(pages="2", angle=180))
    assert outcomes(reports) == ["unchanged", "changed", "copied", "unchanged"]


def many_pages(folder, count=24):
    folder.mkdir()
    text_page(dpi=100).save(folder / "0.png")
    for number in range(1, count):
        (folder / f"{number}.png").write_bytes((folder / "0.png").read_bytes())
    return folder


def stop_midway(process, folder, pattern, stop):
    """Signal the command once one more such file has appeared, and a moment has passed."""
    count = len(list(folder.glob(pattern)))
    while len(list(folder.glob(pattern))) == count and process.poll() is None:
        time.sleep(0.002)
    time.sleep(random.Random(count).uniform(0, 0.03))
    stop(process.pid)
    return process.communicate(timeout=60)[1]  # Returns once the workers have closed stderr, too.


@pytest.mark.parametrize(
    "stop", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)]
)
def test_an_interrupt_leaves_no_partial_file(tmp_path, stop):
    source, out = many_pages(tmp_path / "in", 100), tmp_path / "out"
    # A shell's background jobs, and so their children, ignore Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = spawn("fix", source, out, "--angle", "3", "--jobs", "2", preexec_fn=heed)
    assert "Traceback" not in stop_midway(process, out, "*.png", stop)
    assert process.returncode in (130, 143)
    assert len(set(listing(out).values())) == 1
    assert set(listing(out)) < set(listing(source))


def test_killed_and_rerun_in_place_each_file_is_turned_once(tmp_path):
    source = many_pages(tmp_path / "in")
    original = (source / "0.png").read_bytes()
    arguments = ("fix", source, "--in-place", "--angle", "90", "--jobs", "2")
    for kill in (os.killpg, os.kill):
        stop_midway(
            spawn(*arguments), source, "*.orig", lambda pid, kill=kill: kill(pid, signal.SIGKILL)
        )
    assert run(*arguments) == 0
    files = listing(source)
    assert len(files) == 48
    assert {data for name, data in files.items() if name.endswith(".orig")} == {original}
    assert len({data for name, data in files.items() if name.endswith(".png")}) == 1
    with Image.open(source / "0.png") as turned:
        assert turned.width > turned.height


def test_the_same_batch_on_ray(folder, tmp_path):
    pytest.importorskip("ray")
    (folder / "empty.pdf").touch()
    environment = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    environment["HOME"] = str(tmp_path)  # Ray keeps a token there.
    process = spawn("fix", "--ray", "in", "ray", cwd=tmp_path, env=environment)
    assert "empty.pdf: the file is empty" in process.communicate(timeout=240)[1]
    assert process.returncode == run("fix", folder, tmp_path / "local") == 3
    on_ray, local = listing(tmp_path / "ray"), listing(tmp_path / "local")
    assert len(on_ray.pop("a.PDF")) == len(local.pop("a.PDF"))  # Each save draws a new ID.
    assert on_ray == local
