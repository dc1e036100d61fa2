"""The two losses that StoryTrans has and SC2 lacks, and how the first stage's are weighed."""

from collections.abc import Mapping, Sequence

import torch
from pydantic import NonNegativeFloat
from torch import Tensor

from sc2_core.baselines.storytrans.restyler import Sentences
from sc2_core.settings import Settings

_NO_SENTENCE = -100


class LossSettings(Settings):
    disentanglement_weight: NonNegativeFloat = 1.0
    order_weight: NonNegativeFloat = 1.0
    style_weight: NonNegativeFloat = 1.0


def disentanglement(sentences: Sentences) -> Tensor:
    """Half the mean squared difference between the mean sentence vectors of two texts, over all pairs of the batch.

    That is their variance. A batch mixes the styles, so this draws texts of different styles together.
    """
    mask = sentences.mask[..., None]
    return ((sentences.vectors.float() * mask).sum(1) / mask.sum(1)).var(0, correction=0).mean()


def successors(order: Sequence[int]) -> list[int]:
    """For each place of a fused, shuffled text, the place of the sentence that came next before the shuffle.

    Place p + 1 holds the sentence `order[p]`. Place 0, the style, comes before the first sentence and after the last.
    """
    places = {sentence: place for place, sentence in enumerate(order, 1)}
    return [places.get(sentence + 1, 0) for sentence in (-1, *order)]


def sentence_order(logits: Tensor, mask: Tensor, orders: Sequence[Sequence[int]]) -> Tensor:
    """A pointer's cross-entropy with `successors`. `logits` is (batch, places, places); `mask` is (batch, places)."""
    wanted = [successors(order) + [_NO_SENTENCE] * (mask.shape[1] - len(order) - 1) for order in orders]
    logits = logits.float().masked_fill(~mask[:, None], -torch.inf)
    return torch.nn.functional.cross_entropy(
        logits.flatten(0, 1), torch.tensor(wanted, device=logits.device).flatten(), ignore_index=_NO_SENTENCE
    )


def overall(terms: Mapping[str, Tensor], settings: LossSettings) -> Tensor:
    return (
        terms["self"]
        + settings.disentanglement_weight * terms["disentanglement"]
        + settings.order_weight * terms["order"]
        + settings.style_weight * terms["style"]
    )
