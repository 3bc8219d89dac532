import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_orient import angles
from ocr_orient.fusion import Signal, fuse


def test_weights_are_inverse_variances_across_the_seam():
    fused = fuse([Signal("loose", 4, 2), Signal("tight", 359, 1)])
    assert angles.difference(fused.angle, 0) == pytest.approx(0, abs=0.01)
    assert fused.signals == ("tight", "loose") and fused.accepted


def test_a_far_signal_is_dropped_and_not_averaged():
    fused = fuse([Signal("lines", 90, 0.5), Signal("vision", 106, 5)])
    assert fused.angle == pytest.approx(90) and fused.signals == ("lines",) and fused.accepted


def test_weak_or_evenly_split_signals_go_to_review():
    assert not fuse([Signal("weak", 10, 7.6)]).accepted
    assert fuse([Signal("weak", 10, 7.5)]).accepted
    assert not fuse([Signal("one", 0, 1), Signal("other", 90, 1.1)]).accepted
    assert fuse([]) is None


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-7, 7), st.floats(0.1, 20)), min_size=1, max_size=3),
    st.floats(0, 360),
)
def test_turning_every_signal_turns_the_label(signals, added):
    before = fuse(Signal("", angle, sigma) for angle, sigma in signals)
    after = fuse(Signal("", (angle + added) % 360, sigma) for angle, sigma in signals)
    assert angles.difference(after.angle, before.angle + added) == pytest.approx(0, abs=1e-6)
    assert after.sigma == pytest.approx(before.sigma)
