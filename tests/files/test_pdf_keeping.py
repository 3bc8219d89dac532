"""What a corrected PDF keeps. Angles are forced, so that only the writing is under test."""

import subprocess

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name

from ocr_orient.errors import PasswordError
from ocr_orient_adapters.pdf import fix_pdf
from tests.files.builders import (
    add_page,
    add_scan,
    image_bytes,
    render,
    run,
    scan_pdf,
    sign,
    text_of,
    typeset,
)
from tests.pages import text_page

RED_SPOT = "q 1 0 0 rg 100 700 20 10 re f Q "


@pytest.fixture
def paths(tmp_path):
    return tmp_path / "in.pdf", tmp_path / "out.pdf"


def where(pixels, colour):
    """The x and y of the pixels of about this colour."""
    return np.argwhere(np.abs(pixels.astype(int) - colour).max(axis=2) < 100)[:, ::-1] + 0.5


def darkness(pixels):
    return (255 - pixels.astype(int)).sum()


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("angle", [4, 266, 140])
def test_the_reported_matrix_says_where_content_lands(paths, rotate, angle):
    pdf = pikepdf.new()
    page = add_page(pdf, RED_SPOT)
    page.MediaBox, page.CropBox, page.Rotate = [-40, 20, 600, 900], [30, 50, 500, 800], rotate
    pdf.save(paths[0])
    [record] = fix_pdf(*paths, angle=angle).pages
    before, after = (where(render(path), (255, 0, 0)).mean(axis=0) for path in paths)
    matrix = np.array(record.matrix)
    assert matrix @ [*before, 1] == pytest.approx(after, abs=1)
    assert np.degrees(np.arctan2(matrix[0, 1], matrix[0, 0])) % 360 == pytest.approx(angle)


@pytest.mark.parametrize(
    ("marks", "grows"),
    [
        ("100 100 400 600 re f", False),
        ("0 830 60 12 re f", False),  # It would be cut off, but there is room to slide it in.
        ("0 830 60 12 re 535 0 60 12 re 0 0 9 9 re 586 833 9 9 re f", True),
    ],
)
def test_the_paper_grows_only_to_keep_ink(paths, marks, grows):
    pdf = pikepdf.new()
    add_page(pdf, marks)
    pdf.save(paths[0])
    fix_pdf(*paths, angle=5)
    before, after = (render(path, scale=3) for path in paths)
    assert (before.shape != after.shape) == grows
    assert darkness(after) == pytest.approx(darkness(before), rel=0.02)


def test_what_the_cropbox_hid_stays_hidden(paths):
    pdf = pikepdf.new()
    add_page(pdf, "1 0 0 rg 0 0 595 95 re f").CropBox = [0, 100, 595, 842]
    pdf.save(paths[0])
    fix_pdf(*paths, angle=10)
    assert not len(where(render(paths[1]), (255, 0, 0)))


@pytest.mark.parametrize(
    "content", ["1 0 0 1 9 0 cm Q Q " + RED_SPOT, "q q 1 0 0 1 9 0 cm " + RED_SPOT]
)
def test_shared_and_unbalanced_content(paths, content):
    pdf = pikepdf.new()
    shared = pdf.make_indirect(Array([pdf.make_stream(content.encode())]))
    for _ in range(2):
        add_page(pdf, "").Contents = shared
    pdf.save(paths[0])
    [record] = fix_pdf(*paths, angle=8, pages="1").pages
    before, after = (where(render(path), (255, 0, 0)).mean(axis=0) for path in paths)
    assert np.array(record.matrix) @ [*before, 1] == pytest.approx(after, abs=1)
    assert np.array_equal(render(paths[0], 2), render(paths[1], 2))


def test_patterns_turn_with_the_page(paths):
    pdf = pikepdf.new()
    tile = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 595, "YStep": 842}
    pattern = pdf.make_stream(RED_SPOT.encode(), BBox=[0, 0, 595, 842], Resources={}, **tile)
    add_page(pdf, "/Pattern cs /P scn 0 0 595 842 re f", Pattern=Dictionary(P=pattern))
    pdf.save(paths[0])
    [record] = fix_pdf(*paths, angle=8).pages
    before, after = (where(render(path), (255, 0, 0)).mean(axis=0) for path in paths)
    assert np.array(record.matrix) @ [*before, 1] == pytest.approx(after, abs=1.5)


@pytest.mark.parametrize("subtype", ["/Highlight", "/Square", "/Stamp"])
def test_an_appearance_still_covers_the_same_words(paths, subtype):
    pdf = pikepdf.new()
    # Shared between the pages, turned by its own matrix, and stretched by its rectangle.
    look = pdf.make_stream(b"0 0 1 rg 0 0 5 7 re f", Subtype=Name.Form, BBox=[0, 0, 5, 7])
    look.Matrix = [0, 1, -1, 0, 0, 0]
    for _ in range(2):
        mark = Dictionary(Subtype=Name(subtype), Rect=[300, 712, 100, 700], AS=Name.On, F=4)
        mark.AP = Dictionary(N=Dictionary(On=look))
        add_page(pdf, "1 0 0 rg 100 700 200 12 re f").Annots = [pdf.make_indirect(mark)]
    pdf.save(paths[0])
    fix_pdf(*paths, angle=6, pages="1")
    words = where(render(paths[1], scale=2, annotations=False), (255, 0, 0))
    covered = where(render(paths[1], scale=2), (0, 0, 255))
    assert len(set(map(tuple, words)) ^ set(map(tuple, covered))) < 0.05 * len(words)
    assert np.array_equal(render(paths[0], 2), render(paths[1], 2))


def test_links_ink_and_destinations_follow_the_content(paths):
    pdf = pikepdf.new()
    page, spot = add_page(pdf, RED_SPOT), [110, 705]
    shared = pdf.make_indirect(Array([page.obj, Name.XYZ, *spot, 2]))
    action = Dictionary(S=Name.GoTo, D=[page.obj, Name.FitR, 100, 700, 120, 710])
    page.Annots = [
        Dictionary(Subtype=Name.Link, Rect=[100, 700, 120, 710], QuadPoints=spot * 4, A=action),
        Dictionary(Subtype=Name.Ink, Rect=[100, 700, 120, 710], InkList=[spot * 2], F=2),
        Dictionary(Subtype=Name.Text, Rect=[100, 695, 120, 715], F=2),
        None,
    ]
    pdf.Root.OpenAction = shared
    pdf.Root.Dests = Dictionary(again=shared, top=[page.obj, Name.XYZ, None, 705, None])
    pdf.save(paths[0])
    fix_pdf(*paths, angle=6)
    x, y = where(render(paths[1], annotations=False), (255, 0, 0)).mean(axis=0)
    with pikepdf.open(paths[1]) as out:
        link, ink, note, _ = out.pages[0].Annots
        moved = (link.Rect, link.QuadPoints, ink.InkList[0], note.Rect, list(link.A.D)[2:])
        for points in (*moved, list(out.Root.OpenAction)[2:4]):
            middle = np.reshape([float(value) for value in points], (-1, 2)).mean(axis=0)
            assert middle == pytest.approx((x, 842 - y), abs=1)
        assert note.Rect[2] - note.Rect[0] == pytest.approx(20)
        assert list(out.Root.Dests.top)[2::2] == [None, None]
        assert out.Root.OpenAction[4] == 2


def test_everything_around_the_pages_survives(paths):
    pdf = pikepdf.new()
    page = add_scan(pdf, text_page(), over="/P <</MCID 0>> BDC 3 Tr " + typeset() + "EMC")
    pdf.attachments["data.txt"] = b"attached"
    pdf.Root.StructTreeRoot = Dictionary(K=Dictionary(S=Name.P, Pg=page.obj, K=0))
    pdf.Root.OCProperties = Dictionary(OCGs=[Dictionary(Name="layer")], D=Dictionary())
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Start", 0))
    with pdf.open_metadata() as metadata:
        metadata.update({"pdfaid:part": "2", "pdfaid:conformance": "B", "dc:title": "Minutes"})
    pdf.save(paths[0], object_stream_mode=pikepdf.ObjectStreamMode.generate)
    fix_pdf(*paths, angle=182)
    with pikepdf.open(paths[0]) as before, pikepdf.open(paths[1]) as out:
        assert out.Root.Metadata.read_raw_bytes() == before.Root.Metadata.read_raw_bytes()
        assert dict(out.docinfo) == dict(before.docinfo)
        assert out.attachments["data.txt"].get_file().read_bytes() == b"attached"
        assert out.Root.StructTreeRoot.K.Pg.objgen == out.pages[0].obj.objgen
        assert out.Root.OCProperties.OCGs[0].Name == "layer"
        assert out.open_outline().root[0].title == "Start"
    assert text_of(paths[1]) == text_of(paths[0]) != [[]]
    assert subprocess.run(["qpdf", "--check", paths[1]], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("revision", "user", "given"),
    [(6, "open", "open"), (6, "open", "owner"), (4, "", "for another file"), (3, "clé", "clé")],
)
def test_encryption_is_kept(paths, revision, user, given):
    allow = pikepdf.Permissions(extract=False, modify_assembly=False)
    modern = revision > 3
    lock = pikepdf.Encryption("owner", user, revision, allow, aes=modern, metadata=modern)
    scan_pdf(paths[0], [0], encryption=lock)
    assert fix_pdf(*paths, angle=92, password=given).changed
    key = user.encode("latin-1")
    with pikepdf.open(paths[0], password=key) as old, pikepdf.open(paths[1], password=key) as new:
        assert (new.allow, new.encryption.R) == (old.allow, revision)
    assert image_bytes(paths[1], "owner") == image_bytes(paths[0], "owner")
    if user:
        with pytest.raises(PasswordError):
            fix_pdf(paths[1], paths[0])


def test_a_signed_file_is_copied_until_the_user_insists(paths, capsys):
    sign(scan_pdf(paths[0], [0, 0, 0]))
    assert run("fix", *paths, "--angle", 0) == 0
    assert run("fix", *paths, "--angle", 90, "--pages", "2-") == 8
    assert "pages 2-3 would need turning. --break-signatures" in capsys.readouterr().err
    original = paths[0].read_bytes()
    assert paths[1].read_bytes() == original
    assert run("fix", paths[0], "--in-place", "--angle", 90, "--break-signatures") == 0
    assert paths[0].read_bytes() != original == paths[0].with_suffix(".pdf.orig").read_bytes()


def test_an_empty_signature_field_is_no_signature(paths):
    pdf = pikepdf.new()
    add_page(pdf, typeset(90))
    pdf.Root.AcroForm = Dictionary(SigFlags=1, Fields=[Dictionary(FT=Name.Sig, T="here")])
    pdf.save(paths[0])
    assert fix_pdf(*paths).changed


def test_slight_damage_that_viewers_forgive(paths):
    data = scan_pdf(paths[0], [0]).read_bytes()
    paths[0].write_bytes(b"junk\n" + data[: data.rindex(b"startxref")] + b"startxref\n7\n%%EOF")
    assert "rebuilt" in fix_pdf(*paths, angle=90).message
    assert render(paths[1]).shape[:2] == render(paths[0]).shape[1::-1]
