"""Find test texts that also stand in a training corpus, word for word or nearly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_matrix

from charge_prediction.data.record import Record
from charge_prediction.ngrams import Hashes, code_points, hash_ngrams

_SHINGLE = 5
# An excerpt counts from about a third of the other text; a shorter one is likelier a formula that many texts share.
_LEAST_SHARE = 1 / 3
_PAIRS_AT_ONCE = 1 << 21
_NOT_A_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Overlap:
    test_id: str
    training_id: str
    similarity: float


def find_overlaps(training: Iterable[Record], test: Sequence[Record], threshold: float = 0.8) -> list[Overlap]:
    """For each test text that has one, its closest match in `training`, in the test's order.

    Similarity is the share of the shorter text's five-character runs that the other has too.
    Case, width, space and punctuation are ignored.
    """
    if not test:
        return []
    shingles = [_shingles(record.text) for record in test]
    vocabulary = np.unique(np.concatenate(shingles))
    wanted = _incidence(shingles, vocabulary).T.tocsr()
    test_sizes = np.array([len(hashes) for hashes in shingles])

    best: dict[int, Overlap] = {}
    remaining = iter(training)
    while batch := list(islice(remaining, min(max(_PAIRS_AT_ONCE // len(test), 1), 2000))):
        shingles = [_shingles(record.text) for record in batch]
        shared = (_incidence(shingles, vocabulary) @ wanted).tocoo()
        sizes = np.array([len(hashes) for hashes in shingles])[shared.row], test_sizes[shared.col]
        similarity = shared.data / np.maximum(np.minimum(*sizes), np.maximum(*sizes) * _LEAST_SHARE)
        for pair in np.flatnonzero(similarity >= threshold):
            index = int(shared.col[pair])
            if index not in best or similarity[pair] > best[index].similarity:
                best[index] = Overlap(test[index].id, batch[shared.row[pair]].id, float(similarity[pair]))
    return [best[index] for index in sorted(best)]


def _shingles(text: str) -> Hashes:
    letters = _NOT_A_WORD.sub("", unicodedata.normalize("NFKC", text).casefold()) or text
    return np.unique(hash_ngrams(code_points(letters), min(_SHINGLE, len(letters))))


def _incidence(shingles: list[Hashes], vocabulary: Hashes) -> csr_matrix:
    """[texts, vocabulary]."""
    hashes = np.concatenate(shingles)
    columns = np.searchsorted(vocabulary, hashes).clip(max=len(vocabulary) - 1)
    known = (vocabulary[columns] == hashes).astype(np.int32)
    matrix = csr_matrix((known, columns, np.cumsum([0, *map(len, shingles)])), shape=(len(shingles), len(vocabulary)))
    matrix.eliminate_zeros()
    return matrix
