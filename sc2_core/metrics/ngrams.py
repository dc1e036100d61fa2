"""Character n-grams as 32-bit hashes. Saved judges and language models depend on these values, and hold no text."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_HALF = np.uint64(32)


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", errors="surrogatepass"), dtype="<u4")


def hashes(codes: Codes, starts: NDArray[np.intp], size: int) -> Codes:
    """The hash of `codes[start : start + size]` for each start. The size may be 0."""
    state = np.full(len(starts), size + 1, dtype=np.uint64) << _HALF
    for offset in range(size):
        state = (state ^ codes[starts + offset]) * _MIXER
        state ^= state >> _HALF
    return ((state * _MIXER) >> _HALF).astype(np.uint32)
