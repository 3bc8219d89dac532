"""Batches of synthetic photos of pages, each with its true map."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ocr_orient.training.chance import Chance
from ocr_orient.training.dewarp import sheets
from ocr_orient.training.dewarp.fields import sampled, turned
from ocr_orient.training.dewarp.network import NODES, PHOTO_PX, lattice, resized, tangents
from ocr_orient.training.dewarp.pool import Pool
from ocr_orient.training.dewarp.sheets import REACH, RIM, Kind
from ocr_orient.training.loop import DEVICE

FLAT_SHARE = 0.16
COARSE = 160  # The smooth parts of a photo are made at this size.


@dataclass(frozen=True)
class Scene:
    """The geometry of a batch.

    Attributes:
        edgeless: The paper fills the frame, as in a scan or a close or binarised photo.
        place: The sheet's (u, v) at each coarse point of the frame.
        inside: How far inside the sheet each such point is, in u and v; negative outside.
        light: The brightness of the sheet's mesh.
        nodes: The true map. It spans the part of the page that is in the frame.
        frame_aspect: The photo's width over height.
        page_aspect: That of the part which `nodes` spans.
        sound: No part of the page hides another.
    """

    kind: Kind
    edgeless: Tensor
    place: Tensor
    inside: Tensor
    light: Tensor
    nodes: Tensor
    frame_aspect: Tensor
    page_aspect: Tensor
    sound: Tensor


def draw_batch(pool: Pool, count: int) -> dict[str, Tensor]:
    """Photos and their labels. `known` is 0 where the map is not to be learned from."""
    chance = Chance(count)
    bent = chance.coin(1 - FLAT_SHARE)
    book = bent * chance.coin(0.33)
    kind = Kind(bent, book, chance.sign() * (1 - book * chance.coin(0.15)))
    # Scans that show more than their paper have no known outline, so they only serve as flat.
    index = torch.where(bent.flatten() > 0, chance.index(pool.clean), chance.index(len(pool.pages)))
    aspect = pool.aspects[index].view(-1, 1, 1, 1) * chance.normal(0.06).exp()
    aspect = torch.lerp(aspect, chance.uniform(0.62, 0.82), book) * (2 - kind.spine.abs())
    scene = draw_scene(chance, kind, aspect)
    facing = pool.pages[chance.index(pool.clean)]
    backdrop = pool.pictures[chance.index(len(pool.pictures))]
    photo, ink = expose(chance, scene, pool.pages[index] / 255, facing / 255, backdrop / 255)
    return {
        "photo": photo,
        "ink": sampled(ink, scene.nodes, "zeros"),
        "nodes": scene.nodes,
        "frame_aspect": scene.frame_aspect.flatten(),
        "page_aspect": scene.page_aspect.flatten(),
        "bent": bent.flatten(),
        "known": (scene.sound.flatten() & (index < pool.clean)).float(),
        "cells": functional.avg_pool2d(torch.cat([scene.place, (scene.inside > 0) * 1.0], 1), 8),
    }


def draw_scene(chance: Chance, kind: Kind, aspect: Tensor, size: int = COARSE) -> Scene:
    """Bend sheets of the given width over height, and frame them."""
    points = sheets.shape(chance, kind, aspect)
    seen = sheets.photographed(chance, kind, points)
    edgeless = torch.lerp(chance.coin(0.8), chance.coin(0.17), kind.bent)
    low, high = _frame(chance, kind, edgeless, seen[..., RIM:-RIM, RIM:-RIM])
    mesh = 2 * (seen - low) / (high - low) - 1
    place, held = sheets.inverted(mesh, size)

    spine = functional.pad(kind.spine * kind.book, (0, 0, 0, 0, 0, 1))
    first = -1 - edgeless * (REACH - 1.05) * (spine > -1)
    last = 1 + edgeless * (REACH - 1.05) * (spine < 1)
    inside = torch.minimum(place - first, last - place).amin(1, keepdim=True)
    inside = torch.where(held, inside, -0.1)
    shown = inside > -0.04
    first = torch.where(shown, place, REACH).amin((2, 3), keepdim=True).maximum(first)
    last = torch.where(shown, place, -REACH).amax((2, 3), keepdim=True).minimum(last)
    nodes = sampled(mesh, (first + (last - first) * (lattice(NODES, DEVICE) + 1) / 2) / REACH)

    areas = sheets.area(*tangents(nodes))
    hidden = (areas < 0.12 * areas.mean((2, 3), keepdim=True)).float().mean((1, 2, 3))
    sound = (hidden < 0.004) & ((last - first).amin((1, 2, 3)) > 1)
    light = sheets.lit(chance, points)
    frame_aspect, page_aspect = _aspect(high - low), aspect * _aspect((last - first).clamp(min=0.1))
    return Scene(kind, edgeless, place, inside, light, nodes, frame_aspect, page_aspect, sound)


def expose(
    chance: Chance, scene: Scene, page: Tensor, facing: Tensor, backdrop: Tensor
) -> tuple[Tensor, Tensor]:
    """The photos, from 0 to 1, and a coarse map of where they show print."""
    kind, place = scene.kind, resized(scene.place, PHOTO_PX)
    paper = _printed(chance, scene, place, page, facing)
    detail = (paper[..., 1:, :] - paper[..., :-1, :]).abs()
    ink = (functional.avg_pool2d(detail, 20, ceil_mode=True) * 40).clamp(max=1)

    # Scans, screenshots and binarised photos have no shading.
    shaded = torch.lerp(chance.coin(0.92), chance.coin(0.3), scene.edgeless)
    shaded = shaded * torch.maximum(kind.bent, chance.coin(0.6))
    to_spine = (scene.place[:, :1] - kind.spine).abs()
    gutter = kind.book * chance.uniform(0, 0.6) * (-to_spine / chance.uniform(0.01, 0.15)).exp()
    light = sampled(scene.light, place / REACH) * resized(1 - gutter, PHOTO_PX)
    paper = torch.lerp(paper, _faded(chance, paper) * light, shaded)

    # The facing page lies beyond the spine, and the other leaves peep out opposite it.
    u, v = scene.place.split(1, 1)
    facing_page = torch.minimum(u * kind.spine - 0.9, 1 - v.abs()) - 9 * (1 - kind.book)
    sheet = torch.maximum(scene.inside, facing_page).maximum(2 * scene.edgeless - 1.5)
    cover = (resized(sheet, PHOTO_PX) * 250 + 0.5).clamp(0, 1)
    photo = torch.lerp(_table(chance, scene, sheet, backdrop), paper, cover)
    photo = photo * resized(torch.lerp(shaded * 0 + 1, _room(chance), shaded), PHOTO_PX)
    return _developed(chance, photo, shaded), ink


def _aspect(size: Tensor) -> Tensor:
    return size[:, :1] / size[:, 1:]


def _frame(chance: Chance, kind: Kind, edgeless: Tensor, page: Tensor) -> tuple[Tensor, Tensor]:
    """The frame's corners: tight, loose, or cutting into the page."""
    low, high = page.amin((2, 3), keepdim=True), page.amax((2, 3), keepdim=True)
    room = torch.lerp(chance.uniform(0.02, 0.16), chance.uniform(0.1, 0.55), chance.coin(0.22))
    margins = chance.uniform(0, 1, channels=4) * room.minimum(1 - 0.75 * kind.book)
    margins = margins - chance.coin(0.3) * chance.coin(0.6, 4) * chance.uniform(0, 0.2, channels=4)
    close = chance.uniform(-0.1, 0.06, channels=4) * torch.maximum(kind.bent, chance.coin(0.3))
    margins = torch.lerp(margins, close, edgeless)
    return low - margins[:, :2] * (high - low), high + margins[:, 2:] * (high - low)


def _printed(chance: Chance, scene: Scene, place: Tensor, page: Tensor, facing: Tensor) -> Tensor:
    """The print at each pixel: the page, and across the spine the facing one."""
    kind, (u, v) = scene.kind, place.split(1, 1)
    side = torch.where(kind.spine == 0, chance.sign(), kind.spine)
    beyond = (u - kind.spine) * side * kind.book > 0
    own = u * (2 - kind.spine.abs()) + side * (1 - kind.spine.abs())
    spot = torch.cat([torch.where(beyond, own - 2 * side, own), v], 1)
    spot = spot * (1 + chance.uniform(0, 0.15, channels=2) * chance.coin(0.4) * kind.bent)
    both = 1 - sampled(1 - torch.cat([page, facing], 1), spot, "zeros")
    return torch.where(beyond, both[:, 1:], both[:, :1])


def _faded(chance: Chance, paper: Tensor) -> Tensor:
    return 1 - (1 - paper) * chance.uniform(0.35, 1)


def _table(chance: Chance, scene: Scene, sheet: Tensor, backdrop: Tensor) -> Tensor:
    """What lies around the sheet: a surface, perhaps other paper, and the sheet's shadow."""
    frame = lattice(PHOTO_PX // 2, DEVICE)
    spot = torch.cat(turned(frame, chance.uniform(0, 2 * math.pi)), 1)
    spot = spot * chance.uniform(-1.5, 0.8, channels=2).exp() + chance.normal(0.5, channels=2)
    grain = sampled(backdrop - backdrop.mean((2, 3), keepdim=True), spot, "reflection")
    table = chance.uniform(0.15, 0.98) ** 2 + grain * chance.uniform(0, 1.2) ** 2
    along, aside = turned(frame - chance.normal(0.7, channels=2), chance.normal(0.3))
    other = torch.maximum(along.abs(), aside.abs()) < chance.uniform(0.5, 1.3) * chance.coin(0.25)
    table = torch.where(other, chance.uniform(0.1, 1.5).clamp(max=1) + grain * 0.1, table)

    place = resized(scene.place, PHOTO_PX // 2)
    stack = torch.cat([chance.uniform(0.01, 0.16), chance.uniform(0.002, 0.03)], 1)
    depth = (place.abs() - 1) / stack
    leaves = chance.uniform(0.55, 0.95) + 0.06 * (depth[:, :1] * chance.uniform(5, 30)).sin()
    stacked = scene.kind.book * chance.coin(0.75) * (depth.amax(1, keepdim=True) < 1)
    table = torch.lerp(table, leaves, stacked)

    gap = chance.field(4, COARSE).relu() * chance.uniform(0, 0.08) + 0.004
    shadow = 1 - chance.uniform(0.1, 0.7) * (sheet.clamp(max=0) / gap).exp()
    return resized(table.clamp(0, 1.1), PHOTO_PX) * resized(shadow, PHOTO_PX)


def _room(chance: Chance) -> Tensor:
    """Uneven light, and the shadows of hands and phones."""
    uneven = (chance.field(3, COARSE) * chance.uniform(0, 0.22)).exp()
    shadow = ((chance.field(4, COARSE) - 0.5) * chance.uniform(0.7, 3.5).exp()).sigmoid()
    return (
        uneven * (1 - shadow * chance.uniform(0, 0.65) * chance.coin(0.35)) * chance.uniform(0.5, 1)
    )


def _developed(chance: Chance, photo: Tensor, shaded: Tensor) -> Tensor:
    """Blur or sharpening, tone and noise."""
    soft = functional.avg_pool2d(photo, 3, 1, 1, count_include_pad=False)
    photo = torch.lerp(photo, soft, chance.uniform(-1.2, 0.8)).clamp(1e-3, 1)
    photo = photo ** chance.normal(0.3).exp()
    noise = chance.uniform(0, 0.14) ** 2 * torch.maximum(shaded, chance.coin(0.3))
    return (photo + torch.randn_like(photo) * noise).clamp(0, 1)
