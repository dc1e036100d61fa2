"""Input-guided speculative decoding (Sun et al. 2021): the guesses are the source's tokens from the cursor on."""

from copy import copy

import numpy as np
import torch
from torch import Tensor

from sc2_core.backbones.base import Memory, Scores
from sc2_core.backbones.copy_decoder import CopyDecoder, CopyDecoding
from sc2_core.layers import KeysValues, LayerCache, Rotation, View


class CopyDrafting(CopyDecoding):
    """Rows accept different numbers of guesses, so each has its own length."""

    def __init__(self, decoder: CopyDecoder, memory: Memory, capacity: int) -> None:
        super().__init__(decoder, memory)
        self._caches = [_RaggedCache(cache.memory, capacity) for cache in self._caches]
        self._lengths = torch.zeros_like(self._ids[:, 0])
        self._started = False

    def read_ahead(self, tokens: Tensor, count: int) -> Tensor:
        decoder, cursor, device = self._decoder, self._cursor, tokens.device
        self._trail, columns = [copy(cursor)], []
        for step in range(count + 1):
            columns.append(cursor.ahead() if step else tokens.cpu().numpy())
            if self._started:  # The start token is no part of the output.
                cursor.advance(columns[-1])
            self._started = True
            self._trail.append(copy(cursor))
        read = np.array([(ids, at.position, at.lag) for ids, at in zip(columns, self._trail[1:], strict=True)])
        ids, position, lag = torch.from_numpy(read).to(device).permute(1, 2, 0)
        places = self._lengths[:, None] + torch.arange(count + 1, device=device)
        visible = torch.arange(int(places.max()) + 1, device=device) <= places[..., None]
        for cache in self._caches:
            cache.places, cache.used = places, visible.shape[-1]
        own = View(Rotation(places, decoder.shape), visible)
        self._read = self._states(decoder.embedding(ids), position, lag, own)
        self._pointer = self._point(self._read, position, ids)
        return ids[:, 1:]

    def scores(self, rows: Tensor, step: int) -> Scores:
        """The vocabulary costs as much as the layers do, so it is scored only where the guesses before were right."""
        vocabulary = self._decoder.project(self._read[rows, step])
        return Scores(vocabulary[:, None], self._pointer[rows, step][:, None], self._ids[rows])

    def accept(self, counts: Tensor) -> None:
        self._lengths += counts
        self._cursor.return_to(self._trail, counts.cpu().numpy())

    def keep(self, rows: Tensor) -> None:
        super().keep(rows)
        self._lengths = self._lengths[rows]


class _RaggedCache(LayerCache):
    """Allocated once. New keys and values go to `places`, (batch, tokens), over those of rejected guesses."""

    places: Tensor

    def __init__(self, memory: KeysValues, capacity: int) -> None:
        super().__init__((memory[0].contiguous(), memory[1].contiguous()))
        rows, heads, _, size = memory[0].shape
        self._both = memory[0].new_zeros(2, rows, heads, capacity, size)
        self.used = 0

    def extend(self, new: KeysValues) -> KeysValues:
        rows = torch.arange(len(self.places), device=self.places.device)[:, None]
        for stored, added in zip(self._both, new, strict=True):
            stored[rows, :, self.places] = added.transpose(1, 2)
        return self._both[0, :, :, : self.used], self._both[1, :, :, : self.used]

    def keep(self, rows: Tensor) -> None:
        super().keep(rows)
        self._both[:, : len(rows), :, : self.used] = self._both[:, rows, :, : self.used]
        self._both = self._both[:, : len(rows)]
