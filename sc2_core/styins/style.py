"""StyIns's style encoder: from a few instances of a style to a distribution over style vectors (Eq. 3 and 6 to 8)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.distributions import Normal

from sc2_core.layers import recurrent, states_at
from sc2_core.styins.flow import Flow

# Instances that agree in some dimension would give it a density without bound.
_LEAST_VARIANCE = 1e-4


@dataclass(frozen=True)
class Gaussian:
    """Eq. 6. Both are (batch, size)."""

    mean: Tensor
    deviation: Tensor

    @classmethod
    def of(cls, vectors: Tensor) -> "Gaussian":
        """Eq. 7, from (batch, instances, size). There must be two instances at least."""
        return cls(vectors.mean(1), (vectors.var(1) + _LEAST_VARIANCE).sqrt())

    def log_density(self, latent: Tensor) -> Tensor:
        return Normal(self.mean, self.deviation, validate_args=False).log_prob(latent).sum(-1)


class StyleEncoder(nn.Module):
    """The flow works in fp32 even under autocast, since its inverse and its densities need the precision."""

    def __init__(self, embedding: int, size: int, flow_length: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding, size // 2, batch_first=True, bidirectional=True)
        self.condition = nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, size))
        self.flow = Flow(size, flow_length)

    def vectors(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """(instances, size): the final state of each direction."""
        forward, backward = recurrent(self.lstm, embedded, mask).float().chunk(2, -1)
        return torch.cat([states_at(forward, mask.sum(1, keepdim=True) - 1)[:, 0], backward[:, 0]], -1)

    def sample(self, base: Gaussian, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Style vectors from standard normal `noise`, (batch, size), and their log densities by Eq. 3."""
        with torch.autocast(noise.device.type, enabled=False):
            first = base.mean + base.deviation * noise
            latent, log_determinant = self.flow(first, self.condition(base.mean))
            return latent, base.log_density(first) - log_determinant

    def log_density(self, base: Gaussian, latent: Tensor) -> Tensor:
        """Eq. 3 for vectors that were drawn from another distribution."""
        with torch.autocast(latent.device.type, enabled=False):
            first = self.flow.inverse(latent, self.condition(base.mean))
            return self.sample(base, (first - base.mean) / base.deviation)[1]
