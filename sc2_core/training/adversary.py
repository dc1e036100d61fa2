"""The losses around a discriminator of M + 1 classes: each style, and "transferred" (Dai et al. 2019)."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from sc2_core.batch import Batch


def fooling(discriminator: nn.Module, transferred: Batch, wanted: Tensor) -> Tensor:
    """StyIns's Eq. 11. Its gradient reaches the generator alone."""
    frozen = {name: value.detach() for name, value in discriminator.named_parameters()}
    return cross_entropy(torch.func.functional_call(discriminator, frozen, (transferred,)), wanted)


def discriminating(discriminator: nn.Module, real: Batch, rebuilt: Batch, transferred: Batch, style: Tensor) -> Tensor:
    """StyIns's Eq. 12. Its gradient reaches the discriminator alone, so one step can train both."""
    of_real, of_rebuilt, of_transferred = (discriminator(_detached(texts)) for texts in (real, rebuilt, transferred))
    fake = torch.full_like(style, of_real.shape[1] - 1)
    return cross_entropy(of_real, style) + cross_entropy(of_rebuilt, style) + cross_entropy(of_transferred, fake)


def _detached(texts: Batch) -> Batch:
    return texts if texts.soft is None else replace(texts, soft=texts.soft.detach())
