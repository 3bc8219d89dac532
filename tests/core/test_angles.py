import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_orient import Detection, Status, angles
from ocr_orient.metrics import bootstrap_interval


@settings(derandomize=True, max_examples=200)
@given(st.floats(-720, 720))
def test_turn_and_skew_add_up_to_the_angle(angle):
    assert 0 <= angles.wrap(angle) < 360
    assert angles.turn(angle) in (0, 90, 180, 270)
    assert -45 <= angles.skew(angle) <= 45
    rebuilt = angles.turn(angle) + angles.skew(angle)
    assert angles.difference(rebuilt, angle) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("angle", "turn", "skew"), [(359, 0, -1), (45, 90, -45), (315, 0, -45), (272.5, 270, 2.5)]
)
def test_the_seams(angle, turn, skew):
    found = Detection(angle, 1.0, Status.SURE)
    assert (found.turn, found.skew) == (turn, skew)


@pytest.mark.parametrize(
    ("angle", "status", "correction"),
    [
        (93.0, Status.SURE, 93.0),
        (90.09, Status.SURE, 90.0),
        (359.95, Status.SURE, 0.0),
        (93.0, Status.UNSURE, 0.0),
        (93.0, Status.MIXED, 0.0),
        (93.0, Status.NO_TEXT, 0.0),
    ],
)
def test_only_a_sure_page_is_corrected_and_a_level_one_is_not_resampled(angle, status, correction):
    assert Detection(angle, 0.5, status).correction_ccw_deg == correction


def test_intervals_widen_when_views_fail_together():
    wrong = [1] * 20 + [0] * 80
    apart = bootstrap_interval(wrong, 1, range(100))
    together = bootstrap_interval(wrong, 1, [index // 10 for index in range(100)])
    assert together[0] < apart[0] < 0.2 < apart[1] < together[1]
