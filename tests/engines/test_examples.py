"""The examples that users copy, run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest

from tests.engines.notes import DPI, TEXT, note, run

ROOT = Path(__file__).parents[2]
PAGES = "\n".join((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/engines.md"))


def examples(language, marker):
    """Each different block that has the marker. The README repeats those of the manual."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```", PAGES, re.DOTALL | re.MULTILINE)
    found = sorted({block for block in blocks if marker in block})
    assert found
    return pytest.mark.parametrize("example", found, ids=range(len(found)))


@pytest.fixture(autouse=True)
def _beside_a_scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    note(95).save("scan.png")
    note(95).save("scan.pdf", resolution=DPI)
    Path("scan.txt").write_text(TEXT)


def searchable_text():
    with pypdfium2.PdfDocument("searchable.pdf") as pdf:
        return pdf[0].get_textpage().get_text_range()


@examples("python", "ocr_orient_adapters.paddle import attach")
def test_paddle(example, paddle_options, monkeypatch, capsys):
    import paddleocr

    stock = paddleocr.PaddleOCR
    monkeypatch.setattr(paddleocr, "PaddleOCR", lambda **own: stock(**own | paddle_options))
    exec(example, {})
    assert "Harbour Committee" in capsys.readouterr().out


@examples("python", "ocr_orient_adapters.tesseract")
def test_tesseract(example, pytesseract, capsys):
    exec(example, {})
    assert "Harbour Committee" in capsys.readouterr().out


@examples("python", "ocr_orient_adapters.ocrmypdf")
def test_ocrmypdf_from_python(example, pytesseract):
    pytest.importorskip("ocrmypdf")
    exec(example, {})
    assert "Harbour Committee" in searchable_text()


@examples("sh", "ocrmypdf --plugin")
def test_ocrmypdf_from_the_shell(example, pytesseract):
    pytest.importorskip("ocrmypdf")
    subprocess.run([sys.executable, "-m", *shlex.split(example)], check=True)
    assert "Harbour Committee" in searchable_text()


@examples("sh", "ocr-orient compare scan.png")
def test_compare(example, pytesseract, capsys):
    code, out, _ = run(capsys, *shlex.split(example)[1:])
    assert code == 0 and float(re.search(r"^ocr-orient +([\d.]+)", out, re.MULTILINE)[1]) < 2
