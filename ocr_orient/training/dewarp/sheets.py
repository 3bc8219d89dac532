"""Random sheets of paper in space, and where a camera sees each of their points.

A sheet's own coordinates (u, v) run from -1 to 1. Its mesh goes on to `REACH`, for the facing
page of a book and for paper whose edges cannot be seen.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ocr_orient.training.chance import Chance
from ocr_orient.training.dewarp.fields import sampled, turned
from ocr_orient.training.dewarp.network import lattice, tangents
from ocr_orient.training.loop import DEVICE

REACH = 1.5
MESH = 145
RIM = 24  # Mesh nodes beyond each edge of the page.
PROFILE_REACH, PROFILE_STEPS = 2.2, 441


@dataclass(frozen=True)
class Kind:
    """What each sample shows; all but `spine` are 0.0 or 1.0.

    Attributes:
        bent: Anything but a flat sheet seen square on.
        book: The sheet dips into a gutter.
        spine: The gutter's u: -1 or 1 for one page, 0 for a spread.
    """

    bent: Tensor
    book: Tensor
    spine: Tensor


def shape(chance: Chance, kind: Kind, aspect: Tensor) -> Tensor:
    """B x 3 x MESH x MESH points of sheets with the given width over height; z is up."""
    half = torch.cat([aspect.clamp(max=1), (1 / aspect).clamp(max=1)], 1)
    flat = REACH * lattice(MESH, DEVICE) * half
    loose = kind.bent * (1 - kind.book)
    steps = torch.linspace(-PROFILE_REACH, PROFILE_REACH, PROFILE_STEPS, device=DEVICE)
    gutter = _gutter(chance, kind, steps / half[:, :1]) * kind.book
    curl = _curl(chance, steps) * (loose * chance.coin(0.6) + kind.book * chance.uniform(0, 0.2))
    folds = _folds(chance, steps) * loose * chance.coin(0.6)
    square = chance.coin(0.5, 5) * math.pi / 2 + chance.normal(0.08, channels=5)
    direction = torch.lerp(square, chance.uniform(0, math.pi, channels=5), chance.coin(0.4, 5))
    direction = torch.cat([0 * aspect, direction], 1)
    points = _bent(chance, flat, torch.cat([gutter, curl, folds], 1), direction)
    waves = chance.field(6, MESH) * chance.uniform(0, 0.035) * kind.bent * chance.coin(0.5)
    crumples = _crumples(chance, flat) * loose * chance.coin(0.4)
    # Crumpled paper also gathers sideways.
    gathers = chance.field(18, MESH, 2) * crumples.std((2, 3), keepdim=True) * 0.12
    return points + torch.cat([gathers, waves + crumples], 1)


def photographed(chance: Chance, kind: Kind, points: Tensor) -> Tensor:
    """Where a camera above the sheets, held more or less level, sees their points."""
    tilt = kind.bent * chance.uniform(0.2, 1.15) * (1 - 0.35 * kind.book)
    pitch, yaw = (chance.normal(0.27) + 0.1) * tilt, chance.normal(0.2) * tilt
    roll = torch.lerp(chance.normal(0.05), chance.uniform(-0.3, 0.3), chance.coin(0.15))
    roll = roll * torch.maximum(kind.bent, chance.coin(0.4))
    x, y, z = points.split(1, 1)
    y, z = y * pitch.cos() - z * pitch.sin(), z * pitch.cos() + y * pitch.sin()
    x, z = x * yaw.cos() - z * yaw.sin(), z * yaw.cos() + x * yaw.sin()
    depth = (1 - z / chance.uniform(2.0, 4.5)).clamp(min=0.3)
    return torch.cat(turned(torch.cat([x, y], 1) / depth, roll), 1)


def lit(chance: Chance, points: Tensor) -> Tensor:
    """How bright each point of the mesh is under one lamp and some ambient light."""
    normal = functional.normalize(torch.linalg.cross(*tangents(points), dim=1), dim=1, eps=1e-12)
    lamp = functional.normalize(
        torch.cat([chance.normal(0.7, channels=2), chance.uniform(0.6, 1)], 1)
    )
    direct = (normal * lamp).sum(1, keepdim=True).clamp(min=0) / lamp[:, 2:]
    return 1 + (direct - 1) * chance.uniform(0.1, 0.75)


def inverted(mesh: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The (u, v) seen at size x size points of the frame, by Newton's method, and where it held."""
    target = lattice(size, DEVICE)
    table = torch.cat([mesh, *(step * (MESH - 1) / 2 / REACH for step in tangents(mesh))], 1)
    place = torch.zeros(len(mesh), 2, size, size, device=DEVICE)
    for limit in (1.0, 0.6, 0.4, 0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02):
        seen, across, down = sampled(table, place / REACH).split(2, 1)
        miss = target - seen
        step = solved(across, down, miss, floor=0.02)
        place = (place + step.clamp(-limit, limit)).clamp(-REACH, REACH)
    return place, miss.abs().amax(1, keepdim=True) < 0.03


def area(across: Tensor, down: Tensor) -> Tensor:
    """The signed area between two fields of vectors."""
    return across[:, :1] * down[:, 1:] - across[:, 1:] * down[:, :1]


def solved(across: Tensor, down: Tensor, vector: Tensor, floor: float) -> Tensor:
    """How many steps `across` and `down` add up to `vector`."""
    steps = torch.cat([area(vector, down), area(across, vector)], 1)
    return steps / area(across, down).clamp(min=floor)


def _gutter(chance: Chance, kind: Kind, u: Tensor) -> Tensor:
    """The slope of a book's pages, which rise steeply from the spine and then sink."""
    offset = (u - kind.spine) / (1 + kind.spine.abs())
    rise = chance.uniform(0.25, 1.15) * (-offset.abs() / chance.uniform(0.06, 0.4)).exp()
    sink = chance.uniform(0, 0.45) * offset.abs().clamp(max=1.1) + chance.uniform(-0.05, 0.12)
    return offset.sign() * (rise - sink)


def _curl(chance: Chance, steps: Tensor) -> Tensor:
    arc = chance.normal(0.35) * steps
    wave = chance.normal(0.18) * (steps * chance.uniform(1.5, 6) + chance.uniform(0, 7)).sin()
    lift = chance.normal(0.5) * ((steps * chance.sign() - chance.uniform(0.4, 1)) * 8).sigmoid()
    return 0.9 * ((arc + wave + lift * chance.coin(0.5)) / 0.9).tanh()


def _folds(chance: Chance, steps: Tensor, count: int = 4) -> Tensor:
    """The slope jumps at each crease, and relaxes away from it."""
    offset = steps - chance.uniform(-0.7, 0.7, channels=count) * chance.coin(0.75, count)
    jump = (offset / chance.uniform(0.003, 0.03, channels=count)).tanh()
    relaxed = (-offset.abs() / chance.uniform(0.15, 1.5, channels=count)).exp()
    return jump * relaxed * chance.normal(0.27, channels=count) * chance.coin(0.65, count)


def _bent(chance: Chance, flat: Tensor, slopes: Tensor, direction: Tensor) -> Tensor:
    """Bend by each profile of slopes along its direction. One bend keeps lengths, as paper does."""
    count, bends = slopes.shape[:2]
    moves = torch.stack([slopes.cos() - 1, slopes.sin()], 2).cumsum(-1)
    moves = (moves - moves[..., PROFILE_STEPS // 2, None]) * 2 * PROFILE_REACH / PROFILE_STEPS
    along, aside = turned(flat, direction)
    where = torch.stack([along / PROFILE_REACH, 0 * along], 2)
    moved = sampled(moves.flatten(0, 1), where.flatten(0, 1)).reshape(count, bends, 2, MESH, MESH)
    cone = 1 + (aside * chance.normal(0.25, channels=bends)).clamp(-0.6, 0.4)
    shrink, rise = moved[:, :, 0] * cone, moved[:, :, 1] * cone
    parts = (shrink * direction.cos(), shrink * direction.sin(), rise)
    return torch.stack([part.sum(1) for part in parts], 1) + functional.pad(flat, (0,) * 5 + (1,))


def _crumples(chance: Chance, flat: Tensor, count: int = 64) -> Tensor:
    """Heights from overlapping pyramids, which give facets between straight creases."""
    along, aside = turned(flat, chance.uniform(0, math.pi, channels=count))
    width = chance.uniform(-2.6, -1, channels=count).exp()
    along = (along - chance.uniform(-0.9, 0.9, channels=count)).abs() / width
    aside = (aside - chance.uniform(-0.9, 0.9, channels=count)).abs() / chance.uniform(
        0.2, 0.8, channels=count
    )
    heights = (1 - along - aside).relu() * (width * chance.normal(1, channels=count))
    return heights.sum(1, keepdim=True) * chance.uniform(0.04, 0.25)
