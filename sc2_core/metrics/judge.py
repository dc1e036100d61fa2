"""Style accuracy's judge: a logistic regression on hashed character n-grams that tells two styles apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from sc2_core.errors import StyleTransferError
from sc2_core.metrics.ngrams import code_points, hashes

# Stands for content that the judge must not see. No n-gram holds it, so even its frequency tells nothing.
MASK = "\ufffc"
ORDER = 3

_BUCKETS = 1 << 18
_COST = 10.0
_BATCH = 2000


@dataclass(frozen=True)
class StyleJudge:
    weights: NDArray[np.float16]  # [buckets + 1]: the last is the intercept

    @classmethod
    def fit(cls, source: Sequence[str], target: Sequence[str]) -> Self:
        """Learns from texts of the two styles. Each style weighs the same, however many texts it has."""
        from sklearn.linear_model import LogisticRegression  # slow to import

        if not source or not target:
            raise StyleTransferError("a judge needs texts of both styles")
        model = LogisticRegression(C=_COST, class_weight="balanced", solver="liblinear", random_state=0)
        model.fit(_vectors([*source, *target]), [False] * len(source) + [True] * len(target))
        return cls(np.append(model.coef_, model.intercept_).astype(np.float16))

    def is_target(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Whether each text has the target style. One with nothing to judge does not."""
        if not texts:
            return np.zeros(0, dtype=bool)
        vectors, weights = _vectors(texts), self.weights.astype(np.float32)
        return (vectors @ weights[:-1] + weights[-1] > 0) & (np.diff(vectors.indptr) > 0)


def _vectors(texts: Sequence[str]) -> csr_matrix:
    """[texts, buckets]: 1 + log(count), in rows of length one."""
    vectors = vstack([_counts(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)], format="csr")
    vectors.data = 1 + np.log(vectors.data)
    lengths = np.sqrt(vectors.power(2) @ np.ones(_BUCKETS, np.float32))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _counts(texts: Sequence[str]) -> csr_matrix:
    codes = code_points("".join(text + MASK for text in texts))
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) + 1 for text in texts])
    starts = np.arange(len(codes))
    rows, columns = [], []
    for size in range(1, ORDER + 1):
        starts = starts[codes[starts + size - 1] != ord(MASK)]
        rows.append(owners[starts])
        columns.append((hashes(codes, starts, size) % _BUCKETS).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(columns)
    return csr_matrix((np.ones(len(cells[0]), np.float32), cells), shape=(len(texts), _BUCKETS))
