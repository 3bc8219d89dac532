import pytest

from ocr_orient import Orienter, Status, runtime
from ocr_orient_adapters import cli
from tests.pages import text_page


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main([str(argument) for argument in arguments])
    return stop.value.code


@pytest.fixture
def manifest(tmp_path):
    for number in range(4):
        text_page(90 * number, dpi=100, seed=number).save(tmp_path / f"{number}.png")
    path = tmp_path / "manifest.csv"
    rows = [f"{number}.png;{90 * number},0;approved" for number in range(4)]
    path.write_text("\n".join(["\ufeffFile;Angle;Status", *rows, "", "missing.png;;review"]))
    return path


def test_a_spreadsheet_manifest_tunes_models_that_work(manifest, tmp_path, capsys):
    assert run("train", manifest, "-o", tmp_path / "models", "--minutes", 0.03) == 0
    assert "100.0% right before, 100.0% after (1 images held out)" in capsys.readouterr().out
    tuned, shipped = (
        runtime.read_entries(tmp_path / "models"),
        runtime.read_entries(runtime.SHIPPED),
    )
    assert all(tuned[name]["sha256"] != shipped[name]["sha256"] for name in tuned)
    found = Orienter(models=tmp_path / "models").detect(text_page(183))
    assert (found.turn, found.status) == (180, Status.SURE)


def test_a_folder_with_files_in_it_is_not_overwritten(manifest, tmp_path, capsys):
    assert run("train", manifest, "-o", tmp_path) == 2
    assert "already exists" in capsys.readouterr().err


def test_a_failure_leaves_no_folder(manifest, tmp_path, capsys):
    (tmp_path / "2.png").unlink()
    before = set(tmp_path.iterdir())
    assert run("train", manifest, "-o", tmp_path / "models") == 3
    assert "2.png" in capsys.readouterr().err
    assert set(tmp_path.iterdir()) == before
