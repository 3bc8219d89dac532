from importlib.util import find_spec

import numpy as np
import pytest

from ocr_orient.errors import EngineError
from ocr_orient.lines import LineClassifier
from ocr_orient_adapters import paddle, rapidocr
from ocr_orient_adapters.line_turns import line_turns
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


def test_a_doubtful_line_is_turned_only_on_a_page_that_has_clearly_turned_ones():
    classifier, upright = LineClassifier(), [crop(text) for text in LINES] * 6
    digits = [crop(str(number), 180, size=8 + number % 5) for number in range(10, 400)]
    found = classifier.classify(digits, neighbours=False)
    doubtful = next(
        c for c, f in zip(digits, found, strict=True) if f.turn and 0.92 < f.confidence < 0.99
    )
    clear = crop("Checked by the engineer", 180)

    def turns(crops):
        return [turn for turn, _ in line_turns(classifier, crops, quarters=False)]

    assert turns([doubtful]) == [180]
    assert turns([*upright, doubtful]) == [0] * 25
    assert turns([*upright, doubtful, clear]) == [0] * 24 + [180, 180]


def test_another_object_is_refused():
    with pytest.raises(EngineError, match="RapidOCR"):
        rapidocr.attach(object())
