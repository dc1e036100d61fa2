"""What SC2 makes of a passage: each token's style share, and the three representations of the paper's Figure 3."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from sc2_core.engine import Passage
from sc2_core.network_engine import by_length
from sc2_core.sc2.engine import Sc2Engine

SPACES = "original", "content", "fused"


@dataclass(frozen=True)
class Inspection:
    """`shares` is the style's, (tokens, layers). `vectors` is the tokens' mean in each of `SPACES`."""

    tokens: list[str]
    shares: NDArray[np.float32]
    vectors: NDArray[np.float32]


@torch.inference_mode()
def inspect(engine: Sc2Engine, passages: Sequence[Passage], source: str, target: str) -> list[Inspection]:
    tokenizer, network = engine.tokenizer, engine.network
    texts, found = [tokenizer.encode(passage) for passage in passages], {}
    for group in by_length(texts):
        batch = engine.batch([texts[index] for index in group])
        content = network.content(batch, engine.style(source, len(group)))
        fused = network.fuse(content, engine.style(target, len(group))).states[:, 1:]
        vectors = torch.stack([batch.mean(states) for states in (content.original, content.words, fused)], 1)
        shares = content.log_shares[..., 0].exp().permute(1, 2, 0)
        for row, index in enumerate(group):
            tokens = tokenizer.spelled(texts[index].ids[:-1], texts[index].slots)
            found[index] = Inspection(tokens, shares[row, : len(tokens)].cpu().numpy(), vectors[row].cpu().numpy())
    return [found[index] for index in range(len(texts))]
