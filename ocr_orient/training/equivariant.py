"""Layers that commute with quarter turns (the group C4).

A feature map has `4 * features` channels, turn-major: channel `t * features + f` is feature `f`
as seen by a kernel turned clockwise `t` times. Turning the input clockwise turns each map and
rolls the four blocks by one. That is exact only on a symmetric grid, so a stride of 2 takes an
even kernel and an even input size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

TURNS = 4


class GroupConv(nn.Module):
    """One kernel applied at its four turns, computed as a single plain convolution.

    Args:
        inputs: Features in; with `lift`, the channels of a plain image.
        outputs: Features out.
        kernel: Its side. `kernel - stride` must be even.
        lift: The input has no turn axis.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int, stride: int = 1, *, lift: bool = False
    ) -> None:
        super().__init__()
        self.stride, self.padding = stride, (kernel - stride) // 2
        turns = 1 if lift else TURNS
        self.weight = nn.Parameter(torch.empty(outputs, turns * inputs, kernel, kernel))
        self.bias = nn.Parameter(torch.zeros(outputs))
        nn.init.kaiming_uniform_(self.weight, a=5**0.5)
        self._sizes = (outputs, turns, inputs, kernel)
        # Each turn of a kernel rotates its taps and rolls its input turns.
        taps = torch.arange(turns * kernel**2).view(turns, kernel, kernel)
        order = torch.stack([taps.rot90(-t, (1, 2)).roll(t, 0) for t in range(TURNS)])
        self._order: Tensor
        self.register_buffer("_order", order.flatten(), persistent=False)

    def forward(self, x: Tensor, *, biased: bool = True) -> Tensor:
        return F.conv2d(
            x, self.kernels(), self.biases() if biased else None, self.stride, self.padding
        )

    def biases(self) -> Tensor:
        """The bias of the plain convolution."""
        return torch.cat([self.bias] * TURNS)

    def kernels(self) -> Tensor:
        """The weight of the plain convolution."""
        outputs, turns, inputs, side = self._sizes
        taps = self.weight.reshape(outputs, turns, inputs, -1).transpose(1, 2)
        turned = taps.reshape(outputs, inputs, -1).index_select(2, self._order)
        kernels = turned.view(outputs, inputs, TURNS, turns, -1).permute(2, 0, 3, 1, 4)
        return kernels.reshape(TURNS * outputs, -1, side, side)


class GroupBlock(nn.Module):
    """`GroupConv`, batch normalisation shared by the turns, and ReLU.

    A block that keeps its input's shape adds the input back. The arguments are `GroupConv`'s.

    Attributes:
        balanced: Set it if training batches hold all four turns alike. Each turn can then be
            normalised by its own statistics, which is several times as fast for narrow blocks.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, *, lift: bool = False
    ) -> None:
        super().__init__()
        self.conv = GroupConv(inputs, outputs, kernel, stride, lift=lift)
        self.conv.bias.requires_grad_(False)  # It only holds the normalisation once folded.
        self.norm: nn.BatchNorm2d | None = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1 and not lift
        self.balanced = False

    def forward(self, x: Tensor) -> Tensor:
        y = self.conv(x, biased=self.norm is None)
        if self.norm is not None and (self.balanced or not self.training):
            y = _normalise_apart(y, self.norm, self.training)
        elif self.norm is not None:
            # Moving the turns into the width shares the statistics; channels-last, it is no copy.
            batch, channels, height, width = y.shape
            wide = y.permute(0, 2, 3, 1).reshape(batch, height, width * TURNS, -1)
            wide = self.norm(wide.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
            y = wide.reshape(batch, height, width, channels).permute(0, 3, 1, 2)
        return F.relu(y + x if self.residual else y)

    @torch.no_grad()
    def fold(self) -> None:
        """Merge the normalisation into the convolution, for export."""
        if self.norm is None or self.norm.running_mean is None or self.norm.running_var is None:
            return
        scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        self.conv.weight.mul_(scale[:, None, None, None])
        self.conv.bias.copy_(self.norm.bias - scale * self.norm.running_mean)
        self.norm = None


def _normalise_apart(y: Tensor, norm: nn.BatchNorm2d, training: bool) -> Tensor:
    assert norm.running_mean is not None and norm.running_var is not None
    mean, variance = norm.running_mean.repeat(TURNS), norm.running_var.repeat(TURNS)
    y = F.batch_norm(
        y, mean, variance, norm.weight.repeat(TURNS), norm.bias.repeat(TURNS), training
    )
    if training:
        norm.running_mean.copy_(mean.view(TURNS, -1).mean(0))
        norm.running_var.copy_(variance.view(TURNS, -1).mean(0))
    return y


def by_turn(x: Tensor) -> Tensor:
    """Split the channels: B x 4F x ... becomes B x 4 x F x ...."""
    return x.reshape(x.shape[0], TURNS, -1, *x.shape[2:])
