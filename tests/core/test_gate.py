import numpy as np
import pytest

from ocr_orient.page import gate, ring
from ocr_orient.page.evidence import Evidence, Opinion, Spot

UP, DOWN = 0, ring.CLASSES // 2
SURE, BLANK = (UP, 0.999), (UP, 1 / ring.CLASSES)
PLAIN, VAGUE = (UP, 0.95), (UP, 0.1)


def opinion(*views):
    """Each view gives one class a probability, and shares the rest evenly."""
    rings = np.array([np.full(ring.CLASSES, (1 - p) / (ring.CLASSES - 1)) for _, p in views])
    for probabilities, (direction, p) in zip(rings, views, strict=True):
        probabilities[direction] = p
    return Opinion(rings, np.ones(len(views)))


def evidence(layout, *crops):
    found = Evidence(opinion(layout))
    found.add_crops(opinion(*crops), [Spot(100 * n, 0, 1) for n in range(len(crops))])
    return found


@pytest.mark.parametrize(
    ("layout", "crops", "settled"),
    [(VAGUE, [SURE, SURE], True), (VAGUE, [SURE, BLANK], False), (PLAIN, [SURE, BLANK], True)],
)
def test_one_crop_is_enough_only_beside_a_plain_layout(layout, crops, settled):
    found = evidence(layout, *crops)
    assert found.lead > 7
    assert gate.crops_settle(found, 7) == settled


@pytest.mark.parametrize(
    ("layout", "agreeing", "read_on"), [(VAGUE, 3, True), (VAGUE, 7, False), (PLAIN, 3, False)]
)
def test_a_dissenting_crop_counts_for_less_among_many_or_on_a_plain_page(layout, agreeing, read_on):
    assert gate.may_be_mixed(evidence(layout, *[SURE] * agreeing, (DOWN, 0.99))) == read_on


@pytest.mark.parametrize(("direction", "seconded"), [(UP, True), (DOWN, False)])
def test_the_experts_first_look_may_confirm_but_not_overturn(direction, seconded):
    found = evidence(VAGUE, *[(UP, 0.92)] * 3, *[(DOWN, 0.91)] * 2)
    found.add_expert(opinion((direction, 0.999)), 2.5)
    assert found.best == direction
    assert found.lead > gate.SECONDED
    assert gate.is_seconded(found, UP) == seconded


def test_one_look_does_not_settle_crops_that_only_lean():
    found = evidence(VAGUE, *[(UP, 0.8)] * 3)
    found.add_expert(opinion(SURE), 2.5)
    assert found.lead > gate.SECONDED
    assert not gate.is_seconded(found, UP)
