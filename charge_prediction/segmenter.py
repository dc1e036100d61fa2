"""Chinese words, as jieba's dictionary cuts them."""

import warnings
from functools import cache
from typing import Any


def words_of(text: str) -> list[str]:
    """Joined, they give the text back."""
    # The HMM mostly finds people's names, at twice the cost.
    return list(_tokenizer().cut(text, HMM=False))


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba imports pkg_resources, and has escapes that Python now warns of
        import jieba

    # Its own initialize() logs, and unmarshals a cache that anyone may have put in the temporary folder.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
