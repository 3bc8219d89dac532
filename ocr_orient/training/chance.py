"""Random numbers and fields on the training device, shaped to broadcast over a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from ocr_orient.training.loop import DEVICE


class Chance:
    """Draws one value, or `channels` of them, for each sample. Where a `share` misses, it is 0.

    Args:
        count: The samples of the batch.
        axes: Those of a draw: 4 suits B x C x H x W, and 3 suits B x H x W.
    """

    def __init__(self, count: int, axes: int = 4) -> None:
        self.count, self._rest = count, (1,) * (axes - 2)

    def uniform(
        self, low: float = 0, high: float = 1, share: float = 1, *, channels: int = 1
    ) -> Tensor:
        """Evenly between `low` and `high`."""
        values = torch.empty(self.count, channels, *self._rest, device=DEVICE).uniform_(low, high)
        return values if share == 1 else values * self.coin(share)

    def normal(self, spread: float, share: float = 1, *, channels: int = 1) -> Tensor:
        """Around 0, and within 2.5 spreads of it."""
        values = torch.randn(self.count, channels, *self._rest, device=DEVICE).clamp(-2.5, 2.5)
        return values * spread if share == 1 else values * spread * self.coin(share)

    def coin(self, share: float, channels: int = 1) -> Tensor:
        """1.0 in `share` of the draws, otherwise 0.0."""
        return (self.uniform(channels=channels) < share).float()

    def sign(self, channels: int = 1) -> Tensor:
        """-1.0 or 1.0."""
        return 2 * self.coin(0.5, channels) - 1

    def field(self, knots: int, size: int, channels: int = 1) -> Tensor:
        """Smooth noise with a spread of about 1."""
        noise = torch.randn(self.count, channels, knots, knots, device=DEVICE)
        return functional.interpolate(noise, (size, size), mode="bicubic", align_corners=True)

    def index(self, length: int) -> Tensor:
        """One index a sample."""
        return torch.randint(length, (self.count,), device=DEVICE)
