"""The terms of a text, hashed. Saved classifiers depend on these values."""

import unicodedata
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from charge_prediction.ngrams import Hashes, code_points, hash_ngrams
from charge_prediction.segmenter import words_of

# A text's distinct terms in rising order, and how much each counts.
Counted = tuple[Hashes, NDArray[np.float32]]

GRAM_SIZES = (1, 2, 3)
_ODD = np.uint32(1)


def folded(text: str) -> str:
    """Without differences of width, case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def count_grams(text: str) -> Counted:
    """Character 1-3-grams, which need no cutting into words. Each counts once, however often a report repeats it."""
    characters = code_points(folded(text))
    # Asked for counts, numpy sorts; otherwise it hashes, which is many times slower.
    distinct, _ = np.unique(np.concatenate([hash_ngrams(characters, size) for size in GRAM_SIZES]), return_counts=True)
    return distinct, np.ones(len(distinct), np.float32)


def count_terms(text: str) -> Counted:
    """Character and jieba word 1-2-grams, each counting 1 + log(count). A word term's hash is odd."""
    text = folded(text)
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
