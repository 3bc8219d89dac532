"""What was found on a page, and the policy that turns it into an action."""

from dataclasses import dataclass
from enum import StrEnum

from ocr_orient import angles

# A skew below this is not worth a resampling. It is a tenth of a degree plus the error of
# measuring it, so that a page just under a tenth is reliably left alone.
MIN_SKEW_DEG = 0.12


class Status(StrEnum):
    """Whether to act on a detection's angle."""

    SURE = "sure"
    UNSURE = "unsure"
    NO_TEXT = "no_text"
    MIXED = "mixed"


@dataclass(frozen=True)
class Detection:
    """The direction of a page's text.

    Attributes:
        angle: Degrees by which the text is turned clockwise from upright, in [0, 360). It is
            the best guess, whatever the status.
        confidence: The probability that the page has text and that `angle` is within 15°.
        status: Only a `SURE` page is corrected.
        skew_doubt: Degrees by which the fine angle may be off. A smaller skew is not corrected.
    """

    angle: float
    confidence: float
    status: Status
    skew_doubt: float = 0.0

    @property
    def turn(self) -> int:
        """The nearest quarter turn: 0, 90, 180 or 270."""
        return angles.turn(self.angle)

    @property
    def skew(self) -> float:
        """The rest of the angle, in [-45, 45)."""
        return angles.skew(self.angle)

    @property
    def is_skewed(self) -> bool:
        """Whether the skew is large enough, and certain enough, to be worth a resampling."""
        return abs(self.skew) >= max(MIN_SKEW_DEG, self.skew_doubt)

    @property
    def correction_ccw_deg(self) -> float:
        """How far to turn the page counter-clockwise; 0 means leave it alone."""
        if self.status is not Status.SURE:
            return 0.0  # Turning a good page does more harm than missing a bad one.
        return self.angle if self.is_skewed else float(self.turn)
