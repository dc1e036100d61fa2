"""How StyIns's losses are weighed, and its semi-supervised one (Eq. 14)."""

from pydantic import NonNegativeFloat
from torch import Tensor

from sc2_core.settings import Settings


class LossSettings(Settings):
    """The last two are α and β of Eq. 14."""

    reconstruction_weight: NonNegativeFloat = 1.0
    cycle_weight: NonNegativeFloat = 1.0
    style_weight: NonNegativeFloat = 1.0
    posterior_weight: NonNegativeFloat = 1.0
    prior_weight: NonNegativeFloat = 1.0


def supervised(posterior: Tensor, divergence: Tensor, prior: Tensor, settings: LossSettings) -> Tensor:
    """Eq. 14, each term per token of the target.

    `posterior` and `prior` are the target's negative log-likelihood under a style vector whose instances do and do not
    include it. `divergence` is log q − log p at the first vector.
    """
    return settings.posterior_weight * (posterior + divergence) + settings.prior_weight * prior
