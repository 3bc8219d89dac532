"""Batches of randomly turned, warped and damaged views, cut on the training device."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ocr_orient.training.atlas import Atlas, stretch
from ocr_orient.training.damage import damage
from ocr_orient.training.loop import DEVICE
from ocr_orient.training.page.examples import SPOTS, Example


class Aim(NamedTuple):
    """Where each view of a batch looks: its image, its centre there, the source pixels per view
    pixel, and the angle that the text has in the view."""

    image: Tensor
    centre: Tensor
    step: Tensor
    angle: Tensor


def uniform(count: int, low: float = 0, high: float = 1) -> Tensor:
    """Random numbers on the training device."""
    return torch.empty(count, device=DEVICE).uniform_(low, high)


class Pool:
    """Examples on the training device.

    Args:
        examples: The images.
        mixes: For each network, each domain's share of its batches.

    Attributes:
        chances: For each network, each image's weight in a draw by the mix alone.
    """

    def __init__(
        self, examples: Sequence[Example], mixes: Mapping[str, Mapping[str, float]]
    ) -> None:
        def column(values: Sequence) -> Tensor:
            return torch.from_numpy(np.array(values, np.float32)).to(DEVICE)

        self.atlas = Atlas([example.pixels for example in examples], levels=4)
        angles = column([example.angle for example in examples])
        self.has_text, self._angles = ~angles.isnan(), angles.nan_to_num()
        self._spots = column([example.spots for example in examples])
        totals: dict[str, float] = {}
        for example in examples:
            totals[example.domain] = totals.get(example.domain, 0) + example.weight
        self.chances = {
            name: column(
                [mix.get(e.domain, 0) * e.weight / totals[e.domain] for e in examples]
            ).double()
            for name, mix in mixes.items()
        }
        self._below = {name: chances.cumsum(0) for name, chances in self.chances.items()}

    def reweigh(self, network: str, chances: Tensor) -> None:
        """Draw by these weights from now on."""
        self._below[network] = chances.cumsum(0)

    def draw(self, network: str, count: int) -> Tensor:
        """Image numbers, by that network's chances."""
        below = self._below[network]
        return torch.searchsorted(below, uniform(count).double() * below[-1])

    def close_up(self, image: Tensor, angle: Tensor, em_px: Tensor, jitter_px: float) -> Aim:
        """Views near the text, in which an em is about `em_px` high."""
        spot = self._spots[image, torch.randint_like(image, SPOTS)]
        step = (spot[:, 2] / em_px).clamp(min=0.4)
        jitter = uniform(2 * len(image), -jitter_px, jitter_px).view(-1, 2)
        return Aim(image, spot[:, :2] + jitter * step[:, None], step, angle)

    def whole(self, image: Tensor, angle: Tensor, side_px: float | Tensor) -> Aim:
        """Views of a whole image: framed by the corners that a rotation adds, or frameless."""
        size = self.atlas.sizes[image]
        radians = torch.deg2rad(angle - self._angles[image])
        canvas = size * radians.cos().abs()[:, None] + size.flip(1) * radians.sin().abs()[:, None]
        growth = (canvas.prod(1) / size.prod(1)).sqrt()
        zoom = torch.where(uniform(len(image)) < 0.6, growth, 0.95 / growth)
        zoom *= 2 ** (torch.randn_like(zoom) * 0.2 + (uniform(len(image)) < 0.06))
        centre = size * (0.5 + 0.03 * torch.randn_like(size))
        return Aim(image, centre, size.prod(1).sqrt() * zoom / side_px, angle)

    def points(self, aim: Aim, shape: tuple[int, int], warp: float = 1) -> Tensor:
        """B x H x W x 2 source points. The warps keep the baseline's direction at the centre."""
        count, reach = len(aim.image), max(shape) / 2

        def some(share: float, spread: float) -> Tensor:
            value = torch.randn(count, device=DEVICE).clamp(-2, 2) * (uniform(count) < share)
            return (value * spread * warp)[:, None, None]

        def turned(x: Tensor, y: Tensor, degrees: Tensor) -> tuple[Tensor, Tensor]:
            radians = torch.deg2rad(degrees)[:, None, None]
            cos, sin = radians.cos(), radians.sin()
            return x * cos - y * sin, x * sin + y * cos

        # The map is smooth, so work it out on a coarse grid and interpolate.
        v, u = (torch.linspace(0.5 - n / 2, n / 2 - 0.5, 7, device=DEVICE) / reach for n in shape)
        x, y = turned(u[None, None], v[None, :, None], -aim.angle)
        depth = 1 + some(0.3, 0.08) * x + some(0.3, 0.06) * y
        x, y = (x * some(0.6, 0.17).exp() + some(0.35, 0.13) * y) / depth, y / depth
        y = y + some(0.18, 0.05) * x * x + some(0.18, 0.008) * torch.randn_like(y)
        grid = torch.stack(turned(x, y, self._angles[aim.image]), 1)
        grid = grid * (aim.step * reach)[:, None, None, None] + aim.centre[:, :, None, None]
        return stretch(grid, shape).permute(0, 2, 3, 1)

    def views(
        self, aim: Aim, points: Tensor, *, sparse: bool = False, clean: bool = False
    ) -> Tensor:
        """B x 1 x H x W gray levels. `sparse` ones alias, as the scout's view of a page does."""
        count = len(aim.image)
        level = (aim.step.log2() + uniform(count, -0.5, 0.6)).floor().long()
        if sparse:
            level, points = level * (uniform(count) < 0.2), points.floor() + 0.5
        pixels = self.atlas.sample(aim.image, points, level)
        # Outside the image: white, black, any gray, or its own edge repeated.
        fill = uniform(count, -0.4, 2.4).clamp(0, 1)[:, None, None, None]
        kept = self.atlas.inside(aim.image, points) | (uniform(count) < 0.3)[:, None, None, None]
        pixels = torch.where(kept, pixels, fill)
        return 255 * (pixels if clean else damage(pixels))
