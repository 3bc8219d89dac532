from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from ocr_orient import InputError
from ocr_orient.lines import LineClassifier
from ocr_orient.lines.crops import lay_flat
from ocr_orient.manifest import read_manifest
from ocr_orient.training import export, loop, strips
from ocr_orient.training.lines import finetune, harvest, rehearsal, tuning
from ocr_orient.training.synthetic import fonts, glyphs, lettering, lines, text
from ocr_orient.training.words import train
from ocr_orient.training.words.network import Reader
from ocr_orient.training.words.save import save
from ocr_orient.words import WordReader, alphabet
from ocr_orient.words.layout import lay_out
from tests.pages import PARAGRAPHS, text_page
from tests.text.lettering import crop, turned


def manifest(folder, crops):
    """Rows for `crops`, which are (pixels, angle, split, text)."""
    table = ["file,angle,split,text,domain"]
    for number, (pixels, *cells) in enumerate(crops):
        Image.fromarray(pixels).save(folder / f"{number}.png")
        table.append(",".join(map(str, [f"{number}.png", *cells, "words"])))
    (folder / "manifest.csv").write_text("\n".join(table))
    return read_manifest(folder / "manifest.csv")


@pytest.fixture(scope="module")
def font():
    path = next(Path("/usr/share/fonts").rglob("DejaVuSans.ttf"), None)
    if path is None:
        pytest.skip("needs fonts-dejavu-core")
    return fonts.Font(path, "DejaVu", frozenset(map(chr, range(127))), frozenset(["Latn"]))


@pytest.fixture(scope="module")
def stock(font):
    fields, metrics = glyphs.trace(font)
    texts = ["Harbour", "EXIT", "2347", "keeper"]
    return lettering.Stock(texts, fields[None], metrics[None], np.ones(1))


@pytest.mark.parametrize("shape", [(32, 128), (48, 48), (24, 72)])
def test_an_untrained_reader_is_invariant_but_not_blind_to_order(shape):
    torch.manual_seed(0)
    reader, image, previous = Reader(), torch.randn(2, 1, *shape), torch.randint(9, (2, 4))
    logits = [reader(image.rot90(k, (2, 3)), previous) for k in range(4)]
    for other in logits[1:]:
        torch.testing.assert_close(other, logits[0], atol=1e-4, rtol=0)
    assert (reader(image.roll(shape[1] // 2, 3), previous) - logits[0]).abs().max() > 1e-3


def test_cached_steps_after_export_match_the_trainable_weights(tmp_path):
    reader = Reader().eval()
    export.load_weights(reader, "words")
    save(reader, tmp_path)
    image = lay_out(crop("Dredger", 180))[None]
    for models in (tmp_path, None):
        classes, logits = zip(*WordReader(models=models).steps(image), strict=True)
        previous = torch.tensor([[alphabet.END, *np.concatenate(classes[:-1])]])
        whole = reader(torch.from_numpy(image), previous).detach().numpy()
        np.testing.assert_allclose(np.stack(logits, 1), whole, atol=0.05)


def test_training_batches_say_what_their_targets_say(stock, tmp_path):
    torch.manual_seed(0)
    rows = manifest(tmp_path, [(crop("Ferry"), 0, "train", "Ferry")])
    images, _, wanted = train.Batches(stock, rows, []).draw(40)
    reader = Reader().eval()
    export.load_weights(reader, "words")
    assert train.accuracy(reader, images, wanted) > 0.75


def test_a_few_steps_lower_the_readers_loss(stock, tmp_path):
    torch.manual_seed(0)
    rows = manifest(tmp_path, [(crop("Ferry"), 0, "train", "Ferry")])
    reader, batch = Reader(), train.Batches(stock, rows, []).draw(4)
    before = train.loss(reader, *batch).item()
    schedule = loop.Schedule(8, 1e-3, checks=1)
    loop.train(reader, lambda: train.loss(reader, *batch), lambda: 0.0, schedule, tmp_path)
    assert train.loss(reader.train(), *batch).item() < 0.7 * before


def test_targets_mark_what_cannot_be_read():
    short, long, foreign = train.targets(["it's", "x" * 26, "порт 1"]).tolist()
    assert short[:4] == [*alphabet.encode("its"), alphabet.END]
    assert long[-1] == foreign[0] == alphabet.UNREADABLE


def test_training_lays_a_tall_crop_on_the_same_side_as_inference():
    tall, one = crop("Ferry", 90), torch.ones(1, 1, 1)
    seen = strips.view(0.3 * one, 128, 128 * one, one, 0 * one)
    rows, columns = (
        ((t[0] + 1) / 2 * n).long() for t, n in zip(seen[1::-1], tall.shape, strict=True)
    )
    flat = Image.fromarray(lay_flat(tall)[0]).resize((128, 32), Image.Resampling.NEAREST)
    assert np.corrcoef(tall[rows, columns].ravel(), np.ravel(flat))[0, 1] > 0.9


def test_rendered_lines_are_upright(font, monkeypatch):
    monkeypatch.setattr(fonts, "families", lambda held_out=False: {"Latn": [[font]]})
    monkeypatch.setattr(text, "languages", lambda held_out=False: {"Latn": [PARAGRAPHS]})
    with ThreadPoolExecutor(1) as workers:
        crops = [line.pixels for line in lines.render(160, 0, workers)]
    found = LineClassifier().classify(crops, neighbours=False)
    assert np.mean([line.guess == 0 for line in found]) > 0.9


def test_lines_cut_from_a_turned_page_are_upright(tmp_path):
    (row,) = manifest(tmp_path, [(np.asarray(text_page(97)), 97, "train", "")])
    found = LineClassifier().classify(harvest.page_lines(row), neighbours=False)
    assert len(found) > 40
    assert np.mean([line.guess == 0 for line in found]) > 0.97


def test_fine_tuning_learns_a_new_script_and_keeps_the_old_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_LOOKS", 70)
    words = [word for word in " ".join(PARAGRAPHS).split() if len(word) > 4][:70]
    # Letters that hang from their baseline, which the shipped weights take for upside down.
    crops = [
        (turned(crop(word)[::-1], 90 * i % 360), 90 * i % 360, "val" if i < 30 else "train", "")
        for i, word in enumerate(words)
    ]
    rows = manifest(tmp_path, crops)
    before, after = finetune(rows, tmp_path / "tuned", minutes=5, seed=0)
    assert after > max(0.8, before + 0.3)
    shipped, tuned = (
        [
            line.guess
            for line in LineClassifier(models=m).classify(rehearsal.load()[:200], neighbours=False)
        ]
        for m in (None, tmp_path / "tuned")
    )
    assert np.mean(np.equal(shipped, tuned)) > 0.9
    with pytest.raises(InputError, match="train and val"):
        finetune([replace(row, split="train") for row in rows], tmp_path / "none", minutes=1)
