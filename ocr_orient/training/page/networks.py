"""The three page networks: one equivariant design at three sizes."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ocr_orient.page import ring, views
from ocr_orient.training import export
from ocr_orient.training.equivariant import TURNS, GroupBlock, GroupConv
from ocr_orient.training.page import rehearsal
from ocr_orient.training.quantised import quantised

# Gray levels of contrast below which a view is taken as flat, so that paper grain stays faint.
FLAT = 6.0
_HEADS = ring.QUARTER + 2  # For each turn: its classes, text, and the vector's part.
# Of each input's batch, height and width, those that vary. Fixed ones make a graph leaner.
_AXES = {"scout": [2, 3], "resolver": [0], "expert": [0, 2, 3]}


class Answer(NamedTuple):
    """What a network says of a batch of views.

    Attributes:
        ring: B x 24 logits of the text's direction.
        text: B logits that there is any text.
        spots: B x scales x H/8 x W/8. The scout's forecast of what a crop there would be worth,
            one map for each of `views.CROP_SIDES`; for the others, where they looked.
        vector: B x 2, the sine and cosine of the direction. It only helps training.
    """

    ring: Tensor
    text: Tensor
    spots: Tensor
    vector: Tensor


class OrientationNet(nn.Module):
    """Group convolutions, attention pooling, and heads with the directions as the group axis.

    Turning the input a quarter turn clockwise rolls `ring` by exactly six classes.

    Args:
        layers: Each block's features, kernel and stride.
        scales: How many crop scales to forecast.
    """

    def __init__(self, layers: Sequence[tuple[int, int, int]], scales: int = 0) -> None:
        super().__init__()
        inputs = [1] + [layer[0] for layer in layers]
        self.blocks = nn.Sequential(
            *(GroupBlock(inputs[i], *layer, lift=i == 0) for i, layer in enumerate(layers))
        )
        for block in self.blocks:
            block.balanced = True  # type: ignore[assignment]
        self.maps = GroupConv(inputs[-1], 1 + scales, 1)
        self.hidden = GroupConv(inputs[-1], inputs[-1], 1)
        self.head = GroupConv(inputs[-1], _HEADS, 1)
        nn.init.zeros_(self.maps.weight)
        self.scales, self._channels = scales, TURNS * inputs[-1]
        # Each turn's attention pools all features, of which it keeps its own turn's.
        own = torch.arange(TURNS * self._channels).view(TURNS * TURNS, -1)[:: TURNS + 1]
        self._own_turn = nn.Buffer(own.flatten(), persistent=False)

    def forward(self, pixels: Tensor) -> Answer:
        """Judge B x 1 x H x W gray levels from 0 to 255."""
        x = _normalised(pixels)
        features = self.blocks(
            x if torch.jit.is_tracing() else x.to(memory_format=torch.channels_last)
        )
        # As plain matrix products, the heads export to fewer operations than as convolutions.
        cells = features.permute(0, 2, 3, 1).reshape(features.shape[0], -1, self._channels)
        attention = cells @ _matrix(self.maps)[:: 1 + self.scales].T
        pooled = attention.float().softmax(1).transpose(1, 2) @ cells
        pooled = pooled.flatten(1).index_select(1, self._own_turn)
        hidden = F.relu(F.linear(pooled, _matrix(self.hidden), self.hidden.biases()))
        weights, biases = _matrix(self.head).view(TURNS, _HEADS, -1), self.head.bias
        classes = F.linear(hidden, weights[:, :-2].flatten(0, 1), biases[:-2].repeat(TURNS))
        text = F.linear(hidden, weights[:, -2].mean(0, keepdim=True), biases[-2:-1])
        up, right, down, left = weights[:, -1]
        return Answer(
            ring=classes.float(),
            text=text.reshape(-1).float(),
            spots=self._spots(features),
            vector=F.linear(hidden, torch.stack([right - left, up - down])).float(),
        )

    def _spots(self, features: Tensor) -> Tensor:
        # A cell's four turns speak for its four corners, clockwise from the top left. That doubles
        # the map's resolution for nothing, and still turns with the input.
        count = 1 + self.scales
        wanted = range(1 if self.scales else 0, count)
        corners = [turn * count + index for index in wanted for turn in (0, 1, 3, 2)]
        maps = F.conv2d(features, self.maps.kernels()[corners], self.maps.biases()[corners])
        return F.pixel_shuffle(maps.float(), 2)


def _matrix(pointwise: GroupConv) -> Tensor:
    return pointwise.kernels().flatten(1)


def _normalised(pixels: Tensor) -> Tensor:
    return F.instance_norm(pixels.float(), eps=FLAT**2)


def _stage(features: int, depth: int) -> list[tuple[int, int, int]]:
    """A halving, then `depth` residual blocks."""
    return [(features, 4, 2), *[(features, 3, 1)] * depth]


class PageNetworks(nn.Module):
    """The ensemble's `scout` and `expert`, and the `resolver`."""

    def __init__(self) -> None:
        super().__init__()
        self.scout = OrientationNet([(8, 4, 4), (8, 2, 2), *_stage(12, 2)], len(views.CROP_SIDES))
        self.resolver = OrientationNet([(4, 4, 2), *_stage(8, 1), *_stage(12, 1), *_stage(24, 2)])
        self.expert = OrientationNet([(4, 4, 2), *_stage(12, 1), *_stage(24, 3), *_stage(44, 5)])

    def load(self, folder: Path) -> None:
        """Start from a model folder's trainable weights."""
        for name, network in self.named_children():
            export.load_weights(network, name, folder)

    def save(self, folder: Path) -> None:
        """Write the ONNX files and the trainable weights, without calibration."""
        example = {"pixels": torch.zeros(1, 1, views.CROP_PX, views.CROP_PX, dtype=torch.uint8)}
        for name, network in self.named_children():
            fast: Any = copy.deepcopy(network).cpu()
            fast.blocks = quantised(fast.blocks, _normalised(rehearsal.typical_views(name)))
            outputs = 2 if network is self.resolver else 3
            export.export(
                _Deployed(fast, outputs), name, folder, example, {"pixels": _AXES[name]}, {}
            )
            export.save_weights(network, name, folder)


class _Deployed(nn.Module):
    """The first outputs of a network, with probabilities in place of logits."""

    def __init__(self, network: nn.Module, outputs: int) -> None:
        super().__init__()
        self.network, self.outputs = network, outputs

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        answer = self.network(pixels)
        return (answer.ring.softmax(1), answer.text.sigmoid(), answer.spots)[: self.outputs]
