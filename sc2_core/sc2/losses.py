"""SC2's objectives (Eq. 7 to 11).

The paper sums over tokens in Eq. 8 to 10. These take the mean, so that the weights hold for any length of text.
"""

from collections.abc import Mapping

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor

from sc2_core.backbones.base import Scores
from sc2_core.batch import Batch
from sc2_core.sc2.classifier import Verdict
from sc2_core.settings import Settings


class LossSettings(Settings):
    """The defaults are the paper's for Chinese, but for the temperature, which it does not give."""

    style_weight: NonNegativeFloat = 0.05
    nar_weight: NonNegativeFloat = 1.0
    disentanglement_weight: NonNegativeFloat = 1.0
    entropy_threshold: NonNegativeFloat = 0.15
    temperature: PositiveFloat = 0.5
    consistency: bool = True
    # Ours. Zero is left out of a dump, so that a checkpoint written without this setting still resumes.
    ending_weight: NonNegativeFloat = Field(default=0.0, exclude_if=lambda weight: not weight)


def reconstruction(scores: Scores, target: Batch) -> Tensor:
    """Each term of Eq. 8, and Eq. 9."""
    return scores.loss(target)


def style(verdict: Verdict, wanted: Tensor) -> Tensor:
    """Cross-entropy with each text's `wanted` style: the first term of Eq. 7, and the classifiers' own loss."""
    return torch.nn.functional.cross_entropy(
        verdict.logits[verdict.mask], wanted[:, None].expand_as(verdict.mask)[verdict.mask]
    )


def consistency(generated: Verdict, source: Verdict, example: Tensor, temperature: float) -> Tensor:
    """The second term of Eq. 7.

    Draws each generated sentence to those before it, and the first to `example`, (batch, width), a sentence of the
    target corpus. The denominator holds the source's sentences only, so the loss can be negative.
    """
    vectors = generated.vectors
    from_source = (vectors @ source.vectors.mT).float() / temperature
    denominator = from_source.masked_fill(~source.mask[:, None], -torch.inf).logsumexp(-1, keepdim=True)
    log_ratios = (vectors @ vectors.mT).float() / temperature - denominator
    earlier = generated.mask[:, :, None].expand_as(log_ratios).tril(-1)
    first = (vectors[:, 0] * example).sum(-1) / temperature - denominator[:, 0, 0]
    return -((first + (log_ratios * earlier).sum((1, 2))) / generated.mask.sum(1)).mean()


def disentanglement(log_shares: Tensor, mask: Tensor, threshold: float) -> Tensor:
    """Eq. 10, over every layer. `log_shares` is (layers, batch, tokens, 2)."""
    entropy = -(log_shares.exp() * log_shares).sum(-1)
    return (threshold - entropy).relu()[:, mask].mean()


def ending(scores: Scores, source: Batch) -> Tensor:
    """Ours: the transferred text should end where its source does.

    A soft sample has its source's length whether it ends or not, so a strong style loss trades the end token away.
    """
    return -scores.log_probability(source.ids).gather(1, source.mask.sum(1, keepdim=True) - 1).mean()


def overall(terms: Mapping[str, Tensor], settings: LossSettings) -> Tensor:
    """Eq. 11, with Eq. 7 and 8 written out, and our ending term if it is there."""
    polarity = terms["document_style"] + (terms["consistency"] if settings.consistency else 0)
    return (
        terms["self"]
        + terms["cycle"]
        + settings.style_weight * polarity
        + settings.nar_weight * terms["nar"]
        + settings.disentanglement_weight * terms["disentanglement"]
        + settings.ending_weight * terms.get("ending", 0)
    )
