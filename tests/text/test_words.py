import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocr_orient import runtime
from ocr_orient.words import WordReader
from ocr_orient.words.layout import lay_out
from ocr_orient_adapters import cli
from tests.text.lettering import TURNS, crop, turned


@pytest.fixture(scope="module")
def reader():
    return WordReader()


def texts(reader, crops):
    return [word.text for word in reader.read(crops)]


def test_words_numbers_and_codes_are_read_at_every_turn(reader):
    wanted = ["Harbour", "EXIT", "4", "47", "19.95", "KX-4721", "No parking", "responsibilities"]
    found = reader.read([crop(text, turn) for turn in TURNS for text in wanted])
    assert [word.text.lower() for word in found] == [text.lower() for text in wanted] * 4
    assert found[0].text == "Harbour"
    assert found[0].confidence > 0.9


def test_the_same_characters_in_another_order_read_differently(reader):
    anagrams = ["stop", "pots", "tops", "2347", "7432", "3724", "4273"]
    for turn in TURNS:
        found = texts(reader, [crop(text, turn) for text in anagrams])
        assert [text.lower() for text in found] == anagrams


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(12, 70), st.none() | st.integers(12, 300))
def test_a_crop_of_any_aspect_reads_the_same_at_every_turn(reader, height, width):
    pixels = np.asarray(Image.fromarray(crop("Ferry")).resize((width or height, height)))
    found = reader.read([turned(pixels, turn) for turn in TURNS])
    assert len({word.text for word in found}) == 1
    assert np.ptp([word.confidence for word in found]) < 1e-3


def test_the_exported_networks_give_the_same_logits_at_every_turn(reader):
    image = lay_out(crop("Lighthouse"))[None]
    runs = [reader.steps(np.rot90(image, k, (2, 3)).copy()) for k in range(4)]
    logits = np.array([[step for _, step in run] for run in runs])
    assert logits.shape[1] == len("Lighthouse") + 1
    assert np.ptp(logits, axis=0).max() < 1e-3


def test_what_it_cannot_read_gets_low_confidence(reader):
    sentence = "The committee met on the first Monday of March to consider the north pier"
    crops = [crop(sentence[:length]) for length in (28, 33, 45, 73)]
    crops += [np.tile(crop(sentence), (1, 6)), np.full((30, 90), 255, np.uint8), np.zeros((1, 1))]
    crops += [np.random.default_rng(0).integers(0, 256, (30, 90), np.uint8)]
    assert max(word.confidence for word in reader.read(crops)) < 0.3


def test_no_crops_give_no_words(reader):
    assert reader.read([]) == []


def test_it_survives_pickling(reader):
    assert texts(pickle.loads(pickle.dumps(reader)), [crop("Timber", 90)]) == ["Timber"]


def test_the_weights_fit_in_8_mb():
    assert 0 < sum(path.stat().st_size for path in runtime.SHIPPED.glob("words*.onnx")) <= 8e6


def test_the_command_reports_a_bad_file_and_goes_on(tmp_path, capsys):
    good, bad = tmp_path / "word.png", tmp_path / "notes.png"
    Image.fromarray(crop("Timber", 180)).save(good)
    bad.write_text("not an image")
    with pytest.raises(SystemExit) as stop:
        cli.main(["read", "--json", str(bad), str(good)])
    out, err = capsys.readouterr()
    assert stop.value.code == 3
    assert err.count("\n") == 1
    assert "notes.png" in err
    word = json.loads(out)
    assert (word["file"], word["text"]) == (str(good), "Timber")


def test_the_command_prints_a_table(tmp_path, capsys):
    Image.fromarray(crop("Grain", 270)).save(tmp_path / "word.jpg")
    with pytest.raises(SystemExit) as stop:
        cli.main(["read", str(tmp_path / "word.jpg")])
    header, row = (line.split() for line in capsys.readouterr().out.splitlines())
    assert stop.value.code == 0
    assert header == ["file", "confidence", "text"]
    assert float(row[1]) > 0.5
    assert row[2] == "Grain"
