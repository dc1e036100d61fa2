import zlib
from math import log

import numpy as np
import pytest

from charge_prediction.classifiers.terms import count_terms
from charge_prediction.classifiers.tfidf import Tfidf


def plain_hash(*tokens):
    mixer, state = 0x9E3779B97F4A7C15, len(tokens) << 32
    for token in tokens:
        state = (state ^ token) * mixer % 2**64
        state ^= state >> 32
    return state * mixer % 2**64 >> 32


def test_terms_are_the_hashes_that_saved_models_hold():
    first, second, word = ord("手"), ord("机"), zlib.crc32("手机".encode())
    expected = {
        plain_hash(first) & ~1: 1 + log(2),
        plain_hash(second) & ~1: 1 + log(2),
        plain_hash(first, second) & ~1: 1 + log(2),
        plain_hash(second, first) & ~1: 1,
        plain_hash(word) | 1: 1 + log(2),
        plain_hash(word, word) | 1: 1,
    }
    terms, counts = count_terms("手机手机")
    assert dict(zip(terms.tolist(), counts.tolist(), strict=True)) == pytest.approx(expected)


def test_idf_counts_weights_and_unlabelled_texts():
    tfidf, vectors = Tfidf.fit(["偷", "骗"], np.array([3.0, 1.0]), ["偷", "抢"], max_terms=100, word_scale=1)
    # Six texts in all: 偷 is in four and 骗 in one, each as a character and as a word. 抢 adds no term.
    assert sorted(tfidf.idf) == pytest.approx([log(7 / 5) + 1] * 2 + [log(7 / 2) + 1] * 2)
    assert vectors.data == pytest.approx([0.5**0.5] * 4)
    assert tfidf.transform(["偷", "骗"]).toarray() == pytest.approx(vectors.toarray())
    assert tfidf.transform(["抢"]).nnz == 0
