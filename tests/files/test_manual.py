"""The manual's examples that need no OCR engine, run as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

from tests.curved import photo_of
from tests.files.builders import run

ROOT = Path(__file__).parents[2]
PAGES = ("command-line.md", "dewarping.md", "lines.md", "words.md")
TEXT = "\n".join((ROOT / "docs" / name).read_text("utf-8") for name in PAGES)
# The others need a cluster, or models that take hours to train.
COMMANDS = [
    line
    for line in re.findall(r"^ocr-orient (.*)", TEXT, re.MULTILINE)
    if "--ray" not in line and "--models" not in line
]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    pytest.importorskip("pillow_heif").register_heif_opener()
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "samples", folder / "samples")
    for name in ("scan.pdf", "duplex.pdf", "archive/scan.pdf"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / "samples/scan.pdf", folder / name)
    page = Image.open(ROOT / "samples/page.jpg")
    for name in ("page.jpg", "scan.png"):
        page.save(folder / name)
    for name in ("photo.heic", "word.png"):
        page.reduce(4).save(folder / name)
    for name in ("photo.jpg", "photos.pdf"):
        photo_of().save(folder / name)
    files = [{"file": "scan.pdf", "pages": [{"page": 1, "correction": 180}]}]
    (folder / "corrections.json").write_text(json.dumps({"format": 1, "files": files}))
    return folder


@pytest.fixture(autouse=True)
def _among_them(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "work"))


def sizes():
    return {path: path.stat().st_size for path in Path().iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_succeeds_and_gives_a_result(command, capsys):
    before = sizes()
    assert run(*shlex.split(command, comments=True)) == 0
    assert capsys.readouterr().out or sizes() != before


@pytest.mark.parametrize(
    "example",
    re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL),
    ids=lambda example: example.split()[1],
)
def test_a_python_example_gives_a_result(example, capsys):
    exec(example, names := {"__name__": "__main__"})
    assert capsys.readouterr().out or names["fixed"].transform.dewarped
