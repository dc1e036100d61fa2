"""Chooses the terms and their IDF in one pass, with tables of a fixed size."""

from collections.abc import Iterable

import numpy as np

from charge_prediction.classifiers.streaming.shuffled import Shuffled
from charge_prediction.classifiers.terms import Counted, count_grams
from charge_prediction.classifiers.tfidf import Tfidf

_MAX_TERMS = 150_000
# Saved classifiers depend on this. With all terms in use, one unknown n-gram in 56 falls on a term.
_BITS = 23


def count_buckets(text: str) -> Counted:
    """`count_grams` with shorter hashes, which can index a table."""
    rising = (count_grams(text)[0] >> np.uint32(32 - _BITS)).astype(np.int32)
    buckets = rising[np.diff(rising, prepend=-1) > 0].astype(np.uint32)
    return buckets, np.ones(len(buckets), np.float32)


def fit_tfidf(rows: Shuffled, unlabelled: Iterable[str]) -> Tfidf:
    """Keeps the terms with the largest share of the texts' length. Unlabelled texts count towards the IDF alone."""
    frequency, share = np.zeros(1 << _BITS), np.zeros(1 << _BITS, np.float32)
    for batch in rows:
        # Each charge has the same say, and so has its glossary: millions of thefts must not crowd them out.
        says = batch.weights / rows.totals[batch.glossary, batch.labels]
        for text, weight, say in zip(batch.texts, batch.weights, says, strict=True):
            buckets, _ = count_buckets(text)
            frequency[buckets] += weight
            share[buckets] += say / len(buckets)
    total = rows.totals.sum()
    for text in unlabelled:
        frequency[count_buckets(text)[0]] += 1
        total += 1
    # In place, or the peak would depend on how many buckets are in use.
    idf = frequency
    idf += 1
    np.log(np.divide(1 + total, idf, out=idf), out=idf)
    idf += 1
    share *= idf
    share *= idf
    least = np.sort(share)[-_MAX_TERMS]
    above, level = np.flatnonzero(share > least), np.flatnonzero((share == least) & (share > 0))
    kept = np.sort(np.concatenate([above, level])[:_MAX_TERMS])
    return Tfidf(kept.astype(np.uint32), idf[kept].astype(np.float32))
