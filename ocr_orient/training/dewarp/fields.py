"""Points and fields on a sheet, as B x C x H x W tensors."""

from torch import Tensor
from torch.nn import functional


def turned(points: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    """The coordinates of B x 2 x H x W points along each angle's direction, and across it."""
    x, y, cos, sin = points[:, :1], points[:, 1:2], angle.cos(), angle.sin()
    return x * cos + y * sin, y * cos - x * sin


def sampled(field: Tensor, points: Tensor, padding: str = "border") -> Tensor:
    """A field's values at B x 2 x H x W points, where -1 and 1 are its outermost nodes."""
    grid = points.permute(0, 2, 3, 1)
    return functional.grid_sample(field, grid, padding_mode=padding, align_corners=True)
