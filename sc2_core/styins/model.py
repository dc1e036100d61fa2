"""StyIns's generator (Yi et al. 2020, section 3.1): a source encoder, a style encoder and an attentive decoder."""

from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sc2_core.backbones.base import Decoding, Scores
from sc2_core.batch import Batch
from sc2_core.layers import recurrent
from sc2_core.settings import Settings
from sc2_core.styins.style import StyleEncoder

Even = Annotated[int, Field(gt=0, multiple_of=2)]


class ModelSettings(Settings):
    """The default sizes are the paper's. It gives none for the style vector, and has no copy head."""

    tokens: Literal["pieces", "characters"] = "pieces"
    vocabulary: PositiveInt = 8000
    embedding: PositiveInt = 256
    hidden: Even = 512
    latent: Even = 256
    flow_length: PositiveInt = 6
    copy_head: bool = False
    passage_length: PositiveInt = 256


class StyInsModel(nn.Module):
    def __init__(self, settings: ModelSettings, vocabulary: int, styles: int) -> None:
        super().__init__()
        embedding, hidden = settings.embedding, settings.hidden
        self.embedding = nn.Embedding(vocabulary, embedding)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.encoder = nn.LSTM(embedding, hidden // 2, batch_first=True, bidirectional=True)
        self.style = StyleEncoder(embedding, settings.latent, settings.flow_length)
        # Attention stands between two recurrent layers, so that training runs each over a whole text at once.
        self.reader = nn.LSTM(embedding + settings.latent, hidden, batch_first=True)
        self.keys, self.values = nn.Linear(hidden, hidden), nn.Linear(hidden + embedding, embedding)
        self.writer = nn.LSTM(hidden + embedding + settings.latent, hidden, batch_first=True)
        self.output = nn.Sequential(nn.Linear(hidden + embedding, embedding), nn.LayerNorm(embedding))
        self.copying = nn.Linear(hidden, 1) if settings.copy_head else None
        # The mean and the deviation of each style's instances, for a user who gives none. Training fills it in.
        self.usual = nn.Parameter(torch.zeros(styles, 2, settings.latent), requires_grad=False)

    def instances(self, texts: Batch) -> Tensor:
        return self.style.vectors(texts.embed(self.embedding), texts.mask)

    def encode(self, source: Batch) -> tuple[Tensor, Tensor]:
        """The keys and the values that the decoder attends to."""
        embedded = source.embed(self.embedding)
        states = recurrent(self.encoder, embedded, source.mask)
        return self.keys(states), self.values(torch.cat([states, embedded], -1))

    def start(self, encoded: tuple[Tensor, Tensor], source: Batch, latent: Tensor) -> Decoding:
        return _AttentiveDecoding(self, encoded, source, latent)


class _AttentiveDecoding:
    """The style vector is joined to the input of every step."""

    def __init__(self, model: StyInsModel, encoded: tuple[Tensor, Tensor], source: Batch, latent: Tensor) -> None:
        self._model, (self._keys, self._values) = model, encoded
        self._ids, self._visible, self._latent = source.ids, source.mask[:, None], latent[:, None]
        self._reading: tuple[Tensor, ...] | None = None
        self._writing: tuple[Tensor, ...] | None = None

    def read(self, tokens: Batch) -> Scores:
        model, latent = self._model, self._latent.expand(-1, tokens.ids.shape[1], -1)
        queries, self._reading = model.reader(torch.cat([tokens.embed(model.embedding), latent], -1), self._reading)
        attention = (queries @ self._keys.mT).float().masked_fill(~self._visible, -torch.inf).log_softmax(-1)
        context = attention.exp().to(self._values.dtype) @ self._values
        states, self._writing = model.writer(torch.cat([queries, context, latent], -1), self._writing)
        output = model.output(torch.cat([states, context], -1))
        logits = nn.functional.linear(output * 6 * output.shape[-1] ** -0.5, model.embedding.weight)
        if model.copying is None:
            return Scores(logits)
        return Scores(logits.float().log_softmax(-1), attention + model.copying(states).float(), self._ids)

    def keep(self, rows: Tensor) -> None:
        self._keys, self._values, self._ids = self._keys[rows], self._values[rows], self._ids[rows]
        self._visible, self._latent = self._visible[rows], self._latent[rows]
        self._reading, self._writing = (
            state and tuple(part[:, rows] for part in state) for state in (self._reading, self._writing)
        )
