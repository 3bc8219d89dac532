"""Hard examples: rendered text that the resolver misreads is drawn the more often."""

from collections.abc import Sequence

import torch

from ocr_orient.page import ring
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.page.lessons import Lesson
from ocr_orient.training.page.pool import Pool

# Only rendered text, since a real image that stays wrong may have a wrong label.
DOMAINS = ("rendered_page", "rendered_specimen")
MISREAD = 0.15  # A probability of the truth that even a blank crop, with its quarter, is above.
PRIOR_VIEWS, PRIOR_RATE = 12, 0.01
EASY, HARDEST = 0.02, 0.2  # An image's weight is the first, plus its misread rate up to the second.
SHARE = 1.25  # Of these domains in a batch, against the mix's.
EVERY = 100  # Steps.


class Mining:
    """Keeps each image's rate of misread crops, and weights a pool's draws by it.

    The rates are not part of a checkpoint: a resumed run learns them anew.

    Args:
        pool: Its draws for the resolver are changed.
        domains: That of each of its images.
    """

    def __init__(self, pool: Pool, domains: Sequence[str]) -> None:
        self._pool, self._steps = pool, 0
        self._mined = torch.tensor([domain in DOMAINS for domain in domains], device=DEVICE)
        self._mix = pool.chances["resolver"]
        self._seen = torch.full_like(self._mix, PRIOR_VIEWS)
        self._misread = self._seen * PRIOR_RATE
        self._near = torch.from_numpy(ring.NEAR).to(DEVICE)

    def note(self, lesson: Lesson) -> None:
        """Count the misreadings in a lesson, if it is the resolver's."""
        if lesson.network != "resolver":
            return
        truth = (lesson.angle / ring.STEP_DEG).round().long() % ring.CLASSES
        right = (lesson.answer.ring.detach().softmax(1) * self._near[truth]).sum(1)
        level = truth % ring.QUARTER == 0  # As the cascade cuts its crops; others do not count.
        self._seen.index_add_(0, lesson.image, level.double())
        self._misread.index_add_(0, lesson.image, (level & (right < MISREAD)).double())
        self._steps += 1
        if self._steps % EVERY == 0:
            mined = self._mix * (EASY + (self._misread / self._seen).clamp(max=HARDEST))
            mined *= SHARE * self._mix[self._mined].sum() / mined[self._mined].sum()
            self._pool.reweigh("resolver", torch.where(self._mined, mined, self._mix))
