"""The word reader: an equivariant encoder and an invariant decoder.

Each of the four turns of the convolutions' output is read as a sequence of its own, in the
direction in which text at that turn runs, and tokens are numbered from their sequence's start.
Turning the image only changes which sequence is which, so the set of numbered tokens stays the
same. Attention sees no more than that set: it has the reading order and is still invariant.
"""

import torch
from torch import Tensor, nn

from ocr_orient.training.equivariant import TURNS, GroupBlock, by_turn
from ocr_orient.words import alphabet

WIDTH = 192
HEADS = 6
TOKENS_A_COLUMN = 2  # A column is 8 pixels wide, and a letter may have only 5.
MAX_TOKENS = 32
_HIDDEN = -1e4


class Reader(nn.Module):
    """The two halves, which are exported apart, and a per-token head that only training uses."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.decoder = Decoder()
        self.spelling = nn.Linear(WIDTH, alphabet.CLASSES)

    def forward(self, image: Tensor, previous: Tensor) -> Tensor:
        """The logits of each next character, given those before it."""
        return self.decoder.whole(previous, *self.encoder(image))


class Encoder(nn.Module):
    """Local group convolutions, then self-attention along each reading direction."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            GroupBlock(1, 12, 4, 2, lift=True),
            GroupBlock(12, 12),
            GroupBlock(12, 32, 4, 2),
            GroupBlock(32, 32),
            GroupBlock(32, 32),
            GroupBlock(32, 56, 4, 2),
            GroupBlock(56, 56),
            GroupBlock(56, 56),
            GroupBlock(56, WIDTH, 1),
        )
        self.embed = nn.Linear(WIDTH, TOKENS_A_COLUMN * WIDTH)
        self.position = nn.Parameter(_waves(MAX_TOKENS))
        self.blocks = nn.ModuleList(_SelfAttention() for _ in range(3))
        self.norm = nn.LayerNorm(WIDTH)
        self.legibility = nn.Linear(WIDTH, 1)
        self.keys_values = nn.Linear(WIDTH, 2 * WIDTH)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The keys, values and attention bias that the decoder reads from."""
        tokens, _, bias = self.encode(image)
        return *self.memory(tokens), bias

    def memory(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The tokens' keys and values."""
        return _split(self.keys_values(tokens))

    def encode(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The tokens of all four directions, each direction's log-probability, and each token's."""
        right, down, left, up = by_turn(self.local(image)).unbind(1)
        columns = [right.amax(2), down.amax(3), left.amax(2).flip(2), up.amax(3).flip(2)]
        tokens = self.embed(torch.cat(columns, 2).transpose(1, 2)).reshape(
            image.shape[0], -1, WIDTH
        )
        places = [self.position[: TOKENS_A_COLUMN * c.shape[2]] for c in columns]
        tokens = tokens + torch.cat(places)
        turns = torch.cat([torch.full_like(p[:, 0], t) for t, p in enumerate(places)])
        member = torch.stack([turns == t for t in range(TURNS)]).float()
        apart = (turns[:, None] != turns).float() * _HIDDEN
        for block in self.blocks:
            tokens = block(tokens, apart)
        tokens = self.norm(tokens)
        scores = (self.legibility(tokens).transpose(1, 2) * member).sum(2) / member.sum(1)
        directions = scores.log_softmax(1)
        return tokens, directions, (directions[:, :, None] * member).sum(1)


class Decoder(nn.Module):
    """Makes a query from the characters so far, and looks the next one up among the tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(alphabet.CLASSES, WIDTH)
        nn.init.normal_(self.embed.weight, std=0.5)
        self.position = nn.Parameter(_waves(alphabet.MAX_LENGTH + 1))
        self.context = _SelfAttention()
        self.query = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH))
        self.found = nn.Linear(WIDTH, WIDTH)
        self.mix = _perceptron()
        self.classify = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, alphabet.CLASSES))

    def forward(
        self, previous: Tensor, cache: Tensor, keys: Tensor, values: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """One step: the next character's logits, and the cache with `previous` added.

        The cache holds the characters' own keys and values; it starts as B x 0 x 2 WIDTH.
        """
        x = (self.embed(previous) + self.position[cache.shape[1]])[:, None]
        query, own = self.context.project(x)
        cache = torch.cat([cache, own], 1)
        x = self.context.finish(x, _attend(query, *_split(cache)))
        return self._look_up(x, keys, values, bias)[:, 0], cache

    def whole(self, previous: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """Every step at once, for known text."""
        length = previous.shape[1]
        later = torch.full((length, length), _HIDDEN, device=previous.device).triu(1)
        x = self.context(self.embed(previous) + self.position[:length], later)
        return self._look_up(x, keys, values, bias)

    def _look_up(self, x: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        x = x + self.found(_attend(self.query(x), keys, values, bias[:, None, None]))
        return self.classify(x + self.mix(x))


class _SelfAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.inputs = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.output = nn.Linear(WIDTH, WIDTH)
        self.mix = _perceptron()

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, own = self.project(x)
        return self.finish(x, _attend(query, *_split(own), bias))

    def project(self, x: Tensor) -> list[Tensor]:
        return self.inputs(x).split([WIDTH, 2 * WIDTH], 2)

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + self.output(attended)
        return x + self.mix(x)


def _perceptron() -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
    )


def _heads(x: Tensor) -> Tensor:
    return x.reshape(x.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


def _split(both: Tensor) -> tuple[Tensor, Tensor]:
    keys, values = both.chunk(2, 2)
    return _heads(keys).transpose(2, 3), _heads(values)


def _attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    scores = _heads(query * (WIDTH // HEADS) ** -0.5) @ keys
    weights = (scores if bias is None else scores + bias).softmax(3)
    return (weights @ values).transpose(1, 2).flatten(2)


def _waves(length: int) -> Tensor:
    """Sines and cosines of the position, for the learned codes to start from."""
    phase = torch.arange(length)[:, None] * torch.logspace(0.2, -1.6, WIDTH // 2)
    return torch.cat([phase.sin(), phase.cos()], 1) * 0.7
