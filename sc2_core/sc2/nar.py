"""The denoising non-autoregressive decoder (SC2, Eq. 6). It is used in training only."""

import random

import torch
from torch import Tensor, nn

from sc2_core.backbones.base import Memory
from sc2_core.layers import DecoderLayer, Rotation, Shape, View, states_at


def swapped_order(mask: Tensor, probability: float, reach: int, rng: random.Random) -> Tensor:
    """(batch, tokens): each real token, with `probability`, changes places with one of its 2 * `reach` neighbours."""
    orders = []
    for length in mask.sum(1).tolist():
        order = list(range(mask.shape[1]))
        for place in range(length):
            if length > 1 and rng.random() < probability:
                near = range(max(0, place - reach), min(length, place + reach + 1))
                other = rng.choice([neighbour for neighbour in near if neighbour != place])
                order[place], order[other] = order[other], order[place]
        orders.append(order)
    return torch.tensor(orders, device=mask.device)


class NarDecoder(nn.Module):
    """Reads the swapped states, attends to the intact ones, and gives one state per source token, all at once."""

    def __init__(self, shape: Shape, layers: int) -> None:
        super().__init__()
        self.shape = shape
        self.memory_norm, self.norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(DecoderLayer(shape) for _ in range(layers))

    def forward(self, memory: Memory, order: Tensor) -> Tensor:
        intact = self.memory_norm(memory.states)
        states = states_at(intact[:, 1:], order)
        rotation, memory_rotation = Rotation.along(states, self.shape), Rotation.along(intact, self.shape, first=-1)
        own, cross = View(rotation, memory.source.mask[:, None]), View(rotation, memory.mask[:, None])
        for layer in self.layers:
            states = layer(states, layer.start(intact, memory_rotation), own, cross)  # type: ignore[operator]
        return self.norm(states)
