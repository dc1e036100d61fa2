"""A stage of training, and the optimisers that it asks for."""

from typing import Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import nn
from torch.optim import Optimizer

from sc2_core.settings import Settings
from sc2_core.training.muon import Muon


class Stage(Settings):
    """Each step adds up one batch of every objective, times its weight.

    The learning rate rises over `warmup` steps, holds, and falls to zero over the last `decay` share of the steps.
    """

    name: str = Field(pattern=r"^[\w-]+$")
    objectives: dict[str, PositiveFloat] = Field(min_length=1)
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    optimizer: Literal["adam", "muon"] = "adam"
    warmup: NonNegativeInt = 0
    decay: float = Field(0.0, ge=0, le=1)

    def rate_at(self, step: int) -> float:
        """`step` counts from zero."""
        rising = (step + 1) / max(1, self.warmup)
        falling = (self.steps - step) / max(1.0, self.decay * self.steps)
        return self.learning_rate * min(1.0, rising, falling)

    def optimizers(self, module: nn.Module) -> list[Optimizer]:
        """Adam for all that is not frozen; with `muon`, Muon (Jordan et al. 2024) takes the hidden matrices."""
        learning = [parameter for parameter in module.parameters() if parameter.requires_grad]
        if self.optimizer == "adam":
            return [torch.optim.Adam(learning, self.learning_rate, fused=True)]
        linear = {id(m.weight) for m in module.modules() if isinstance(m, nn.Linear) and m.out_features >= 16}
        matrices = [parameter for parameter in learning if id(parameter) in linear]
        others = [parameter for parameter in learning if id(parameter) not in linear]
        return [
            Muon(matrices, self.learning_rate, weight_decay=0.05),
            torch.optim.Adam(others, self.learning_rate, betas=(0.9, 0.98), fused=True),
        ]
