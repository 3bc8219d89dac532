"""CSV as people save it."""

import pytest

from ocr_orient import InputError
from ocr_orient.manifest import read_manifest
from ocr_orient.tables import read_table, write_table


@pytest.mark.parametrize(
    "text",
    [
        'file,angle,text\nscans/é.png,1.5,"a, b"\nblank.png,,\n',
        "\ufeffFile;Angle;Text\r\nscans\\é.png;1,5;a, b\r\n;;\r\nblank.png\r\n",
        "sep=;\nfile;angle;text;;\nscans/é.png;1,5°;a, b;;\nfile;angle;text\nblank.png;;\n",
        "Labels, May\n\nTEXT\t angle \tfile\na, b\t1.5\tscans/é.png\n\t\tblank.png",
        'file, angle, text\rscans/é.png, "1,5", "a, b"\rblank.png, ,\r',
    ],
)
def test_every_spelling_gives_the_same_manifest(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    rows = [(row.file, row.angle, row.text) for row in read_manifest(tmp_path / "m.csv")]
    assert rows == [(tmp_path / "scans/é.png", 1.5, "a, b"), (tmp_path / "blank.png", None, "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,angle\na.png,1,5\n", "line 2: more cells than columns"),
        (b"file,angle\n\na.png,nan\n", "line 3: angle is 'nan'"),
        (b"file,angle\n,90\n", "line 2: file is empty"),
        (b'file,angle,text\na.png,0,"open\nb.png,0,x\n', "stray quote"),
        (b"file,angle,Angle\n", "two columns are called angle"),
        (b"name,turn\n", "columns file, angle"),
        ("file,angle\né.png,0".encode("cp1252"), "save it as CSV UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, content, cause):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "m.csv")


def test_text_is_no_formula_and_reads_back(tmp_path):
    texts = ["=1+1", "-a.pdf", "@x", "'=quoted", "it's", 'two\n"lines"']
    content = write_table([{"text": text, "skew": -1.5} for text in texts], ["text", "skew"])
    assert b"\r\n'=1+1,-1.5\r\n" in content
    (tmp_path / "t.csv").write_bytes(content)
    assert [row["text"] for row in read_table(tmp_path / "t.csv", ["text"])] == texts
