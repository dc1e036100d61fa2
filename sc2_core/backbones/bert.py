"""A warm start: the lower layers of a character-level BERT as the encoder, under the compact decoder."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from sc2_core.backbones.compact import CopyingBackbone, CopyingSettings
from sc2_core.text.characters import FIRST_CHARACTER, CharacterTokenizer


class BertSettings(CopyingSettings):
    kind: Literal["bert"]
    pretrained: str = "google-bert/bert-base-chinese"
    # BERT's own config, filled in when training starts, so that a saved model opens without the hub.
    architecture: dict[str, Any] = {}  # noqa: RUF012


class BertBackbone(CopyingBackbone):
    def __init__(self, settings: BertSettings, tokenizer: CharacterTokenizer) -> None:
        from transformers import BertConfig, BertModel

        super().__init__(settings, tokenizer.special)
        changes = {"vocab_size": tokenizer.special.size, "num_hidden_layers": settings.encoder_layers}
        self.bert = BertModel(BertConfig.from_dict(settings.architecture | changes), add_pooling_layer=False)
        self.narrow = nn.Linear(self.bert.config.hidden_size, settings.width)
        self.norm = nn.LayerNorm(settings.width)

    def load_pretrained(self, settings: BertSettings, tokenizer: CharacterTokenizer) -> None:
        """Takes BERT's layers, and its embedding of each of our characters. Slots and the rest keep random rows."""
        from transformers import AutoTokenizer, BertModel

        vocabulary = AutoTokenizer.from_pretrained(settings.pretrained).get_vocab()
        weights = BertModel.from_pretrained(settings.pretrained, use_safetensors=True).state_dict()
        table, rows = weights["embeddings.word_embeddings.weight"], self.source_embedding.weight.detach().clone()
        for token, character in enumerate(tokenizer.characters, FIRST_CHARACTER):
            if character.lower() in vocabulary:
                rows[token] = table[vocabulary[character.lower()]]
        weights["embeddings.word_embeddings.weight"] = rows
        self.bert.load_state_dict({name: weights[name] for name in self.bert.state_dict()})

    @property
    def source_embedding(self) -> nn.Embedding:
        return self.bert.embeddings.word_embeddings

    def encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        states = self.bert(inputs_embeds=embedded, attention_mask=mask.to(torch.long)).last_hidden_state
        return self.norm(self.narrow(states))
