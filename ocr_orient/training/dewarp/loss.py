"""What makes one map better than another."""

import torch
from torch import Tensor
from torch.nn import functional

from ocr_orient.training.chance import Chance
from ocr_orient.training.dewarp.network import NODES, Networks, flattened, tangents
from ocr_orient.training.dewarp.sheets import solved
from ocr_orient.training.loop import fast_math

CUT_COST = 2.5  # Of an edge that cuts into the page, beside one that leaves as much margin.


def batch_loss(networks: Networks, batch: dict[str, Tensor]) -> Tensor:
    """The loss of both networks on a batch from `photos.draw_batch`."""
    with fast_math():
        found, stretch, bent, cells = networks.finder(batch["photo"], batch["frame_aspect"])
    start = _start(found.detach(), batch["nodes"]) if networks.training else found
    view = flattened(batch["photo"], start)
    with fast_math():
        corrected = networks.corrector(view, start)
    on_page = batch["cells"][:, 2:]
    guide = functional.binary_cross_entropy_with_logits(cells[:, 2:], on_page, reduction="none")
    guide = guide + on_page * (cells[:, :2] - batch["cells"][:, :2]).abs()
    geometry = (
        map_loss(found, batch, slopes=3)
        + map_loss(corrected, batch, slopes=10)
        + 2 * (stretch - _stretch(batch)).abs()
        + guide.mean((1, 2, 3))
    )
    gate = functional.binary_cross_entropy_with_logits(bent, batch["bent"] * 0.998 + 0.001)
    return (geometry * batch["known"]).mean() + gate


def map_loss(nodes: Tensor, batch: dict[str, Tensor], slopes: float) -> Tensor:
    """Each sample's errors of place, slope, smoothness and edges, measured on the flat page."""
    truth = batch["nodes"]
    error = solved(*tangents(truth), nodes - truth, floor=4e-4)  # In nodes.
    framed = 0.15 + 0.85 * (truth.abs().amax(1, keepdim=True) < 1.01)
    weight = framed * (0.5 + batch["ink"])
    across, down = error.diff(dim=3), error.diff(dim=2)
    # Lines that are not level cost a reader the most.
    slope = _mean(across.abs() * weight[..., 1:]) + _mean(down.abs() * weight[..., 1:, :])
    slope = slope / 2 + _mean(across[:, 1:].abs() * weight[..., 1:])
    rough = _mean(across.diff(dim=3).abs()) + _mean(down.diff(dim=2).abs())
    error = error * framed
    inwards = [error[:, 0, :, 0], -error[:, 0, :, -1], error[:, 1, 0], -error[:, 1, -1]]
    edges = functional.leaky_relu(torch.cat(inwards, 1), -1 / CUT_COST).mean(1)
    total = _mean(error.abs()) + 0.6 * edges + slopes * (slope + rough / 4)
    return 4 * (total / 4).log1p()  # A sample that is hopeless must not drown the others.


def _mean(values: Tensor) -> Tensor:
    return values.mean((1, 2, 3))


def _start(found: Tensor, truth: Tensor) -> Tensor:
    """Maps to correct: the finder's, nearly right ones as in a second pass, and worse ones."""
    chance = Chance(len(found))
    nearly = chance.coin(0.35) * chance.uniform(0.4, 1)
    noise = chance.field(3, NODES, 2) + chance.field(7, NODES, 2) * 0.3
    return torch.lerp(found, truth, nearly) + noise * chance.uniform(0, 0.17) ** 2


def _stretch(batch: dict[str, Tensor]) -> Tensor:
    x, y = batch["nodes"].split(1, 1)
    nodes = torch.cat([x * batch["frame_aspect"].view(-1, 1, 1, 1), y], 1)
    width, height = (nodes.diff(dim=axis).norm(dim=1).mean((1, 2)) + 1e-6 for axis in (3, 2))
    return (batch["page_aspect"] * height / width).log()
