"""Which pages of a PDF are turned, and by what evidence."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

import ocr_orient
from ocr_orient_adapters.documents import open_document
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.pdf import fix_pdf, rasterizers
from tests.files.builders import (
    add_page,
    add_scan,
    image_bytes,
    image_stream,
    off_by,
    render,
    scan_pdf,
    typeset,
)
from tests.pages import text_page


@pytest.fixture
def fixed(tmp_path):
    def fix(pdf, **options):
        pdf.save(tmp_path / "in.pdf")
        return fix_pdf(tmp_path / "in.pdf", tmp_path / "out.pdf", **options).pages

    return fix


@pytest.fixture
def no_rendering(monkeypatch):
    monkeypatch.setattr(rasterizers, "_pdfium", lambda *_: pytest.fail("rendered"))


@pytest.mark.parametrize("codec", ["jpeg", "ccitt", "jpx", "flate", "raw"])
def test_scan_comes_out_upright_with_its_images_untouched(tmp_path, codec):
    source, target = scan_pdf(tmp_path / "in.pdf", [92.5], codec), tmp_path / "out.pdf"
    [page] = fix_pdf(source, target).pages
    assert off_by(page.correction, 92.5) < 0.1
    assert off_by(ocr_orient.detect(render(target, scale=2)).angle, 0) < 0.1
    assert image_bytes(target) == image_bytes(source)
    assert target.stat().st_size < source.stat().st_size + 400


def test_every_turn_under_every_rotate(fixed, tmp_path, no_rendering):
    pdf = pikepdf.new()
    cases = [(turn, rotate) for turn in (0, 90, 180, 270) for rotate in (0, 90, -180, 630)]
    for turn, rotate in cases:
        add_scan(pdf, text_page(turn)).Rotate = rotate
    assert [p.correction for p in fixed(pdf, jobs=2)] == [sum(case) % 360 for case in cases]
    with pikepdf.open(tmp_path / "out.pdf") as out:
        assert [page.rotation for page in out.pages] == [-turn % 360 for turn, _ in cases]


def test_inherited_rotate_changes_only_on_the_page_that_needs_it(fixed, tmp_path):
    pdf = pikepdf.new()
    add_page(pdf, typeset(0))
    add_page(pdf, typeset(270))
    pdf.Root.Pages.Rotate = 90
    fixed(pdf)
    with pikepdf.open(tmp_path / "out.pdf") as out:
        assert [page.rotation for page in out.pages] == [0, 90]


def test_fixing_a_fixed_file_copies_it(tmp_path):
    source = scan_pdf(tmp_path / "in.pdf", [0, 181.3, None, 265, 20])
    once, twice = tmp_path / "once.pdf", tmp_path / "twice.pdf"
    assert [page.changed for page in fix_pdf(source, once).pages] == [0, 1, 0, 1, 1]
    assert not fix_pdf(once, twice).changed
    assert twice.read_bytes() == once.read_bytes()


@pytest.mark.parametrize(("forced", "correction"), [(0.5, 0), (3, 357)])
def test_a_deskewed_page_is_moved_again_only_for_more_than_a_degree(tmp_path, forced, correction):
    fix_pdf(scan_pdf(tmp_path / "in.pdf", [0]), tmp_path / "once.pdf", angle=forced)
    [page] = fix_pdf(tmp_path / "once.pdf", tmp_path / "twice.pdf").pages
    assert off_by(page.correction, correction) < 0.1


def test_a_slight_skew_is_corrected_only_if_that_levels_the_page(tmp_path, monkeypatch):
    paths = scan_pdf(tmp_path / "in.pdf", [90.5]), tmp_path / "out.pdf"
    assert off_by(fix_pdf(*paths).pages[0].correction, 90.5) < 0.05
    stubborn = ocr_orient.Detection(90.5, 1.0, ocr_orient.Status.SURE)
    monkeypatch.setattr(ocr_orient.Orienter, "detect", lambda *_: stubborn)
    assert fix_pdf(*paths).pages[0].correction == 90


def test_no_deskew_only_turns(tmp_path):
    source = scan_pdf(tmp_path / "in.pdf", [93, 2])
    report = fix_pdf(source, tmp_path / "out.pdf", deskew=False)
    assert [page.correction for page in report.pages] == [90, 0]


def test_born_digital_pages_are_turned_by_their_text_and_never_deskewed(fixed, no_rendering):
    pdf = pikepdf.new()
    watermark = "q .7 .7 -.7 .7 100 100 cm BT /F 90 Tf (DRAFT) Tj ET Q "
    hidden = "q 3 Tr " + typeset(90, lines=40) + "Q "
    off_the_page = "q 1 0 0 1 900 0 cm " + typeset(90, lines=40) + "Q "
    for content in (
        typeset(90),
        typeset(3),
        typeset(184),
        watermark + hidden + off_the_page + typeset(),
    ):
        add_page(pdf, content)
    add_page(pdf, typeset().replace("/F 11", "/F -11"))
    form = pdf.make_stream(typeset().encode(), Subtype=Name.Form, BBox=[0, 0, 595, 842])
    add_page(pdf, "0 1 -1 0 720 120 cm /X Do", XObject=Dictionary(X=form))
    pages = fixed(pdf)
    assert [page.correction for page in pages] == [90, 0, 180, 0, 180, 270]
    assert {page.status for page in pages} == {"sure"}


def test_mixed_mirrored_and_blank_pages_stay(fixed, tmp_path):
    pdf = pikepdf.new()
    add_page(pdf, typeset(90) + typeset(180))
    add_page(pdf, "-1 0 0 1 595 0 cm " + typeset())
    add_page(pdf, "")
    assert [page.status for page in fixed(pdf)] == ["mixed", "mixed", "no_text"]
    assert (tmp_path / "out.pdf").read_bytes() == (tmp_path / "in.pdf").read_bytes()


def test_a_scan_is_judged_by_its_pixels_under_a_stamp_or_an_ocr_layer(fixed):
    pdf = pikepdf.new()
    add_scan(pdf, text_page(180), over="BT /F 12 Tf 30 820 Td (Received 3 May, copy 17) Tj ET")
    add_scan(pdf, text_page(180), over="3 Tr " + typeset())
    assert [page.correction for page in fixed(pdf)] == [180, 180]


def test_a_sideways_stamp_does_not_turn_a_small_upright_scan(fixed):
    pdf = pikepdf.new()
    stamp = "0 1 -1 0 20 300 cm BT /F 7 Tf (Downloaded on 3 May) Tj ET"
    scan = Dictionary(Scan=image_stream(pdf, text_page()))
    add_page(pdf, f"q 380 0 0 540 100 150 cm /Scan Do Q {stamp}", XObject=scan)
    assert not fixed(pdf)[0].changed


def test_a_layered_scan_whose_text_is_only_in_the_mask(fixed):
    pdf = pikepdf.new()
    page = add_scan(pdf, Image.new("L", text_page(90).size, 20))
    page.Resources.XObject.Scan.SMask = image_stream(pdf, text_page(90).point(lambda v: 255 - v))
    assert fixed(pdf)[0].correction == 90


@pytest.mark.parametrize(
    "placement",
    ["595 0 0 842 0 0", "0 500 -590 0 592 100", "-595 0 0 842 595 0", "590 30 -42 840 20 -15"],
)
@pytest.mark.parametrize("codec", ["jpeg", "ccitt", "inverted", "stencil"])
def test_the_quick_view_is_what_a_viewer_shows(tmp_path, placement, codec, no_rendering):
    pdf = pikepdf.new()
    scan = Dictionary(Scan=image_stream(pdf, text_page(), "jpeg" if codec == "jpeg" else "ccitt"))
    if codec == "inverted":
        scan.Scan.Decode = [1, 0]
    if codec == "stencil":
        scan.Scan.ImageMask = True
        del scan.Scan.ColorSpace
    page = add_page(pdf, f"{placement} cm /Scan Do", XObject=scan)
    page.CropBox, page.Rotate = [-10, -20, 600, 860], 270
    page.MediaBox = [-50, -50, 700, 900]
    pdf.save(tmp_path / "in.pdf")
    with open_document(tmp_path / "in.pdf", Options()) as document:
        quick = Image.fromarray(document.page(1).view)
    shown = Image.fromarray(render(tmp_path / "in.pdf", scale=2)).convert("L")
    quick, shown = (np.ravel(image.resize((88, 61))) for image in (quick, shown))
    assert np.corrcoef(quick, shown)[0, 1] > 0.99


@pytest.mark.parametrize("rasterizer", ["pdfium", "pymupdf", "pdf2image"])
def test_rasterizers_give_the_same_decisions(fixed, rasterizer):
    pytest.importorskip(rasterizer.replace("pdfium", "pypdfium2"))
    pdf = pikepdf.new()
    add_scan(pdf, text_page(178), "ccitt").Rotate = 90
    page = add_scan(pdf, text_page(1.5))
    page.CropBox, page.UserUnit = [40, 60, 560, 800], 3
    pages = fixed(pdf, rasterizer=rasterizer)
    assert [page.correction for page in pages] == pytest.approx([268, 1.5], abs=0.06)


def test_a_huge_page_is_rendered_small(tmp_path):
    pdf = pikepdf.new()
    add_page(pdf, "0 0 9000 9000 re f", (14400, 14400)).UserUnit = 1000
    pdf.save(tmp_path / "in.pdf")
    with open_document(tmp_path / "in.pdf", Options()) as document:
        assert document.page(1).view.size < 3e6


def test_threads_may_fix_pdfs_at_once(tmp_path):
    source = scan_pdf(tmp_path / "in.pdf", [90, 180], "ccitt")
    with ThreadPoolExecutor(4) as pool:
        reports = pool.map(lambda n: fix_pdf(source, tmp_path / f"{n}.pdf"), range(4))
    assert [[page.correction for page in report.pages] for report in reports] == [[90, 180]] * 4
