"""An autoregressive decoder (SC2, Eq. 5) with a copy head and a cursor, both ours."""

import numpy as np
import torch
from torch import Tensor, nn

from sc2_core.backbones.base import Memory, Scores
from sc2_core.backbones.cursor import MAX_LAG, Cursor
from sc2_core.batch import Batch
from sc2_core.layers import DecoderLayer, Rotation, Shape, View, states_at
from sc2_core.text.tokenizer import SpecialIds


class CopyDecoder(nn.Module):
    def __init__(self, shape: Shape, layers: int, special: SpecialIds) -> None:
        super().__init__()
        self.shape, self.special = shape, special
        self.embedding = nn.Embedding(special.size, shape.width)
        self.lag = nn.Embedding(MAX_LAG + 1, shape.width)
        for table in (self.embedding, self.lag):
            nn.init.normal_(table.weight, std=0.3)
        self.memory_norm, self.norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.at_cursor = nn.Linear(shape.width, shape.width, bias=False)
        self.layers = nn.ModuleList(DecoderLayer(shape) for _ in range(layers))
        self.pointer_shape = Shape(shape.width // shape.heads, 1, 0)
        self.pointer_query = nn.Linear(shape.width, self.pointer_shape.width, bias=False)
        self.pointer_key = nn.Linear(shape.width, self.pointer_shape.width, bias=False)
        # How much to favour the cursor's place, and the places that follow the token just written.
        self.favour = nn.Linear(shape.width, 2)
        nn.init.constant_(self.favour.bias, 4.0)

    def project(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states * 2 * self.shape.width**-0.5, self.embedding.weight)


class CopyDecoding:
    """Attention to the source is positioned by the cursor, so "two tokens on" means the same at every step."""

    def __init__(self, decoder: CopyDecoder, memory: Memory) -> None:
        self._decoder = decoder
        states = decoder.memory_norm(memory.states)
        rotation = Rotation.along(states, decoder.shape, first=-1)
        self._caches = [layer.start(states, rotation) for layer in decoder.layers]  # type: ignore[operator]
        self._at_cursor = decoder.at_cursor(states[:, 1:])
        keys = decoder.pointer_key(states[:, 1:])
        self._pointer_keys = Rotation.along(keys, decoder.pointer_shape)(keys[:, :, None])[:, 0]
        self._ids, self._visible = memory.source.ids, memory.mask[:, None]
        lengths = memory.source.mask.sum(1)
        self._cursor = Cursor(self._ids.cpu().numpy(), lengths.cpu().numpy(), decoder.special.first_slot)
        self._steps = 0

    def read(self, tokens: Batch) -> Scores:
        decoder, count, device = self._decoder, tokens.ids.shape[1], tokens.ids.device
        position, lag = self._follow(tokens.ids)
        causal = torch.ones(1, count, self._steps + count, dtype=torch.bool, device=device).tril(self._steps)
        own = View(Rotation.along(tokens.ids, decoder.shape, self._steps), causal if count > 1 else None)
        states = self._states(tokens.embed(decoder.embedding), position, lag, own)
        self._steps += count
        return Scores(decoder.project(states), self._point(states, position, tokens.ids), self._ids)

    def keep(self, rows: Tensor) -> None:
        for cache in self._caches:
            cache.keep(rows)
        self._cursor.keep(rows.cpu().numpy())
        self._at_cursor, self._pointer_keys = self._at_cursor[rows], self._pointer_keys[rows]
        self._ids, self._visible = self._ids[rows], self._visible[rows]

    def _states(self, embedded: Tensor, position: Tensor, lag: Tensor, own: View) -> Tensor:
        decoder = self._decoder
        states = embedded + decoder.lag(lag) + states_at(self._at_cursor, position)
        cross = View(Rotation(position, decoder.shape), self._visible)
        for layer, cache in zip(decoder.layers, self._caches, strict=True):
            states = layer(states, cache, own, cross)
        return decoder.norm(states)

    def _follow(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The cursor's position and lag after each of `ids`, both (batch, steps)."""
        trail = []
        for step, column in enumerate(ids.cpu().numpy().T, self._steps):
            if step:  # The start token is no part of the output.
                self._cursor.advance(column)
            trail.append((self._cursor.position, self._cursor.lag))
        position, lag = torch.from_numpy(np.array(trail)).to(ids.device).permute(1, 2, 0)
        return position, lag

    def _point(self, states: Tensor, position: Tensor, written: Tensor) -> Tensor:
        decoder = self._decoder
        queries = Rotation(position, decoder.pointer_shape)(decoder.pointer_query(states)[:, :, None])[:, 0]
        logits = (queries @ self._pointer_keys.mT).float() * queries.shape[-1] ** -0.5
        at_cursor = torch.arange(self._ids.shape[1], device=states.device) == position[..., None]
        follows = nn.functional.pad(self._ids[:, :-1], (1, 0), value=-1)[:, None] == written[..., None]
        favour = decoder.favour(states).float()
        logits = logits + favour[..., :1] * at_cursor + favour[..., 1:] * follows
        return logits.masked_fill(~self._visible[..., 1:], -torch.inf)
