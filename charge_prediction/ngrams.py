"""N-grams as 32-bit hashes, so that counting them is array work. Saved classifiers depend on these values."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", errors="surrogatepass"), dtype="<u4")


def hash_ngrams(tokens: Hashes, size: int) -> Hashes:
    """One hash for each run of `size` tokens."""
    count = max(len(tokens) - size + 1, 0)
    state = np.full(count, size, dtype=np.uint64) << _HALF
    for offset in range(size):
        state = (state ^ tokens[offset : offset + count]) * _MIXER
        state ^= state >> _HALF
    return ((state * _MIXER) >> _HALF).astype(np.uint32)
