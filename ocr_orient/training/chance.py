"""Random numbers and fields on the training device, shaped to broadcast over B x C x H x W."""

import torch
from torch import Tensor
from torch.nn import functional

from ocr_orient.training.loop import DEVICE


class Chance:
    """Draws one value, or `channels` of them, for each sample of a batch."""

    def __init__(self, count: int) -> None:
        self.count = count

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        """Evenly between `low` and `high`."""
        return torch.empty(self.count, channels, 1, 1, device=DEVICE).uniform_(low, high)

    def normal(self, spread: float, channels: int = 1) -> Tensor:
        """Around 0, and within 2.5 spreads of it."""
        return torch.randn(self.count, channels, 1, 1, device=DEVICE).clamp(-2.5, 2.5) * spread

    def coin(self, share: float, channels: int = 1) -> Tensor:
        """1.0 in `share` of the draws, otherwise 0.0."""
        return (self.uniform(0, 1, channels) < share).float()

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


def turned(points: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    """The coordinates of B x 2 x H x W points along each angle's direction, and across it."""
    x, y, cos, sin = points[:, :1], points[:, 1:2], angle.cos(), angle.sin()
    return x * cos + y * sin, y * cos - x * sin


def sampled(field: Tensor, points: Tensor, padding: str = "border") -> Tensor:
    """A field's values at B x 2 x H x W points, where -1 and 1 are its outermost nodes."""
    grid = points.permute(0, 2, 3, 1)
    return functional.grid_sample(field, grid, padding_mode=padding, align_corners=True)
