"""Blocks in 8-bit integers, which ONNX Runtime runs about three times as fast as floats.

They are written as floats rounded to a grid, a pattern that it turns into integer convolutions as
it loads. The four turns of a feature share their grid, so equivariance stays exact.
"""

import copy
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocr_orient.training.equivariant import TURNS, GroupBlock

# Not 127: x86 processors without VNNI add pairs of products in 16 bits, which would overflow.
WEIGHT_STEPS = 63
CLIPPED = 1e-5  # The share of activations beyond the grid. A wider grid is coarser for the rest.


@torch.no_grad()
def quantised(blocks: Iterable[GroupBlock], examples: Tensor) -> nn.Sequential:
    """A copy of a chain of blocks, with grids that fit what they make of these inputs.

    The first block stays in floats, which are faster for a single channel.
    """
    first, *rest = (copy.deepcopy(block).eval() for block in blocks)
    first.fold()
    x = first(examples)
    chain = nn.Sequential(first, _Grid(x))
    for block in rest:
        block.fold()
        chain.append(_Block(block, x))
        x = block(x)
    return chain


class _Grid(nn.Module):
    """Rounds to 256 even steps, which span the examples' values."""

    def __init__(self, examples: Tensor) -> None:
        super().__init__()
        values = examples.flatten()
        beyond = 1 + int(CLIPPED * len(values))
        low = min(0.0, float(values.topk(beyond, largest=False).values[-1]))
        self.step = max(float(values.topk(beyond).values[-1]) - low, 1e-6) / 255
        self.zero = min(255, round(-low / self.step))

    def forward(self, x: Tensor) -> Tensor:
        return torch.fake_quantize_per_tensor_affine(x, self.step, self.zero, 0, 255)


class _Block(nn.Module):
    def __init__(self, block: GroupBlock, examples: Tensor) -> None:
        super().__init__()
        self.conv = block.conv
        self.branch = _Grid(block.conv(examples)) if block.residual else None
        self.output = _Grid(block(examples))
        steps = (block.conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-6) / WEIGHT_STEPS).repeat(
            TURNS
        )
        self.steps, self.zeros = nn.Buffer(steps), nn.Buffer(torch.zeros_like(steps).int())

    def forward(self, x: Tensor) -> Tensor:
        conv = self.conv
        weight = torch.fake_quantize_per_channel_affine(
            conv.kernels(), self.steps, self.zeros, 0, -128, 127
        )
        y = F.conv2d(x, weight, conv.biases(), conv.stride, conv.padding)
        return self.output(F.relu(self.branch(y) + x if self.branch else y))
