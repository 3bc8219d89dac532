import json

import numpy as np
import pytest

from ocr_orient import InputError, evaluation
from ocr_orient.manifest import check_leakage, read_manifest
from ocr_orient_adapters import cli
from tests.pages import text_page


@pytest.fixture
def manifest(tmp_path):
    for name, angle in (("a", 0), ("b", 90), ("c", 0)):
        text_page(angle, dpi=90).save(tmp_path / f"{name}.png")
    (tmp_path / "manifest.csv").write_text(
        "file,angle,domain,source,group,split\n"
        "a.png,0,documents,good,x,test\n"
        "b.png,90,scene_text,good,y,test\n"
        "c.png,180,documents,mislabelled,z,test\n"
        "a.png,0,documents,good,x,train\n"
    )
    return tmp_path / "manifest.csv"


def test_scores_by_domain_and_source(manifest, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["evaluate", str(manifest), "--json"])
    scores = json.loads(capsys.readouterr().out)
    pipeline = scores["pipeline"]
    assert pipeline["sources"]["good"]["acc_7.5"]["value"] == 100
    assert pipeline["sources"]["mislabelled"]["severe90"]["value"] == 100
    assert pipeline["domains"]["documents"]["acc_15"] == {"value": 50, "low": 0, "high": 100}
    assert pipeline["macro_acc_15"]["value"] == 75
    assert scores["ensemble"]["domains"]["scene_text, frameless"]["images"] == 1


def test_an_empty_split_is_named(manifest, capsys):
    with pytest.raises(SystemExit, match="3"):
        cli.main(["evaluate", str(manifest), "--split", "val"])
    assert "'val'" in capsys.readouterr().err


@pytest.mark.parametrize("angle", evaluation.ANGLES)
def test_a_frameless_view_shows_no_corner(angle):
    view = evaluation.turned(np.zeros((300, 400), np.uint8), angle, frameless=True)
    assert view[2:-2, 2:-2].max() == 0
    assert len(view) >= 212


def test_leakage_by_group_and_by_pixels(manifest):
    a, b, _, a_in_train = read_manifest(manifest)
    check_leakage([b, a_in_train], ["1", "2"])
    with pytest.raises(InputError, match="group x"):
        check_leakage([a, a_in_train], ["1", "2"])
    with pytest.raises(InputError, match="pixels"):
        check_leakage([b, a_in_train], ["1", "1"])
