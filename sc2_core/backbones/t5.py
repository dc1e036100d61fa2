"""Hugging Face T5 as the backbone: t5-small for English and LongLM for Chinese, as in the paper."""

from typing import Any, Literal

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Memory, Scores
from sc2_core.batch import Batch
from sc2_core.layers import Shape
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import SpecialIds


class T5Settings(Settings):
    """`pretrained` is a hub name or a folder. The default ids are T5's; LongLM's are 5, 1 and 2."""

    kind: Literal["t5"]
    pretrained: str = "google-t5/t5-small"
    pad_id: NonNegativeInt = 0
    start_id: NonNegativeInt = 0
    end_id: NonNegativeInt = 1
    # T5's own config, filled in when training starts, so that a saved model opens without the hub.
    architecture: dict[str, Any] = {}  # noqa: RUF012


class T5Backbone(Backbone):
    def __init__(self, settings: T5Settings, special: SpecialIds) -> None:
        from transformers import T5Config, T5Model

        super().__init__()
        config = T5Config.from_dict(settings.architecture | {"vocab_size": special.size})
        # T5's heads need not divide its width (flan-t5-small has 6 in 512), but those of our layers must.
        heads = max(count for count in range(1, config.num_heads + 1) if config.d_model % (2 * count) == 0)
        self.shape = Shape(config.d_model, heads, config.d_ff)
        self.t5 = T5Model(config)
        # T5 1.0 scales its states and reads the embedding backwards; T5 1.1 has an output layer of its own.
        tied = settings.architecture.get("scale_decoder_outputs", config.scale_decoder_outputs)
        self.head = None if tied else nn.Linear(config.d_model, special.size, bias=False)

    def load_pretrained(self, settings: T5Settings) -> None:
        """Takes every weight. The rows of `<SEN>` and the slots replace the sentinels, and start from them."""
        from transformers import T5ForConditionalGeneration

        pretrained = T5ForConditionalGeneration.from_pretrained(settings.pretrained, use_safetensors=True)
        weights = pretrained.state_dict()
        size = self.source_embedding.num_embeddings
        rows = torch.arange(size) % pretrained.config.vocab_size
        self.t5.load_state_dict(
            {
                name: weights[name][rows] if name.endswith(("shared.weight", "embed_tokens.weight")) else weights[name]
                for name in self.t5.state_dict()
            }
        )
        if self.head is not None:
            self.head.load_state_dict({"weight": weights["lm_head.weight"][rows]})

    @property
    def source_embedding(self) -> nn.Embedding:
        return self.t5.shared

    def encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        return self.t5.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state

    def project(self, states: Tensor) -> Tensor:
        if self.head is not None:
            return self.head(states)
        return nn.functional.linear(states * self.shape.width**-0.5, self.t5.shared.weight)

    def start(self, memory: Memory) -> Decoding:
        return _T5Decoding(self, memory)


class _T5Decoding:
    def __init__(self, backbone: T5Backbone, memory: Memory) -> None:
        from transformers import DynamicCache, EncoderDecoderCache

        self._backbone = backbone
        self._states, self._mask = memory.states, memory.mask
        self._cache = EncoderDecoderCache(DynamicCache(), DynamicCache())

    def read(self, tokens: Batch) -> Scores:
        embedded = tokens.embed(self._backbone.source_embedding)
        # By position: the cache's keyword differs between releases of transformers.
        output = self._backbone.t5.decoder(None, None, self._states, self._mask, embedded, self._cache, use_cache=True)
        return Scores(self._backbone.project(output.last_hidden_state))

    def keep(self, rows: Tensor) -> None:
        self._states, self._mask = self._states[rows], self._mask[rows]
        self._cache.batch_select_indices(rows)
