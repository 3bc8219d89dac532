"""The command line: its output, its refusals and its exit codes."""

import json
import os
import pty
import random
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pikepdf
import pytest

from ocr_orient_adapters.options import Options
from tests.files.builders import listing, off_by, run, scan_pdf, spawn
from tests.pages import text_page

SAMPLES = Path(__file__).parents[2] / "samples"


def test_the_sample_is_fixed(tmp_path, capsys):
    assert run("fix", SAMPLES / "scan.pdf", tmp_path) == 0
    assert "4 pages: " in capsys.readouterr().err
    assert run("detect", "--json", tmp_path / "scan.pdf") == 0
    pages = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [off_by(page["angle"], 0) < 0.1 for page in pages] == [True] * 4
    assert list(pages[0]) == ["file", "page", "angle", "turn", "skew", "confidence", "status"]


@pytest.mark.parametrize("jobs", [1, 2, 8])
def test_detect_keeps_the_order_and_goes_on_after_a_bad_file(tmp_path, capsys, jobs):
    paths = [tmp_path / f"{angle}.jpg" for angle in (0, 90, 180, 270)]
    for path in paths:
        text_page(int(path.stem)).save(path)
    assert run("detect", *paths, tmp_path / "missing.png", *paths, "--jobs", jobs) == 3
    header, *rows = (line.split() for line in capsys.readouterr().out.splitlines())
    assert [row[header.index("turn")] for row in rows] == ["0", "90", "180", "270"] * 2


def test_starting_the_command_imports_no_engine():
    code = "import sys, ocr_orient_adapters.cli; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not modules & {"torch", "onnxruntime", "pikepdf", "pypdfium2", "ray", "rich"}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("odd", [1, 3, 5]),
        ("EVEN,1", [1, 2, 4]),
        ("4-, 1 - 2", [1, 2, 4, 5]),
        ("5-99999999999", [5]),
    ],
)
def test_page_ranges(text, numbers):
    assert Options(pages=text).page_numbers(5) == numbers


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "out.pdf --in-place",
        "out.pdf --pages 0",
        "out.pdf --pages 3-1",
        "out.pdf --pages 7",
        "out.pdf --angle nan",
        "out.pdf --angle 3 --no-deskew",
        "out.pdf --angle 90 --apply r.csv",
        "out.pdf --dpi 200",
        "out.pdf --ray",
        "out.pdf --report r.txt",
        "out.webp",
    ],
)
def test_options_without_effect_are_refused(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    scan_pdf(tmp_path / "in.pdf", [None])
    assert run("fix", "in.pdf", *arguments.split()) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert set(listing(tmp_path)) == {"in.pdf"}


def png_that_claims(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + zlib.crc32(header).to_bytes(4) + b"\0\0\0\0IDAT"


def sample(path):
    """A small file of the type that its name says, with two pages if it can hold them."""
    if path.suffix == ".pdf":
        return scan_pdf(path, [90, 2], "ccitt").read_bytes()
    page = text_page(92, dpi=60)
    two = {"save_all": True, "append_images": [page], "compression": "tiff_lzw"}
    page.save(path, **two if path.suffix == ".tif" else {})
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.pdf", None, "No such file"),
        ("empty.pdf", b"", "empty"),
        ("letter.pdf", b"Dear Sir", "not a supported type"),
        ("giant.png", png_that_claims(50_000, 50_000), "the limit is"),
        *(
            (f"cut.{suffix}", 0.7, "truncated")
            for suffix in ("pdf", "jpg", "png", "tif", "webp", "bmp")
        ),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_old_output(tmp_path, capsys, name, content, cause):
    source, target = tmp_path / name, tmp_path / f"old-{name}"
    if isinstance(content, float):
        content = (whole := sample(source))[: int(len(whole) * content)]
    if content is not None:
        source.write_bytes(content)
    target.write_text("earlier")
    before = listing(tmp_path)
    assert run("fix", source, target) == 3
    [line] = capsys.readouterr().err.splitlines()
    assert name in line
    assert cause in line
    assert listing(tmp_path) == before


@pytest.mark.parametrize("suffix", ["pdf", "jpg", "png", "tif", "webp", "bmp"])
def test_flipped_bytes_end_in_a_result_or_a_refusal(tmp_path, suffix):
    source, target = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
    whole, draw = sample(source), random.Random(0)
    for _ in range(12):
        damaged = bytearray(whole)
        for _ in range(3):  # Headers and directories lie near the two ends.
            damaged[draw.choice((1, -1)) * draw.randrange(600)] = draw.randrange(256)
        source.write_bytes(damaged)
        target.unlink(missing_ok=True)
        code = run("fix", source, target, "--angle", 91)
        assert (code, len(listing(tmp_path))) in ((0, 2), (3, 1))
        assert source.read_bytes() == damaged


@pytest.mark.parametrize("suffix", ["pdf", "png", "tif"])
def test_a_full_disk_leaves_everything_as_it_was(tmp_path, suffix):
    source = tmp_path / f"in.{suffix}"
    original = sample(source)

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    process = spawn("fix", source, "--in-place", "--angle", "90", preexec_fn=little_room)
    [line] = process.communicate()[1].splitlines()
    assert (process.returncode, f"{source}: cannot write" in line) == (5, True)
    assert listing(tmp_path) == {source.name: original}


def test_targets_that_cannot_be_written(tmp_path):
    source = scan_pdf(tmp_path / "in.pdf", [None])
    os.mkfifo(tmp_path / "pipe")
    assert run("fix", source, source / "out.pdf") == 5
    assert run("fix", source, tmp_path / "pipe") == 5


def test_passwords(tmp_path, capsys):
    paths = tmp_path / "in.pdf", tmp_path / "out.pdf"
    scan_pdf(paths[0], [None], encryption=pikepdf.Encryption("owner", "sesame"))
    assert run("fix", *paths) == run("fix", *paths, "--password", "wrong") == 4
    assert "in.pdf: the password is wrong" in capsys.readouterr().err
    ours, theirs = pty.openpty()
    process = spawn("fix", *paths, stdin=theirs, stderr=theirs)
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        screen = b""
        while b"Password: " not in screen:
            screen += terminal.read(999)
        terminal.write(b"sesame\n")
        while b"1 page:" not in screen:
            screen += terminal.read(999)
        assert process.wait() == 0
    assert b"sesame" not in screen
    assert b"pages" in screen  # The progress bar.
