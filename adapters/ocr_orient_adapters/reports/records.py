"""The record of a page and of a file, each with its plain JSON form."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ocr_orient import Detection, Status, angles

FORMAT = 1
TAG_KEPT = "probably a picture, so its EXIF orientation stays"


class Action(StrEnum):
    """What is done to a page."""

    LEFT = "left"
    TURNED = "turned"
    DESKEWED = "deskewed"
    BOTH = "turned and deskewed"
    DEWARPED = "dewarped"  # Flattened, and turned by its correction in the same resampling.
    STORED_UPRIGHT = "stored upright"  # It looked upright, but only through its EXIF tag.

    @classmethod
    def of(cls, correction: float) -> "Action":
        """The name for turning a page by so many degrees."""
        if angles.skew(correction):
            return cls.BOTH if angles.turn(correction) else cls.DESKEWED
        return cls.TURNED if angles.turn(correction) else cls.LEFT


class Outcome(StrEnum):
    """What becomes of a file."""

    CHANGED = "changed"
    UNCHANGED = "unchanged"
    COPIED = "copied"  # Neither a PDF nor an image.
    SKIPPED = "skipped"  # Done by an earlier run.
    FAILED = "failed"


@dataclass(frozen=True)
class PageRecord:
    """The decision about one page.

    Attributes:
        page: Its number, from 1.
        detection: What was found, or `None` if the user gave the angle.
        correction: Degrees by which it is to be turned counter-clockwise.
        action: What is done. It is `LEFT` despite a correction where the file forbids one.
        reason: Why, in a few words.
        matrix: 2 x 3, from the page as a viewer showed it to the page as a viewer shows it now.
            The origin is at the top left, in a PDF's own units or an image's pixels. A dewarped
            page has none.
        thumbnail: A small JPEG of the page before the correction.
        move: What the file's writer needs to carry the correction out.
    """

    page: int
    detection: Detection | None
    correction: float = 0.0
    action: Action = Action.LEFT
    reason: str = ""
    matrix: list[list[float]] | None = None
    thumbnail: bytes | None = field(default=None, repr=False)
    move: Any = field(default=None, repr=False, compare=False)

    @property
    def changed(self) -> bool:
        """Whether the page is written differently."""
        return self.action is not Action.LEFT

    @property
    def status(self) -> str:
        """The detection's status, or `"forced"`."""
        return self.detection.status if self.detection else "forced"

    def findings(self) -> dict[str, Any]:
        """The page's number and what was found on it."""
        if not self.detection:
            nothing = dict.fromkeys(("angle", "turn", "skew", "confidence"))
            return {"page": self.page, **nothing, "status": self.status}
        angle = rounded(self.detection.angle)
        return {
            "page": self.page,
            "angle": angle,
            "turn": angles.turn(angle),
            "skew": round(angles.skew(angle), 3),
            "confidence": round(float(self.detection.confidence), 4),
            "status": self.status,
        }

    def to_json(self) -> dict[str, Any]:
        """The findings and the decision."""
        return self.findings() | {
            "correction": rounded(self.correction),
            "action": self.action,
            "reason": self.reason,
            "matrix": self.matrix,
        }

    @classmethod
    def from_json(cls, page: dict[str, Any]) -> "PageRecord":
        """The opposite of `to_json`."""
        found = None
        if page["angle"] is not None:
            found = Detection(page["angle"], page["confidence"], Status(page["status"]))
        action = Action(page["action"])
        return cls(page["page"], found, page["correction"], action, page["reason"], page["matrix"])


@dataclass(frozen=True)
class FileReport:
    """The decisions about one file.

    Attributes:
        file: Its name; within a folder, its path from there.
        pages: A record for each page that was looked at.
        outcome: What becomes of it.
        message: What the user should know: an error, or what was re-encoded or left undone.
        exit_code: That of the error, or 0.
        checksum: Of the input, so that the decisions are not applied to another.
    """

    file: str
    pages: tuple[PageRecord, ...] = ()
    outcome: Outcome = Outcome.UNCHANGED
    message: str = ""
    exit_code: int = 0
    checksum: str = ""

    @property
    def changed(self) -> bool:
        """Whether any page is written differently."""
        return any(page.changed for page in self.pages)

    def to_json(self) -> dict[str, Any]:
        """The file and its pages."""
        return {
            "file": self.file,
            "checksum": self.checksum,
            "outcome": self.outcome,
            "message": self.message,
            "exit_code": self.exit_code,
            "pages": [page.to_json() for page in self.pages],
        }


def rounded(angle: float) -> float:
    """An angle in [0, 360), to the thousandth of a degree that reports hold."""
    return round(float(angle) % 360, 3) % 360
