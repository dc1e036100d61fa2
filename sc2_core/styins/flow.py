"""The inverse autoregressive flow of StyIns (Eq. 2 to 5; Kingma et al. 2016)."""

import torch
from torch import Tensor, nn

# A step starts near the identity.
_GATE_BIAS = 2.0
_TOLERANCE = 1e-5


class FlowStep(nn.Module):
    """Its network is a MADE (Germain et al. 2015): output i sees only the inputs before i, or after i if `backward`."""

    def __init__(self, size: int, backward: bool) -> None:
        super().__init__()
        self.inner, self.condition, self.outer = nn.Linear(size, size), nn.Linear(size, size), nn.Linear(size, 2 * size)
        self.backward = backward

    def forward(self, latent: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 5, and the log-determinant of its Jacobian, (batch,). Both arguments are (batch, size)."""
        shift, gate = self._gates(latent, condition)
        return torch.lerp(shift, latent, gate.sigmoid()), nn.functional.logsigmoid(gate).sum(-1)

    def inverse(self, result: Tensor, condition: Tensor) -> Tensor:
        """Each pass makes one more element exact, and a few passes usually settle all."""
        latent = result
        for _ in range(result.shape[-1]):
            shift, gate = self._gates(latent, condition)
            latent, before = result + (result - shift) * (-gate).exp(), latent
            if torch.allclose(latent, before, rtol=_TOLERANCE, atol=_TOLERANCE):
                break
        return latent

    def _gates(self, latent: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 4: m and o."""
        side = torch.triu if self.backward else torch.tril
        hidden = nn.functional.linear(latent, side(self.inner.weight), self.inner.bias) + self.condition(condition)
        strictly = side(self.outer.weight.unflatten(0, (2, -1)), 1 if self.backward else -1).flatten(0, 1)
        shift, gate = nn.functional.linear(nn.functional.elu(hidden), strictly, self.outer.bias).chunk(2, -1)
        return shift, gate + _GATE_BIAS


class Flow(nn.Module):
    def __init__(self, size: int, length: int) -> None:
        super().__init__()
        self.steps = nn.ModuleList(FlowStep(size, backward=bool(number % 2)) for number in range(length))

    def forward(self, latent: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 2, and the sum of log-determinants in Eq. 3."""
        total = latent.new_zeros(len(latent))
        for step in self.steps:
            latent, log_determinant = step(latent, condition)
            total = total + log_determinant
        return latent, total

    def inverse(self, latent: Tensor, condition: Tensor) -> Tensor:
        for step in reversed(self.steps):
            latent = step.inverse(latent, condition)  # type: ignore[operator]
        return latent
