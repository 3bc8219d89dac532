import json
import sys

import pikepdf
import pytest
from PIL import Image

from ocr_orient_adapters.comparison.samples import samples
from ocr_orient_adapters.comparison.scores import Edits, Trial, count_edits, summary
from ocr_orient_adapters.options import Options
from tests.engines.notes import DPI, TEXT, note, run


def compare(capsys, *arguments):
    code, out, err = run(capsys, "compare", "--json", *arguments)
    assert code == 0, err
    return json.loads(out)


def cer(result):
    return {method: rates["cer"] for method, rates in result["total"].items()}


def test_edits_are_counted_after_nfkc_case_folding_and_collapsing_whitespace():
    assert count_edits("Straße  \N{LATIN SMALL LIGATURE FI}x\n", " STRASSE\tfix") == Edits(
        11, 0, 2, 0
    )
    assert count_edits("the cat sat", "the cart") == Edits(11, 4, 3, 2)


def test_rates_are_totals_over_totals_with_a_paired_interval():
    def trial(name, length, ours):
        edits = {
            "ours": Edits(length, ours, 1, 0),
            "none": Edits(length, ours + length // 10, 1, 1),
        }
        return Trial(name, 1, 0, edits, {"ours": 1, "none": 2})

    rates = summary([trial("long", 900, 0), trial("short", 100, 50)], "ours")
    assert (rates["ours"]["cer"], rates["none"]["cer"], rates["none"]["seconds"]) == (5, 15, 4)
    assert rates["none"]["cer_interval"] == [10, 60]
    assert rates["none"]["cer_minus_ours_interval"] == [10, 10]
    assert summary([trial("only", 10, 1)], "ours")["ours"]["cer_interval"] is None


def test_a_folder_with_truths_gives_tables_and_a_plot_despite_a_bad_file(
    pytesseract, capsys, tmp_path
):
    for name, angle, encoding in ("a", 180, "utf-16"), ("b", 200, "utf-8-sig"):
        note(angle).save(tmp_path / f"{name}.png")
        (tmp_path / f"{name}.txt").write_text(TEXT, encoding)
    (tmp_path / "c.png").write_text("not a picture")
    code, out, err = run(capsys, "compare", tmp_path, "--plot", tmp_path / "out" / "plot.png")
    assert code == 3 and "c.png" in err and len(err.splitlines()) == 1
    totals = {line[:14].strip(): line[14:].split() for line in out.split("\n\n")[1].splitlines()}
    rates = [float(totals[name][0]) for name in ("No correction", "Tesseract OSD", "ocr-orient")]
    assert rates[0] > rates[1] > 20 and rates[2] < 2
    assert "a.png" in out and Image.open(tmp_path / "out" / "plot.png").width > 500


def test_added_angles_without_a_truth_say_so(pytesseract, capsys, tmp_path):
    note().save(tmp_path / "page.png")
    result = compare(capsys, tmp_path / "page.png", "--angles", "0,180")
    assert [page["added_angle"] for page in result["pages"]] == [0, 180]
    assert cer(result)["none"] > 30 and cer(result)["ours"] == cer(result)["known"] == 0
    assert "own reading of the upright page" in result["notes"][0]


def test_a_turned_page_without_a_truth_is_not_taken_for_upright(pytesseract, capsys, tmp_path):
    note(180).save(tmp_path / "page.png")
    rates = cer(compare(capsys, tmp_path / "page.png"))
    assert rates["none"] > 50 and rates["ours"] < 2


def test_paddle_is_also_compared_with_its_own_classifier(paddle_options, capsys, tmp_path):
    (tmp_path / "paddle.json").write_text(json.dumps(paddle_options))
    note(180).save(tmp_path / "page.png")
    (tmp_path / "page.txt").write_text(TEXT)
    chosen = ("--engine", "paddle", "--paddle-options", tmp_path / "paddle.json")
    rates = cer(compare(capsys, tmp_path / "page.png", *chosen))
    assert rates["none"] > 50 and rates["ours"] < 2 and "own" in rates


def test_stock_paddle_names_the_framework_that_it_lacks(paddle_options, capsys, monkeypatch):
    import paddleocr

    monkeypatch.setattr(paddleocr, "PaddleOCR", lambda **_: pytest.fail("would download"))
    monkeypatch.setitem(sys.modules, "paddle", None)
    code, _, err = run(capsys, "compare", "page.png", "--engine", "paddle")
    assert code == 7 and "pip install paddlepaddle" in err


def test_one_missing_language_of_several_is_named(pytesseract, capsys):
    code, _, err = run(capsys, "compare", "page.png", "--lang", "eng+absent")
    assert code == 7 and "apt install tesseract-ocr-absent" in err


def test_a_born_digital_page_is_its_own_truth_but_an_ocr_layer_is_not(tmp_path):
    note().save(path := tmp_path / "a.pdf", resolution=DPI)
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        pdf.add_blank_page()
        font = pikepdf.Object.parse(b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>")
        for page, mode in zip(pdf.pages, (3, 0), strict=True):
            page.add_resource(font, pikepdf.Name.Font, pikepdf.Name.F)
            page.contents_add(b"BT /F 12 Tf %d Tr 50 50 Td (Set in type) Tj ET" % mode)
        pdf.save()
    found = [(sample.truth_from, sample.truth) for sample in samples(path, Options(dpi=50))]
    assert found == [("engine", ""), ("pdf", "Set in type")]


@pytest.mark.parametrize(("separator", "pages"), [("\f", [1, 2]), ("\n", [None])])
def test_one_truth_for_several_pages(pytesseract, capsys, tmp_path, separator, pages):
    note().save(tmp_path / "a.tif", save_all=True, append_images=[note()])
    (tmp_path / "a.txt").write_text(f"{TEXT}{separator}" * 2)
    result = compare(capsys, *tmp_path.iterdir())
    assert [page["page"] for page in result["pages"]] == pages and cer(result)["ours"] < 2


@pytest.mark.parametrize(
    ("option", "value"), [("--angles", "left"), ("--angles", "nan"), ("--plot", "plot.doc")]
)
def test_bad_options_are_refused_before_the_work(capsys, option, value):
    code, _, err = run(capsys, "compare", "absent.png", option, value)
    assert code == 2 and value in err
