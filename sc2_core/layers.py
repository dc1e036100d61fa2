"""Pre-norm Transformer layers with rotary positions (Su et al. 2021)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

KeysValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Shape:
    """The size of one layer."""

    width: int
    heads: int
    hidden: int


class Rotation:
    """Turns queries and keys by their positions, (batch or 1, tokens), so that attention sees only distances."""

    def __init__(self, positions: Tensor, shape: Shape) -> None:
        half = shape.width // shape.heads // 2
        angles = positions[:, :, None, None] * 1000.0 ** (-torch.arange(half, device=positions.device) / half)
        self._cos = torch.cat([angles.cos(), angles.cos()], -1)
        self._sin = torch.cat([-angles.sin(), angles.sin()], -1)

    @classmethod
    def along(cls, states: Tensor, shape: Shape, first: int = 0) -> "Rotation":
        return cls(torch.arange(first, first + states.shape[1], device=states.device)[None], shape)

    def __call__(self, heads: Tensor) -> Tensor:
        """(batch, tokens, heads, size) to (batch, heads, tokens, size)."""
        swapped = heads.roll(heads.shape[-1] // 2, -1)
        return torch.addcmul(heads * self._cos.to(heads.dtype), swapped, self._sin.to(heads.dtype)).transpose(1, 2)


def windows(states: Tensor, mask: Tensor, reach: int) -> Tensor:
    """Each state joined with `reach` neighbours a side, zeros past the ends: (batch, tokens, window * width)."""
    padded = functional.pad(states * mask[..., None], (0, 0, reach, reach))
    return torch.cat([padded[:, offset : offset + states.shape[1]] for offset in range(2 * reach + 1)], -1)


def states_at(states: Tensor, positions: Tensor) -> Tensor:
    """(batch, tokens, width) picked by (batch, picks)."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1]))


def recurrent(layer: nn.RNNBase, states: Tensor, mask: Tensor) -> Tensor:
    """Runs a batch-first layer over each row's real tokens, so that its backward direction reads no padding."""
    packed = nn.utils.rnn.pack_padded_sequence(states, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return nn.utils.rnn.pad_packed_sequence(layer(packed)[0], batch_first=True, total_length=states.shape[1])[0]


def _residual_output(inputs: int, outputs: int) -> nn.Linear:
    """Starts small, so that new layers on a pretrained backbone begin close to the identity."""
    linear = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(linear.weight, std=0.1 * inputs**-0.5)
    return linear


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    if queries.is_cuda or not queries.requires_grad:
        return functional.scaled_dot_product_attention(queries, keys, values, attn_mask=mask)
    # On a CPU the fused kernel's backward pass in bf16 takes a third of a training step.
    logits = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    return (logits if mask is None else logits.masked_fill(~mask, -torch.inf)).softmax(-1) @ values


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query, self.key, self.value = (nn.Linear(shape.width, shape.width, bias=False) for _ in range(3))
        self.output = _residual_output(shape.width, shape.width)

    def keys_values(self, states: Tensor, rotation: Rotation) -> KeysValues:
        return rotation(self._split(self.key(states))), self._split(self.value(states)).transpose(1, 2)

    def forward(self, states: Tensor, rotation: Rotation, keys_values: KeysValues, visible: Tensor | None) -> Tensor:
        """`visible` is (batch or 1, queries or 1, keys)."""
        queries = rotation(self._split(self.query(states)))
        mask = None if visible is None else visible[:, None]
        mixed = _attend(queries, *keys_values, mask)
        return self.output(mixed.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1))


class FeedForward(nn.Sequential):
    def __init__(self, shape: Shape) -> None:
        super().__init__(
            nn.LayerNorm(shape.width),
            nn.Linear(shape.width, shape.hidden, bias=False),
            nn.ReLU(inplace=True),
            _residual_output(shape.hidden, shape.width),
        )


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.attention = Attention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, states: Tensor, rotation: Rotation, visible: Tensor) -> Tensor:
        normed = self.norm(states)
        states = states + self.attention(normed, rotation, self.attention.keys_values(normed, rotation), visible)
        return states + self.feed_forward(states)


class Encoder(nn.Module):
    """A stack of layers over states in their natural order."""

    def __init__(self, shape: Shape, layers: int) -> None:
        super().__init__()
        self.shape = shape
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(layers))

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        rotation = Rotation.along(states, self.shape)
        for layer in self.layers:
            states = layer(states, rotation, visible)
        return states


@dataclass
class LayerCache:
    """A decoder layer's keys and values: those of the memory, and those of the tokens read so far."""

    memory: KeysValues
    past: KeysValues | None = None

    def extend(self, new: KeysValues) -> KeysValues:
        if self.past is not None:
            new = torch.cat([self.past[0], new[0]], 2), torch.cat([self.past[1], new[1]], 2)
        self.past = new
        return new

    def keep(self, rows: Tensor) -> None:
        self.memory = self.memory[0][rows], self.memory[1][rows]
        if self.past is not None:
            self.past = self.past[0][rows], self.past[1][rows]


@dataclass(frozen=True)
class View:
    """Where queries stand among the keys that they attend to, and which of those they may see."""

    rotation: Rotation
    visible: Tensor | None


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.own_norm, self.cross_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.own, self.cross = Attention(shape), Attention(shape)
        self.feed_forward = FeedForward(shape)

    def start(self, memory: Tensor, rotation: Rotation) -> LayerCache:
        return LayerCache(self.cross.keys_values(memory, rotation))

    def forward(self, states: Tensor, cache: LayerCache, own: View, cross: View) -> Tensor:
        normed = self.own_norm(states)
        past = cache.extend(self.own.keys_values(normed, own.rotation))
        states = states + self.own(normed, own.rotation, past, own.visible)
        states = states + self.cross(self.cross_norm(states), cross.rotation, cache.memory, cross.visible)
        return states + self.feed_forward(states)
