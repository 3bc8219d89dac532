import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocr_orient import InputError, runtime
from ocr_orient.lines import LineClassifier, cut_line
from ocr_orient.words import WordReader
from tests.text.lettering import TURNS, both_ways, column, crop, turned

TEXTS = (
    "Traffic grew for the third year in a row.",
    "WAREHOUSE",
    "keeper",
    "1,284.50",
    "2031-07-24",
)


@pytest.fixture(scope="module")
def classifier():
    return LineClassifier()


def turns(classifier, crops, **options):
    return [line.turn for line in classifier.classify(crops, **options)]


def test_lines_words_and_digits_get_their_turn_in_input_order(classifier):
    found = classifier.classify([crop(text, turn) for turn in TURNS for text in TEXTS])
    assert [line.turn for line in found] == [turn for turn in TURNS for _ in TEXTS]
    assert min(line.confidence for line in found) > 0.9


def test_a_line_gets_the_same_answer_alone_as_in_a_batch(classifier):
    crops = [crop(text, 180) for text in TEXTS] * 30
    alone = [classifier.classify([each])[0].confidence for each in crops[: len(TEXTS)]]
    together = [line.confidence for line in classifier.classify(crops, neighbours=False)]
    assert together == pytest.approx(alone * 30, abs=1e-4)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(8, 60), st.integers(8, 400), st.integers(0, 1000))
def test_turning_any_crop_turns_the_guess_with_it(classifier, height, width, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    found = classifier.classify([turned(noise, turn) for turn in TURNS], neighbours=False)
    assert len({(line.guess - turn) % 360 for line, turn in zip(found, TURNS, strict=True)}) == 1
    assert np.ptp([line.confidence for line in found]) < 1e-3


@pytest.mark.parametrize("turn", TURNS)
def test_a_line_that_reads_both_ways_follows_its_neighbours(classifier, turn):
    unclear = turned(both_ways("08"), turn)
    crops = [crop(TEXTS[0], turn), unclear, crop(TEXTS[1], turn)]
    assert turns(classifier, crops) == [turn] * 3
    assert turns(classifier, crops, neighbours=False) == [turn, 0, turn]


@pytest.mark.parametrize("text", ["0880", "SOS"])
def test_printed_palindromes_follow_their_neighbours(classifier, text):
    for turn in TURNS:
        crops = [crop(words, turn) for words in (TEXTS[0], text, TEXTS[1])]
        assert turns(classifier, crops) == [turn] * 3


def test_neighbours_that_disagree_settle_nothing(classifier):
    crops = [crop(TEXTS[0], 180), both_ways("08"), crop(TEXTS[1])]
    assert turns(classifier, crops) == [180, 0, 0]


def test_a_clear_line_ignores_its_neighbours(classifier):
    wanted = [180, 180, 180, 0, 180, 180]
    assert turns(classifier, [crop(TEXTS[0], turn) for turn in wanted]) == wanted


def test_an_upright_column_is_not_a_sideways_line(classifier):
    assert turns(classifier, [turned(column("GARAGE"), turn) for turn in TURNS]) == list(TURNS)


def test_paths_and_every_colour_mode_agree(classifier, tmp_path):
    gray = Image.fromarray(crop(TEXTS[0], 270))
    gray.save(tmp_path / "line.PNG")
    ink = Image.merge("LA", [Image.new("L", gray.size), Image.eval(gray, lambda v: 255 - v)])
    crops = [tmp_path / "line.PNG", ink, *(gray.convert(mode) for mode in ("RGB", "CMYK", "P"))]
    crops += [np.asarray(gray) / 255, 255 - np.asarray(gray.convert("RGB"))]
    assert turns(classifier, crops, neighbours=False) == [270] * len(crops)


def test_odd_sizes_get_an_answer(classifier):
    assert classifier.classify([]) == []
    for shape in [(1, 1), (1, 5000), (5000, 1), (40, 40, 3)]:
        (line,) = classifier.classify([np.full(shape, 200, np.uint8)])
        assert line.turn == 0
        assert line.confidence <= 0.5
    long = np.tile(crop(TEXTS[0]), (1, 11))
    assert long.shape[1] > 5000
    assert turns(classifier, [turned(long, turn) for turn in TURNS]) == list(TURNS)


def test_a_long_line_that_is_blank_in_the_middle_is_still_turned(classifier):
    word = crop("Subtotal", 180)
    row = np.hstack([word, np.full((len(word), 4000), 255, np.uint8), word])
    assert turns(classifier, [row]) == [180]


@pytest.mark.parametrize("crops", [crop("one"), "line.png", [np.zeros((0, 9))], ["missing.png"]])
def test_what_is_not_a_list_of_images_is_refused(classifier, crops):
    with pytest.raises(InputError):
        classifier.classify(crops)


@pytest.mark.parametrize("turn", TURNS)
def test_a_word_reader_gives_a_second_opinion_on_unclear_words(classifier, turn):
    reader = WordReader()
    assert reader.legibility(crop("keeper", turn)).argmax() == turn // 90
    words = ["unison", "nouns", "dunes", "sound", "spoon", "onions", "mound", "pounds", "snub"]
    blurred = [cv2.GaussianBlur(crop(word, turn), (0, 0), 2.5) for word in words]
    alone, helped = (
        sum(
            line.confidence * (line.guess == turn)
            for line in each.classify(blurred, neighbours=False)
        )
        for each in (classifier, LineClassifier(reader=reader))
    )
    assert helped > alone


def test_it_survives_pickling(classifier):
    assert turns(pickle.loads(pickle.dumps(classifier)), [crop(TEXTS[0], 90)]) == [90]


def test_the_weights_fit_in_300_kb():
    assert 0 < sum(path.stat().st_size for path in runtime.SHIPPED.glob("lines*.onnx")) <= 300_000


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [2, 1, 0, 3], [3, 1, 0, 2]])
def test_a_box_is_cut_exactly_whatever_the_order_of_its_corners(order):
    page = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    corners = np.array([(10, 20), (40, 20), (40, 85), (10, 85)])[order]
    for image in (page, Image.fromarray(page)):
        np.testing.assert_array_equal(cut_line(image, corners), page[20:85, 10:40])


def test_a_line_in_perspective_is_made_rectangular():
    line = crop("Harbour Committee", size=40)
    height, width = line.shape
    corners = np.float32([(40, 60), (400, 130), (392, 185), (30, 100)])
    box = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    page = cv2.warpPerspective(line, cv2.getPerspectiveTransform(box, corners), (450, 250))
    cut = cv2.resize(cut_line(page, corners), (width, height))
    assert np.corrcoef(cut[2:-2, 2:-2].ravel(), line[2:-2, 2:-2].ravel())[0, 1] > 0.95


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (5, 5), (9, 0)],
        [(3, 3)] * 4,
        [(0, 0), (1e9, 0), (1e9, 9), (0, 9)],
        [(0, 0), (np.nan, 0), (9, 9), (0, 9)],
    ],
)
def test_corners_that_enclose_no_line_are_refused(corners):
    with pytest.raises(InputError):
        cut_line(np.zeros((50, 50), np.uint8), corners)
