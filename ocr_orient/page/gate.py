"""When the evidence on a page is enough, so that no more is paid for."""

from ocr_orient import angles
from ocr_orient.page import ring
from ocr_orient.page.evidence import Evidence

# The crops of each round, and the lead after it at which the gate closes.
ROUNDS = ((2, 7.0), (2, 6.5), (4, 7.0), (8, 9.0))
ENOUGH_CROPS = 8  # Past this the expert is the better buy, unless the page may be mixed.
# A scout's lead that it seldom has on a page of two directions, or on one that is misread.
PLAIN_LAYOUT = 5.2
# The leads that settle a page after the expert's first look, and after its later ones.
SECONDED, EXPERT_DECISIVE = 13.0, 14.0
LEVEL_DEG = 2  # One look tells a slanted sign's direction, but not its degrees.
NO_TEXT = 0.15  # The expert need not go on if it finds text this unlikely.


def may_be_mixed(evidence: Evidence) -> bool:
    """Whether so many crops dissent that more should be read."""
    if not evidence.dissenting:
        return False
    tolerated = 0.5 if evidence.layout_lead > PLAIN_LAYOUT else 0.3
    return evidence.dissenting > tolerated * evidence.agreeing > 0


def crops_settle(evidence: Evidence, decisive: float) -> bool:
    """Whether the lead is decisive, and does not rest on one crop unless the layout is plain."""
    if evidence.lead < decisive or evidence.agreeing < evidence.dissenting:
        return False
    return evidence.agreeing >= 2 or evidence.layout_lead > PLAIN_LAYOUT


def is_seconded(evidence: Evidence, direction: int) -> bool:
    """Whether the expert's first look has confirmed the level direction that the crops favoured."""
    if evidence.lead < SECONDED or not ring.NEAR[direction, evidence.best]:
        return False
    # Faint leanings and one look can agree by chance.
    return not rests_on_expert(evidence) and abs(angles.skew(evidence.angle)) <= LEVEL_DEG


def rests_on_expert(evidence: Evidence) -> bool:
    """Whether the expert was asked, and fewer than two crops clearly agree with the outcome."""
    return len(evidence.expert.text) > 0 and evidence.tally[0] < 2


def expert_settles(evidence: Evidence) -> bool:
    """Whether the expert is sure of a direction, or that there is no text."""
    return evidence.lead >= EXPERT_DECISIVE or evidence.expert.text.mean() < NO_TEXT
