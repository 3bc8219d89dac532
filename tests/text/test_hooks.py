from importlib.util import find_spec

import numpy as np
import pytest

from ocr_orient.errors import EngineError
from ocr_orient_adapters import paddle, rapidocr
from tests.offline_paddle import offline_paddle
from tests.text.lettering import crop

LINES = {
    "Section through the pier": (0, 20, 20),
    "Height above low water": (90, 20, 90),
    "Checked by the engineer": (180, 20, 430),
    "Timber piles at 240 cm": (270, 360, 90),
}


@pytest.fixture(scope="module")
def drawing():
    page = np.full((480, 420, 3), 255, np.uint8)
    for text, (turn, x, y) in LINES.items():
        line = crop(text, turn, size=24)
        page[y : y + line.shape[0], x : x + line.shape[1]] = line[..., None]
    return page


@pytest.mark.skipif(not all(map(find_spec, ("paddleocr", "rapidocr"))), reason="needs PaddleOCR")
def test_paddleocr_reads_every_direction_with_the_hook(drawing, tmp_path):
    ocr = offline_paddle(tmp_path)
    assert len(set(ocr.predict(drawing)[0]["rec_texts"]) & set(LINES)) < 4
    paddle.attach(ocr)
    assert set(ocr.predict(drawing)[0]["rec_texts"]) == set(LINES)
    (without,) = ocr.predict(drawing, use_textline_orientation=False)
    assert set(without["textline_orientation_angles"]) == {-1}


def test_rapidocr_reads_every_direction_with_the_hook(drawing):
    params = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
    engine = rapidocr.attach(pytest.importorskip("rapidocr").RapidOCR(params=params))
    assert set(engine(drawing).txts) == set(LINES)
    short = np.dstack([crop("47", 90)] * 3)
    assert engine(short, use_det=False).txts == ("47",)


def test_another_object_is_refused():
    with pytest.raises(EngineError, match="RapidOCR"):
        rapidocr.attach(object())
