"""What each page network is shown, and its loss."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.page import ring, views
from ocr_orient.training.loop import DEVICE, fast_math
from ocr_orient.training.page.networks import Answer, PageNetworks
from ocr_orient.training.page.pool import Aim, Pool, uniform

LABEL_SIGMA_DEG = 6.5
VECTOR_WEIGHT = 0.05
_EXPERT_PX = (112, 112, 128, 128, 128, 176)  # Small views teach more for their cost.
_SCOUT_SHAPES = [(208, 144), (208, 144), (176, 176), (176, 176), (240, 128), (288, 112)]
_TRIED_CROPS = 5


class Lesson(NamedTuple):
    """One network's batch: the images and their views, what is true of them, and what it said."""

    network: str
    image: Tensor
    views: Tensor
    angle: Tensor
    has_text: Tensor
    answer: Answer
    forecast_loss: Tensor | float = 0.0

    def loss(self) -> Tensor:
        """Cross-entropy with a circular soft label (flat without text), plus the lesser heads."""
        radians = torch.deg2rad(self.angle)[:, None]
        classes = torch.arange(ring.CLASSES, device=DEVICE) * math.radians(ring.STEP_DEG)
        text = self.has_text.float()
        kappa = text[:, None] / math.radians(LABEL_SIGMA_DEG) ** 2
        vector = torch.cat([radians.sin(), radians.cos()], 1) * text[:, None]
        return (
            F.cross_entropy(self.answer.ring, (kappa * (classes - radians).cos()).softmax(1))
            + F.binary_cross_entropy_with_logits(self.answer.text, text)
            + VECTOR_WEIGHT * (self.answer.vector - vector).square().sum(1).mean()
            + self.forecast_loss
        )

    def score(self) -> float:
        """The share within 15°, less twice the share that is 90° or more off."""
        guess = self.answer.ring.argmax(1) * ring.STEP_DEG
        error = ((guess - self.angle + 180) % 360 - 180).abs()[self.has_text]
        return float((error <= 15).float().mean() - 2 * (error >= 90).float().mean())


class Batch(NamedTuple):
    """How many views each network sees in a step. One that sees none does not learn."""

    expert: int
    resolver: int
    scout: int


def lessons(networks: PageNetworks, pool: Pool, batch: Batch) -> Iterator[Lesson]:
    """One step's lesson for each network."""
    for teach, count in zip((expert_lesson, resolver_lesson, scout_lesson), batch, strict=True):
        if count:
            yield teach(networks, pool, count)


def resolver_lesson(networks: PageNetworks, pool: Pool, count: int) -> Lesson:
    """Crops that are mostly within half a class of level, as the cascade cuts them."""
    image, kind = pool.draw("resolver", count), uniform(count)
    angle = uniform(count, -1, 1) * torch.where(kind < 0.3, 2, torch.where(kind < 0.8, 10, 45))
    angle += _turns(count)
    aim = pool.close_up(image, angle, 15 * 2 ** uniform(count, -0.8, 1), views.CROP_PX * 0.35)
    pixels = pool.views(aim, pool.points(aim, (views.CROP_PX,) * 2), clean=not networks.training)
    with fast_math():
        return Lesson(
            "resolver", image, pixels, angle, pool.has_text[image], networks.resolver(pixels)
        )


def expert_lesson(networks: PageNetworks, pool: Pool, count: int) -> Lesson:
    """Whole images and close-ups, at any angle."""
    size = _EXPERT_PX[torch.randint(len(_EXPERT_PX), ())]
    image, angle, near = pool.draw("expert", count), _any_angle(count), count * 76 // size
    side = 1.2 * size * 2 ** uniform(count - near, -0.35, 0.55)
    whole = pool.whole(image[near:], angle[near:], side)
    em = 14 * 2 ** uniform(near, -0.7, 1.2)
    close = pool.close_up(image[:near], angle[:near], em, 0.28 * size)
    aim = Aim(*map(torch.cat, zip(close, whole, strict=True)))
    pixels = pool.views(aim, pool.points(aim, (size, size)), clean=not networks.training)
    with fast_math():
        return Lesson("expert", image, pixels, angle, pool.has_text[image], networks.expert(pixels))


def scout_lesson(networks: PageNetworks, pool: Pool, count: int) -> Lesson:
    """Sparse views of whole images, with what the resolver makes of some crops of each."""
    shape = _SCOUT_SHAPES[torch.randint(len(_SCOUT_SHAPES), ())]
    image, angle = pool.draw("scout", count), _any_angle(count)
    # The views are tall, and so are most pages: mostly keep a page's long side along the view's.
    size = pool.atlas.sizes[image]
    across = (((angle + 45) // 90 + (size[:, 0] > size[:, 1])) % 2 == 1) & (uniform(count) < 0.7)
    angle += 90 * across
    aim = pool.whole(image, angle, views.SCOUT_SIDE)
    points = pool.points(aim, shape, warp=0.4)
    pixels = pool.views(aim, points, sparse=True, clean=not networks.training)
    with fast_math():
        answer = networks.scout(pixels)
    forecast_loss = _forecast_loss(networks, pool, aim, points, answer.spots)
    return Lesson("scout", image, pixels, angle, pool.has_text[image], answer, forecast_loss)


def _forecast_loss(
    networks: PageNetworks, pool: Pool, aim: Aim, points: Tensor, forecast: Tensor
) -> Tensor:
    """Try some crops, the promising ones more often, and regress on the evidence that they gave.

    This is how the scout learns where and at which scale to read, with no labelled text boxes.
    """
    count, _, height, width = forecast.shape
    centres = F.avg_pool2d(points.permute(0, 3, 1, 2), views.CELL_PX // 2).flatten(2)
    sides = torch.as_tensor(views.CROP_SIDES).to(DEVICE, non_blocking=True)
    steps = aim.step[:, None] * views.SCOUT_SIDE / sides
    allowed = (steps >= views.MIN_STEP) | (sides == sides[-1])
    keenness = torch.linspace(0, 25, _TRIED_CROPS, device=DEVICE)[:, None]
    barred = (~allowed).repeat_interleave(height * width, 1)[:, None] * 1e4
    chances = (forecast.detach().flatten(1)[:, None] * keenness - barred).softmax(2).cumsum(2)
    draws = uniform(count * _TRIED_CROPS).view(count, -1, 1) * chances[..., -1:]
    tried = torch.searchsorted(chances, draws)[..., 0]

    cell, scale = tried % (height * width), tried // (height * width)
    crops = Aim(
        aim.image.repeat_interleave(_TRIED_CROPS),
        centres.gather(2, cell[:, None].expand(-1, 2, -1)).transpose(1, 2).flatten(0, 1),
        steps.gather(1, scale).flatten(),
        uniform(tried.numel(), -5, 5),
    )
    was_training = networks.resolver.training
    with torch.no_grad():
        pixels = pool.views(crops, pool.points(crops, (views.CROP_PX,) * 2, warp=0), clean=True)
        with fast_math():
            level = networks.resolver.eval()(pixels).ring[:, :: ring.QUARTER]
    networks.resolver.train(was_training)
    lead = (level[:, 0] - level[:, 1:].logsumexp(1) + math.log(3)).view(count, -1)
    worth = (lead / 8).clamp(-1, 1) * pool.has_text[aim.image, None]
    return 6 * F.mse_loss(forecast.flatten(1).gather(1, tried), worth)


def _any_angle(count: int) -> Tensor:
    return _turns(count) + uniform(count, -1, 1) * torch.where(uniform(count) < 0.35, 3, 45)


def _turns(count: int) -> Tensor:
    return torch.arange(count, device=DEVICE) % 4 * 90.0
