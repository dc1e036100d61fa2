"""The joint style-content weigher, JSCW (SC2, Eq. 1 to 3)."""

import torch
from torch import Tensor, nn

from sc2_core.layers import windows


class Weigher(nn.Module):
    """Splits each token into a style share and a content share, which sum to one.

    `scale` multiplies both bilinear terms. That changes no equation, only how fast the optimiser moves them.
    """

    def __init__(self, width: int, reach: int, scale: float, weigh_content: bool = True) -> None:
        super().__init__()
        self.reach, self.scale = reach, scale
        self.convolution = nn.Linear((2 * reach + 1) * width, width)
        self.style_bilinear = nn.Parameter(torch.randn(width, width) / width)
        self.content_bilinear = nn.Parameter(torch.randn(width, width) / width) if weigh_content else None

    def style_score(self, words: Tensor, word_mask: Tensor, style: Tensor) -> Tensor:
        """Eq. 1. `words` is (batch, tokens, width) and `style` (batch, width); gives (batch, tokens)."""
        features = self.convolution(windows(words, word_mask, self.reach)).relu()
        return (features @ (style @ self.style_bilinear.T)[..., None])[..., 0].float() * self.scale

    def content_score(self, words: Tensor, sentences: Tensor, sentence_mask: Tensor) -> Tensor:
        """Eq. 2. `sentences` is (batch, sentences, width). Table 5's ablation has no such score."""
        if self.content_bilinear is None:
            return words.new_zeros(words.shape[:2])
        relevance = (words @ (sentences @ self.content_bilinear.T).mT).float() * self.scale
        attention = relevance.masked_fill(~sentence_mask[:, None], -torch.inf).softmax(-1)
        return (attention * relevance).sum(-1)

    def forward(
        self, words: Tensor, word_mask: Tensor, sentences: Tensor, sentence_mask: Tensor, style: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Eq. 3: the words scaled by their content share, and the log shares, (batch, tokens, style and content)."""
        scores = self.style_score(words, word_mask, style), self.content_score(words, sentences, sentence_mask)
        log_shares = torch.stack(scores, -1).log_softmax(-1)
        return words * log_shares[..., 1:].exp().to(words.dtype), log_shares
