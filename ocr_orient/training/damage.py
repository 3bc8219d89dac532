"""Photometric augmentation of a whole batch at once. Nothing here moves the text."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.training.atlas import stretch
from ocr_orient.training.chance import Chance


def damage(batch: Tensor) -> Tensor:
    """Blur, binarise, shade, fade, invert and add noise to B x 1 x H x W floats in 0..1."""

    chance = Chance(len(batch))

    def some(share: float, low: float = 1, high: float = 1) -> Tensor:
        return chance.uniform(low, high, share)

    soft = _blur(batch)
    x = batch.lerp(soft, some(0.15, -1, 1)).lerp(_blur(_blur(soft)), some(0.15, 0, 1))

    # Printers and thresholds thicken or thin the strokes, and leave ragged edges.
    low, high = x.amin((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)
    grain = torch.randn_like(x)
    level = low + (high - low) * some(1, 0.45, 0.75)
    binary = torch.sigmoid((x + grain * some(0.5, 0, 0.08) * (high - low) - level) * 40)
    x = x.lerp(binary, some(0.12) * (high - low > 0.25))

    x = x.clamp(1e-3, 1) ** torch.exp(some(0.4, -0.6, 0.6))
    light = torch.rand(len(x), 1, 3, 3, device=x.device)
    x = x * (1 - some(0.25, 0, 0.6) * stretch(light, x.shape[2:]))
    x = x.lerp(some(1, 0, 1), some(0.35, 0, 0.7))
    x = x.lerp(1 - x, some(0.2))
    return (x + grain * some(0.35, 0, 0.045)).clamp(0, 1)


def _blur(x: Tensor) -> Tensor:
    x = F.pad(x, (1, 1, 1, 1), mode="replicate")
    x = x[..., 1:-1].lerp((x[..., :-2] + x[..., 2:]) / 2, 0.5)
    return x[..., 1:-1, :].lerp((x[..., :-2, :] + x[..., 2:, :]) / 2, 0.5)
