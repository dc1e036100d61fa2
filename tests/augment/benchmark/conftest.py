from functools import cache

import pytest

from augment.transfer.lexicon import Lexicon

_LOAD_ONCE = cache(Lexicon.load)


@pytest.fixture(autouse=True)
def lexicon_read_once(monkeypatch):
    """Reading it takes a second, and these tests would do so dozens of times."""
    monkeypatch.setattr(Lexicon, "load", _LOAD_ONCE)
