"""The line classifier: a quick network for plain lines, and a careful one for the rest."""

import torch
from torch import Tensor, nn

from ocr_orient.training.equivariant import GroupBlock, GroupConv, by_turn


class Direction(nn.Module):
    """Four logits, one a turn, for a line of any length. Turning the line rolls them.

    Args:
        features: At a half, a quarter and an eighth of the input's size.
        depth: The blocks at the last size.
    """

    def __init__(self, features: tuple[int, int, int], depth: int) -> None:
        super().__init__()
        half, quarter, eighth = features
        self.local = nn.Sequential(
            GroupBlock(1, half, 4, 2, lift=True),
            GroupBlock(half, quarter, 4, 2),
            GroupBlock(quarter, quarter),
            GroupBlock(quarter, eighth, 4, 2),
            *(GroupBlock(eighth, eighth) for _ in range(depth)),
        )
        self.head = GroupConv(eighth, 2, 1)

    def forward(self, image: Tensor) -> Tensor:
        # One telling letter outweighs any number that read both ways.
        weight, vote = by_turn(self.head(self.local(image)).flatten(2)).float().unbind(2)
        return (weight.softmax(2) * vote).sum(2)


class Classifier(nn.Module):
    """Both networks, which train on the same batches and are exported apart."""

    def __init__(self) -> None:
        super().__init__()
        self.quick = Direction((4, 8, 16), depth=1)
        self.careful = Direction((8, 16, 24), depth=3)

    def forward(self, image: Tensor) -> Tensor:
        """The quick network's logits, then the careful one's."""
        return torch.cat([self.quick(image), self.careful(image)])
