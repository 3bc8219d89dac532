"""Batches of text crops on the training device, laid out as `lines.crops.strip` lays out one."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.lines.crops import FLAT, HEIGHT
from ocr_orient.training.atlas import Atlas
from ocr_orient.training.chance import Chance
from ocr_orient.training.damage import damage
from ocr_orient.training.loop import DEVICE

_COARSE = ((1, 1), (1.5, 1.5), (2.2, 2.2), (1, 2.7), (2.7, 1.3), (3.1, 3.1))


class View(NamedTuple):
    """Where a batch's pixels fall on its crops. Every field broadcasts to B x H x W.

    Attributes:
        u: From -1 to 1 across the crop as it is stored.
        v: From -1 to 1 down it.
        shown: Which columns hold the crop. The rest is padding.
        on_side: The crop is tall, and is shown turned counter-clockwise.
        squeeze: How much narrower than in life the text is shown.
    """

    u: Tensor
    v: Tensor
    shown: Tensor
    on_side: Tensor
    squeeze: Tensor


Layout: TypeAlias = Callable[[Tensor], View]  # From each crop's width over its height.


def view(aspect: Tensor, canvas_px: int, width_px: Tensor, part: Tensor, shift: Tensor) -> View:
    """Show a random `part` of each crop's length, `width_px` wide, `shift` (-1 to 1) off centre."""
    x = torch.arange(canvas_px, device=DEVICE) + 0.5 - canvas_px / 2
    down = ((torch.arange(HEIGHT, device=DEVICE) + 0.5) * 2 / HEIGHT - 1)[:, None]
    along = (x - shift * (canvas_px - width_px) / 2) * 2 / width_px
    shown = along.abs() < 1
    along = along.clamp(-1, 1) * part + (1 - part) * (2 * torch.rand_like(part) - 1)
    tall = aspect < 1
    squeeze = torch.maximum(aspect, 1 / aspect) * part * HEIGHT / width_px
    return View(
        torch.where(tall, -down, along), torch.where(tall, along, down), shown, tall, squeeze
    )


class Crops:
    """Stored crops, cut with a little slack, tilt and slant.

    Args:
        images: Gray crops.
        longest_px: Longer ones are squeezed to this, against aliasing.
    """

    def __init__(self, images: Sequence[np.ndarray], longest_px: int = 4000) -> None:
        self._aspects = torch.tensor([i.shape[1] / i.shape[0] for i in images], device=DEVICE)
        self._atlas = Atlas([_shrunk(image, longest_px) for image in images])

    def draw(self, index: Tensor, layout: Layout) -> tuple[Tensor, View]:
        """B x H x W gray levels in 0..1, and how they were laid out."""
        chance = Chance(len(index), axes=3)
        aspect = self._aspects[index][:, None, None]
        seen = layout(aspect * chance.normal(0.16, 0.7).exp())
        across, down = 1 / aspect.clamp(min=1), aspect.clamp(max=1)  # The short side in u and v.
        slack_u, slack_v = chance.uniform(-0.08, 0.3, 0.6), chance.uniform(-0.12, 0.35, 0.6)
        tilt, bend = chance.normal(0.12, 0.4), chance.normal(0.14, 0.15)
        u = seen.u * (1 + slack_u * across) + across * (
            chance.normal(0.04) + chance.normal(0.12, 0.3) * seen.v
        )
        v = seen.v * (1 + (slack_v + tilt.abs() * 0.7) * down) + down * (
            chance.normal(0.05) + tilt * seen.u + bend * (seen.u**2 - 0.5)
        )
        points = (torch.stack([u, v], 3) + 1) * self._atlas.sizes[index][:, None, None] / 2
        return self._atlas.sample(index, points)[:, 0], seen


class Textures:
    """Patches of photographs and paper, to lay under and over text."""

    def __init__(self, pictures: Sequence[np.ndarray]) -> None:
        noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
        self._atlas = Atlas([*pictures, cv2.resize(noise, (512, 512))], levels=3)

    def draw(self, count: int, width_px: int) -> Tensor:
        """B x H x W patches with a mean of 0 and a spread of at most 1."""
        cut = count // 4 + 4  # Cutting is dear, so each patch serves several crops.
        chance = Chance(cut, axes=3)
        index = torch.randint(len(self._atlas), (cut,), device=DEVICE)
        level, turn = chance.uniform(-1, 2.5), chance.uniform(0, 2 * torch.pi)
        cos, sin = 2**level * turn.cos(), 2**level * turn.sin()
        along = torch.stack([cos, sin], 3)
        down = torch.stack([-sin, cos], 3)
        centre = self._atlas.sizes[index] * (0.15 + 0.7 * torch.rand(cut, 2, device=DEVICE))
        x = torch.arange(width_px, device=DEVICE)[:, None] - width_px / 2
        y = torch.arange(HEIGHT, device=DEVICE)[:, None, None] - HEIGHT / 2
        points = centre[:, None, None] + along * x + down * y
        patch = self._atlas.sample(index, points, level.flatten().long())[:, 0]
        spread, mean = torch.std_mean(patch, (1, 2), keepdim=True)
        return ((patch - mean) / (spread + 0.02))[torch.arange(count, device=DEVICE) % cut]


def finish(parts: Sequence[tuple[Tensor, View]], coarse: Tensor) -> tuple[Tensor, Tensor]:
    """Join, damage and normalise the parts of a batch.

    Args:
        parts: Gray levels and their views.
        coarse: The share of crops that lose resolution, one value for all or one each.

    Returns:
        B x 1 x H x W network inputs, and which of them lie on their side.
    """
    pixels = torch.cat([part[0] for part in parts])[:, None].clamp(0, 1)
    shown, on_side, squeeze = (
        torch.cat([getattr(seen, name) for _, seen in parts])[:, None]
        for name in ("shown", "on_side", "squeeze")
    )
    grade = (1 - torch.rand_like(squeeze).sqrt()) * (len(_COARSE) - 1) / squeeze.clamp(min=1) ** 2
    grade = (grade.long() + 1) * (torch.rand_like(squeeze) < coarse.view(-1, 1, 1, 1))
    rows, columns = (maps[grade.flatten()][:, None] for maps in _coarsening(pixels.shape[3]))
    speckle = torch.randn_like(pixels) * 0.02 * torch.rand_like(squeeze) ** 2 * grade
    pixels = damage(rows.mT @ (pixels + speckle) @ columns).nan_to_num() * 255

    def mean(values: Tensor) -> Tensor:
        return (values * shown).sum((2, 3), keepdim=True) / (shown.sum(3, keepdim=True) * HEIGHT)

    pixels = (pixels - mean(pixels)) * shown
    return pixels / (mean(pixels**2).sqrt() + FLAT), on_side.flatten()


@cache
def _coarsening(width_px: int) -> list[Tensor]:
    """For each axis, the matrices that shrink it by each grade and enlarge it again."""
    maps = []
    for size, factors in zip((HEIGHT, width_px), zip(*_COARSE, strict=True), strict=True):
        same = torch.eye(size, device=DEVICE)[None]
        small = (F.adaptive_avg_pool1d(same, round(size / factor)) for factor in factors)
        maps.append(torch.cat([F.interpolate(each, size, mode="linear") for each in small]))
    return maps


def _shrunk(image: np.ndarray, longest_px: int) -> np.ndarray:
    size = np.array(image.shape[::-1]) * min(1, 1.25 * HEIGHT / min(image.shape))
    size = size.round().clip(1, longest_px).astype(int)
    small = cv2.resize(image, size.tolist(), interpolation=cv2.INTER_AREA)
    return cv2.normalize(small, small, 20, 235, cv2.NORM_MINMAX)  # Or noise drowns faint ones.
