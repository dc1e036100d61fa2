"""A model's own output, in a form that a loss can be taken on."""

from collections.abc import Callable

import torch

from sc2_core.backbones.base import Decoding
from sc2_core.batch import Batch
from sc2_core.text.tokenizer import SpecialIds

_SPARE_TOKENS = 4


def soft_output(start: Callable[[], Decoding], source: Batch, special: SpecialIds, temperature: float = 1) -> Batch:
    """The greedy output, with the distribution of each of its tokens (Dai et al. 2019).

    It is written without gradients and then read again in one pass. A gradient through every step of the writing
    would cost several times as much.
    """
    with torch.no_grad():
        written = _greedy(start(), source, special)
    logits = start().read(written.shifted(special.start)).probabilities().clamp(min=1e-12).log()
    return written.sampled((logits / temperature).softmax(-1))


def _greedy(decoding: Decoding, source: Batch, special: SpecialIds) -> Batch:
    """A row that has not ended a few tokens after its source would is left without an end."""
    limits = source.mask.sum(1, keepdim=True) + _SPARE_TOKENS
    token, going = torch.full_like(limits, special.start), torch.ones_like(limits, dtype=torch.bool)
    tokens, masks = [], []
    while going.any():
        token = decoding.read(Batch(token, going, torch.zeros_like(token))).merged().argmax(-1)
        tokens.append(token.masked_fill(~going, special.pad))
        masks.append(going)
        going = going & (token != special.end) & (len(tokens) < limits)
    ids = torch.cat(tokens, 1)
    return Batch(ids, torch.cat(masks, 1), torch.zeros_like(ids))
