"""Move a map's edges outwards where they would cut through print."""

import numpy as np

RIM_PX = 48  # How far beyond the page the view must reach, and so how far an edge can move.
CLEAR_PX = 12  # Print ends at a blank this wide.
SPARE_PX = 5
MIN_INK = 70
MAX_COVER = 0.45  # A row with more marks than this lies on cloth or wood.
MIN_STROKES = 4  # The sheet's own edge, which is dark too, crosses a row less often.


def overhang_px(marks: np.ndarray, paper: np.ndarray) -> list[int]:
    """How far print goes on beyond the top, right, bottom and left edge of the page.

    Args:
        marks: `tracing.ink` of the flattened page with its rim.
        paper: `tracing.paper` of the same.
    """
    return [_beyond_top(np.rot90(marks, turns), np.rot90(paper, turns)) for turns in range(4)]


def _beyond_top(marks: np.ndarray, paper: np.ndarray) -> int:
    outwards = np.s_[RIM_PX::-1, RIM_PX:-RIM_PX]
    own = paper[RIM_PX + CLEAR_PX, RIM_PX:-RIM_PX].astype(int)
    printed = (marks[outwards] > MIN_INK) & (abs(paper[outwards] - own) < own // 7)
    strokes = (printed[:, 1:] & ~printed[:, :-1]).sum(axis=1)
    sparse = (marks[outwards] > MIN_INK // 2).mean(axis=1) < MAX_COVER
    reach = 0
    for row in np.flatnonzero(sparse & (strokes >= MIN_STROKES)):
        if row < reach + CLEAR_PX:
            reach = int(row) + 1
    return reach and reach + SPARE_PX
