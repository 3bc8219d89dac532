import copy
import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from ocr_orient import Status, angles
from ocr_orient.errors import EngineError
from ocr_orient_adapters import paddle
from ocr_orient_adapters.engine import bgr
from ocr_orient_adapters.paddle import PaddleAdapter, attach, hook
from tests.engines.notes import ANGLES, Told, ink_share, note, reads_well


@pytest.fixture(scope="module")
def stock(paddle_options):
    from paddleocr import PaddleOCR

    return PaddleOCR(**paddle_options)


@pytest.fixture
def ocr(stock):
    """A fresh PaddleOCR to hook, which shares the loaded models."""
    fresh = copy.copy(stock)
    fresh.paddlex_pipeline = twin(stock.paddlex_pipeline)
    fresh.paddlex_pipeline._pipeline = twin(stock.paddlex_pipeline._pipeline)
    return fresh


def twin(pipeline):
    other = object.__new__(type(pipeline))
    vars(other).update(vars(pipeline))
    return other


def text(result):
    return "\n".join(result["rec_texts"])


@pytest.mark.parametrize("angle", ANGLES)
def test_a_turned_page_is_read_and_its_boxes_lead_back(ocr, angle):
    (result,) = attach(ocr).predict(bgr(note(angle)), use_doc_unwarping=False)
    assert reads_well(text(result))
    assert abs(angles.difference(paddle.detection(result).angle, angle)) < 0.3
    ink, area = ink_share(note(angle), paddle.source_boxes(result))
    assert ink > 0.97 and area < 0.6
    stored = json.loads(json.dumps(result.json))["res"]["doc_preprocessor_res"]
    assert stored["angle"] == pytest.approx(angle, abs=0.3)


def test_an_upright_page_gives_exactly_the_stock_result(stock, ocr):
    (before,), (after,) = stock.predict(bgr(note())), attach(ocr).predict(bgr(note()))
    assert after["rec_texts"] == before["rec_texts"]
    assert np.array_equal(paddle.source_boxes(after), before["rec_polys"])


def test_paths_lists_and_pdfs_in_a_paddle_built_without_page_steps(paddle_options, tmp_path):
    from paddleocr import PaddleOCR

    ocr = attach(PaddleOCR(**paddle_options | {"use_doc_orientation_classify": False}))
    picture, pdf = str(tmp_path / "a.png"), str(tmp_path / "b.pdf")
    note(90).save(picture)
    note(180).save(pdf, save_all=True, append_images=[Image.new("L", (200, 200), 255)])
    results = ocr.predict([picture, pdf])
    assert [(r["input_path"], r["page_index"]) for r in results] == [
        (picture, None),
        (pdf, 0),
        (pdf, 1),
    ]
    assert [paddle.detection(result).turn for result in results[:2]] == [90, 180]
    assert all(reads_well(text(result)) for result in results[:2])
    assert paddle.detection(results[2]).status is Status.NO_TEXT
    assert paddle.source_boxes(results[2]).shape == (0, 4, 2)


def test_one_call_can_opt_out(ocr):
    blank = np.full((40, 90, 3), 255, np.uint8)
    (result,) = attach(ocr, Told(90)).predict(blank, use_doc_orientation_classify=False)
    assert result["doc_preprocessor_res"]["output_img"].shape == blank.shape
    with pytest.raises(EngineError, match="after attach"):
        paddle.detection(result)


def test_attaching_again_replaces_the_orienter(ocr):
    attach(attach(ocr, Told(90)), Told(270))
    (result,) = ocr.predict(np.full((40, 90, 3), 255, np.uint8))
    assert result["doc_preprocessor_res"]["output_img"].shape == (90, 40, 3)
    assert paddle.detection(result).angle == 270


def test_paddles_unwarping_runs_after_ours_and_then_refuses_boxes(ocr):
    inner = ocr.paddlex_pipeline._pipeline
    own = inner.doc_preprocessor_pipeline = twin(inner.doc_preprocessor_pipeline._pipeline)
    # No wheel carries the unwarping weights, so halving the page stands in for that one model.
    own.use_doc_unwarping = True
    own.doc_unwarping_model = lambda pages: [{"doctr_img": page[::2, ::2]} for page in pages]
    attach(ocr, Told(90))

    def shape(**options):
        (result,) = ocr.predict(np.full((80, 160, 3), 255, np.uint8), **options)
        return result["doc_preprocessor_res"]["output_img"].shape[:2], result

    size, result = shape()
    assert size == (80, 40) and paddle.detection(result).angle == 90
    with pytest.raises(EngineError, match="use_doc_unwarping=False"):
        paddle.source_boxes(result)
    assert shape(use_doc_unwarping=False)[0] == (160, 80)
    assert shape(use_doc_orientation_classify=False, use_doc_unwarping=True)[0] == (40, 80)


def test_unwarping_that_was_never_built_is_refused(ocr):
    with pytest.raises(EngineError, match="use_doc_unwarping=True"):
        attach(ocr).predict(bgr(note()), use_doc_unwarping=True)


def test_pp_structure_lays_out_the_corrected_page(paddle_options, monkeypatch):
    from paddleocr import PPStructureV3
    from paddlex.inference.pipelines.layout_parsing.pipeline_v2 import _LayoutParsingPipelineV2

    def one_block(pages, **_):
        for page in pages:
            whole = [0, 0, page.shape[1], page.shape[0]]
            yield {"boxes": [{"cls_id": 2, "label": "text", "score": 1.0, "coordinate": whole}]}

    # No wheel carries layout weights, so the layout models find one block. The OCR is real.
    monkeypatch.setattr(_LayoutParsingPipelineV2, "create_model", lambda *_, **__: one_block)
    kinds = ("seal", "table", "formula", "chart")
    off = {f"use_{kind}_recognition": False for kind in kinds} | {"use_region_detection": False}
    (result,) = attach(PPStructureV3(**paddle_options, **off)).predict(bgr(note(263)))
    assert "Harbour Committee" in result["parsing_res_list"][0].content
    assert paddle.detection(result).turn == 270
    assert ink_share(note(263), paddle.source_boxes(result))[0] > 0.97


def test_every_device_is_hooked(ocr):
    outer = ocr.paddlex_pipeline
    devices = outer._pipelines = [outer._pipeline, twin(outer._pipeline)]
    attach(ocr, Told(90))
    blank = np.full((40, 90, 3), 255, np.uint8)
    assert [paddle.detection(next(each.predict(blank))).turn for each in devices] == [90, 90]


def test_other_objects_and_versions_are_refused(ocr, monkeypatch):
    for other in (object(), SimpleNamespace(paddlex_pipeline=SimpleNamespace(_pipeline=object()))):
        with pytest.raises(EngineError, match=r"cannot attach.*pip install"):
            attach(other)
    monkeypatch.setattr(hook, "version", lambda _: "2.10.0")
    with pytest.raises(EngineError, match=r"needs PaddleOCR 3.*2\.10\.0"):
        attach(ocr)


def test_a_version_that_passes_the_hook_by_is_noticed(ocr):
    ocr.paddlex_pipeline._pipeline.predict = lambda pages, **_: [{"rec_texts": []}]
    with pytest.raises(EngineError, match="did not run our correction"):
        attach(ocr).predict(bgr(note()))


def test_the_adapter_takes_a_path_and_gives_boxes_in_both_images(stock, tmp_path):
    note(101).save(tmp_path / "page.png")
    adapter = PaddleAdapter(stock)
    result = adapter.recognize(tmp_path / "page.png")
    assert reads_well(result.text)
    assert ink_share(result.correction.image, result.boxes)[0] > 0.97
    assert ink_share(note(101), result.source_boxes)[0] > 0.97
