"""BERTScore (Zhang et al. 2020), without IDF weights and not rescaled, as in SC2's Table 2."""

from functools import lru_cache

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from sc2_core.errors import StyleTransferError
from sc2_core.hardware import best_device


class BertScore:
    """Scores with the states after `layer` of a BERT or RoBERTa, given by its name on the hub or by its folder."""

    def __init__(self, model: str, layer: int) -> None:
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModel.from_pretrained(model, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:200]
            raise StyleTransferError(f"{model}: the model for BERTScore cannot be loaded: {cause}") from None
        layers = getattr(getattr(self._model, "encoder", None), "layer", [])
        if not 1 <= layer <= len(layers):
            raise StyleTransferError(f"{model}: BERTScore needs a BERT with a layer {layer}")
        self._model.encoder.layer = layers[:layer]
        self._model.to(best_device()).eval()
        self._window = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings) - 2
        # Several outputs in a row share their reference, and some repeat it.
        self._cached_states = lru_cache(maxsize=2)(self._states)
        self.signature = f"{model},layer-{layer},no-idf,not-rescaled"

    def f1(self, output: str, reference: str) -> float:
        return self.scores(output, reference)[2]

    def scores(self, output: str, reference: str) -> tuple[float, float, float]:
        """Precision, recall and F1."""
        (ours, our_words), (theirs, their_words) = self._cached_states(output), self._cached_states(reference)
        if not our_words.any() or not their_words.any():
            return 0.0, 0.0, 0.0
        # As in the authors' code, a word may match [CLS] or [SEP], which are not scored themselves.
        precision, recall = _best_match(ours[our_words], theirs), _best_match(theirs[their_words], ours)
        return precision, recall, 2 * precision * recall / (precision + recall)

    @torch.inference_mode()
    def _states(self, text: str) -> tuple[Tensor, Tensor]:
        """Unit vectors [tokens, width], and which tokens are the text's own. A long text is read window by window."""
        tokenizer, device = self._tokenizer, self._model.device
        tokens = tokenizer.encode(text.strip(), add_special_tokens=False, verbose=False)
        states, own = [], []
        for start in range(0, len(tokens) or 1, self._window):
            window = tokens[start : start + self._window]
            ids = torch.tensor([[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]], device=device)
            states.append(self._model(ids).last_hidden_state[0])
            own += [False, *[True] * len(window), False]
        return torch.nn.functional.normalize(torch.cat(states).float(), dim=1), torch.tensor(own, device=device)


def _best_match(states: Tensor, others: Tensor) -> float:
    """The mean cosine of each state with its nearest other. In blocks, since two long texts make a huge table."""
    return torch.cat([(block @ others.T).amax(dim=1) for block in states.split(512)]).mean().item()
