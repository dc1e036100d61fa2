"""StyIns's discriminator: a CNN under spectral normalisation (Miyato et al. 2018), with M + 1 classes."""

import torch
from torch import Tensor, nn

from sc2_core.batch import Batch
from sc2_core.layers import windows

_REACHES = (0, 1, 2)


class SpectralLinear(nn.Linear):
    """Divides by the exact norm. Power iteration would be a state that a resumed run has lost."""

    def forward(self, inputs: Tensor) -> Tensor:
        with torch.no_grad(), torch.autocast(inputs.device.type, enabled=False):
            left = torch.linalg.eigh(self.weight @ self.weight.T).eigenvectors[:, -1:]
        norm = (left * self.weight).sum(0).norm()
        return nn.functional.linear(inputs, self.weight / norm, self.bias)


class Discriminator(nn.Module):
    def __init__(self, vocabulary: int, styles: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.filters = nn.ModuleList(SpectralLinear((2 * reach + 1) * width, width) for reach in _REACHES)
        self.head = nn.Linear(len(_REACHES) * width, styles + 1)

    def forward(self, texts: Batch) -> Tensor:
        """Logits, (batch, styles + 1). The last class is that of transferred texts."""
        embedded, hidden = texts.embed(self.embedding), ~texts.mask[..., None]
        features = [
            layer(windows(embedded, texts.mask, reach)).masked_fill(hidden, -torch.inf).amax(1)
            for layer, reach in zip(self.filters, _REACHES, strict=True)
        ]
        return self.head(nn.functional.leaky_relu(torch.cat(features, -1), 0.2)).float()
