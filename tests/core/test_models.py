import json
import shutil

import pytest

from ocr_orient import ModelError, Orienter, runtime
from tests.pages import text_page


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(runtime.SHIPPED, tmp_path / "models")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_the_page_models_are_small():
    files = [runtime.SHIPPED / f"{name}.onnx" for name in ("scout", "expert", "resolver")]
    assert sum(file.stat().st_size for file in files) <= 1_500_000


def test_a_copy_of_the_weights_gives_the_same_answer(folder):
    assert Orienter(models=folder).detect(text_page(91)) == Orienter().detect(text_page(91))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "manifest.json").unlink(), "not a model folder"),
        (lambda f: (f / "manifest.json").write_text("{"), "damaged"),
        (lambda f: (f / "expert.onnx").unlink(), "expert.onnx"),
        (lambda f: shutil.copy(f / "scout.onnx", f / "resolver.onnx"), "resolver.onnx"),
        (lambda f: edit_manifest(f, lambda m: m.update(format=99)), "another version"),
        (
            lambda f: edit_manifest(f, lambda m: m["models"]["resolver"]["settings"].clear()),
            "calib",
        ),
    ],
)
def test_a_damaged_folder_is_refused_at_once(folder, spoil, message):
    spoil(folder)
    with pytest.raises(ModelError, match=message):
        Orienter(models=folder)
