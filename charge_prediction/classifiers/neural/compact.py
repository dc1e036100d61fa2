"""An encoder that trains in seconds: a chunk is a gated bag of character and bigram embeddings, weighted by TF-IDF."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from charge_prediction.classifiers.neural.character_vectors import character_vectors
from charge_prediction.classifiers.neural.chunks import chunks_of
from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.settings import Settings
from charge_prediction.ngrams import Hashes, code_points, hash_ngrams

_MAX_TERMS = 100_000
_TERM_DROPOUT = 0.5
_START_SCALE = 0.3
_RATE_A_CHARGE = 0.6
_LEAST_RATE, _MOST_RATE = 5.0, 120.0
_GATE_WIDTH = 16


class Bags(NamedTuple):
    """A text's known terms in the order of its chunks, with their weights, and each chunk's share of the text."""

    rows: NDArray[np.int32]
    weights: NDArray[np.float32]
    chunks: NDArray[np.int32]
    shares: NDArray[np.float32]


class CompactEncoder(Encoder):
    epochs = 6
    batch_size = 64

    terms: torch.Tensor
    idf: torch.Tensor

    def __init__(self, terms: int, width: int) -> None:
        super().__init__()
        self.register_buffer("terms", torch.zeros(terms, dtype=torch.int64))
        self.register_buffer("idf", torch.zeros(terms))
        self.table = nn.Parameter(torch.zeros(terms, width))
        self.gate = nn.Sequential(nn.Linear(width, _GATE_WIDTH), nn.Tanh(), nn.Linear(_GATE_WIDTH, 1, bias=False))

    @classmethod
    def start(cls, settings: Settings, texts: Sequence[str], weights: Sequence[float]) -> Self:
        """Characters start from a BERT's embeddings, bigrams from zero. Texts of weight 0 count for IDF alone."""
        found = [np.unique(_terms(_normal(text))) for text in texts]
        terms, places, frequencies = np.unique(np.concatenate(found), return_inverse=True, return_counts=True)
        support = np.bincount(places, np.repeat(weights, [len(some) for some in found]), len(terms))
        kept = np.sort(np.argsort(-support, kind="stable")[: min(_MAX_TERMS, np.count_nonzero(support))])
        if settings.embeddings == "none":
            characters, vectors = terms[kept], functional.normalize(torch.randn(len(kept), settings.width), dim=1) / 10
        else:
            letters, vectors = character_vectors(settings.embeddings, settings.width)
            characters = hash_ngrams(code_points(letters), 1)
        vocabulary = np.union1d(terms[kept], characters)
        counts = np.zeros(len(vocabulary))
        _, here, there = np.intersect1d(vocabulary, terms, assume_unique=True, return_indices=True)
        counts[here] = frequencies[there]

        encoder = cls(len(vocabulary), settings.width)
        encoder.terms.copy_(torch.from_numpy(vocabulary.astype(np.int64)))
        encoder.idf.copy_(torch.from_numpy(np.log((1 + len(texts)) / (1 + counts)) + 1))
        encoder.table.data[torch.from_numpy(np.searchsorted(vocabulary, characters))] = vectors * _START_SCALE
        return encoder

    def prepare(self, text: str) -> Bags:
        text = _normal(text)
        sizes = np.array([len(chunk) for chunk in chunks_of(text)])
        hashes, terms = _terms(text).astype(np.int64), self.terms.cpu().numpy()
        chunks = np.repeat(np.arange(len(sizes), dtype=np.int32), 2 * sizes)[: len(hashes)]
        distinct, places, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        rows = np.searchsorted(terms, distinct).clip(max=len(terms) - 1)
        weights = (1 + np.log(counts)) * self.idf.cpu().numpy()[rows] * (terms[rows] == distinct)
        # A term's occurrences share its weight, so the chunks add up to the text's unit TF-IDF vector.
        weights = (weights / counts / (np.linalg.norm(weights) or 1))[places].astype(np.float32)
        known, shares = weights > 0, (sizes.clip(min=1) / sizes.clip(min=1).sum()).astype(np.float32)
        return Bags(rows[places][known].astype(np.int32), weights[known], chunks[known], shares)

    def forward(self, prepared: Sequence[Bags]) -> Encoded:
        counts = [len(bags.shares) for bags in prepared]
        firsts = np.cumsum([0, *counts])
        rows, weights, chunks, shares = (np.concatenate(arrays) for arrays in zip(*prepared, strict=True))
        lengths = [len(bags.rows) for bags in prepared]
        chunks = chunks + np.repeat(firsts[:-1], lengths)
        if self.training:
            # Each text loses some terms everywhere, so that no charge hangs on one formula.
            luck = torch.rand(len(self.terms) + len(prepared)).numpy()
            kept = np.flatnonzero(luck[rows + np.repeat(np.arange(len(prepared)), lengths)] >= _TERM_DROPOUT)
            rows, weights, chunks = rows[kept], weights[kept] / (1 - _TERM_DROPOUT), chunks[kept]
        used, places = np.unique(rows, return_inverse=True)
        arrays = used.astype(np.int64), places, np.searchsorted(chunks, np.arange(firsts[-1])), weights / shares[chunks]
        used_, places_, offsets, scales = (torch.from_numpy(array).to(self.table.device) for array in arrays)
        # Only the batch's own rows get a gradient, which is what makes a step cheap.
        embeddings = functional.embedding(used_, self.table, sparse=self.table.device.type != "mps")
        states = functional.embedding_bag(places_, embeddings, offsets, mode="sum", per_sample_weights=scales)
        states = states * 2 * torch.sigmoid(self.gate(functional.normalize(states, dim=1)))
        return Encoded.padded(states, torch.from_numpy(shares).to(states.device), counts)

    def optimizers(self, rate: float | None, charges: int) -> list[torch.optim.Optimizer]:
        # The more charges, the smaller each one's part of a batch's gradient.
        rate = rate or min(max(_RATE_A_CHARGE * charges, _LEAST_RATE), _MOST_RATE)
        # Adam would let a term seen once weigh as much as one seen often.
        return [torch.optim.SGD([self.table], rate)]


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _terms(text: str) -> Hashes:
    """Each character, followed by the bigram that it starts."""
    points = code_points(text)
    terms = np.empty(max(2 * len(points) - 1, 0), dtype=np.uint32)
    terms[::2], terms[1::2] = hash_ngrams(points, 1), hash_ngrams(points, 2)
    return terms
