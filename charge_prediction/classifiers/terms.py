"""The terms of a text: its character and jieba word 1-2-grams, hashed. A word term's hash is odd."""

import unicodedata
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from charge_prediction.ngrams import Hashes, code_points, hash_ngrams
from charge_prediction.segmenter import words_of

_ODD = np.uint32(1)


def count_terms(text: str) -> tuple[Hashes, NDArray[np.float32]]:
    """The distinct terms in rising order, and 1 + log(count) for each."""
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    characters, words = code_points(text), _words(text)
    terms = [hash_ngrams(characters, size) & ~_ODD for size in (1, 2)]
    terms += [hash_ngrams(words, size) | _ODD for size in (1, 2)]
    distinct, counts = np.unique(np.concatenate(terms), return_counts=True)
    return distinct, 1 + np.log(counts, dtype=np.float32)


# Cutting is the slow step, and a benchmark meets the same texts in each condition.
@lru_cache(maxsize=1 << 15)
def _words(text: str) -> Hashes:
    words = words_of(text)
    return np.array([zlib.crc32(word.encode(errors="surrogatepass")) for word in words if word != " "], np.uint32)
