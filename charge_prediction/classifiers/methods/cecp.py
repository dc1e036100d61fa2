"""CECP (Zhao et al. 2022): an actor-critic agent picks the clauses that speak to each constitutive element."""

from pathlib import Path

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.methods.elements import ELEMENTS, ElementNetwork, element_match
from charge_prediction.classifiers.neural.classifier import NeuralClassifier
from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.network import Batch
from charge_prediction.classifiers.neural.settings import Settings, Weight

_SHARPNESS = 5.0


class CecpSettings(Settings):
    elements: Path | None = None
    picks: PositiveInt = 3
    weight: Weight = 0.1


def actor_critic_loss(log_probabilities: Tensor, values: Tensor, rewards: Tensor) -> Tensor:
    """The first two are [texts, picks]. The reward, [texts], comes at the end and is not discounted."""
    advantages = rewards[:, None] - values
    return (advantages.square() - advantages.detach() * log_probabilities).mean()


class CecpNetwork(ElementNetwork):
    """A charge's score is the plain head's, plus how well the picked chunks match its elements."""

    def __init__(self, encoder: Encoder, charges: int, settings: CecpSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.picks, self.weight = settings.picks, settings.weight
        self.actor = nn.Linear(2 * settings.width, settings.width, bias=False)
        self.critic = nn.Sequential(nn.Linear(2 * settings.width, 32), nn.Tanh(), nn.Linear(32, 1), nn.Sigmoid())

    def logits(self, encoded: Encoded) -> Tensor:
        return self._episode(encoded)[0]

    def forward(self, batch: Batch, pairs: Batch | None, progress: float) -> Tensor:
        logits, log_probabilities, values = self._episode(self.encoder(batch.texts))
        losses = functional.cross_entropy(logits, batch.labels, reduction="none")
        rewards = (-losses.detach()).exp()  # the probability of the true charge
        return losses.mean() + self.weight * actor_critic_loss(log_probabilities, values, rewards)

    def _episode(self, encoded: Encoded) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, and for each round of picks its log probability and the critic's value."""
        elements, vectors = self.memory(self.encoder), encoded.vectors
        plain = self.head(vectors)
        # The agent looks for the elements of the charges that seem likely. Its loss does not reach the encoder.
        sought = torch.einsum("tc,cew->tew", plain.softmax(dim=1), elements).detach()
        chunks = functional.normalize(encoded.states.detach(), dim=2)
        whole = functional.normalize(vectors.detach(), dim=1)
        real = (encoded.shares > 0)[:, None].expand(-1, ELEMENTS, -1)
        picked = torch.zeros_like(real, dtype=chunks.dtype)
        log_probabilities, values = [], []
        for _ in range(self.picks):
            found = functional.normalize(picked @ chunks, dim=2)
            scores = _SHARPNESS * (sought + self.actor(torch.cat([sought, found], dim=2))) @ chunks.mT
            left = real & (picked == 0)
            # A short text runs out of chunks, and then gives them again.
            policy = scores.masked_fill(~torch.where(left.any(dim=2, keepdim=True), left, real), -torch.inf)
            policy = policy.log_softmax(dim=2)
            choice = torch.distributions.Categorical(logits=policy, validate_args=False)
            action = (choice.sample() if self.training else policy.argmax(dim=2))[:, :, None]
            log_probabilities.append(policy.gather(2, action).sum(dim=(1, 2)))
            values.append(self.critic(torch.cat([whole, found.mean(dim=1)], dim=1))[:, 0])
            picked = picked.scatter(2, action, 1.0)
        match = element_match((picked * encoded.shares[:, None]) @ encoded.states, elements) @ self.element_weights
        return plain + _SHARPNESS * match, torch.stack(log_probabilities, dim=1), torch.stack(values, dim=1)


class CecpClassifier(NeuralClassifier):
    name, title = "cecp", "CECP (Zhao et al. 2022)"
    settings_type, network_type = CecpSettings, CecpNetwork
