"""Chinese words, as jieba cuts them."""

import warnings
from functools import cache
from typing import Any


def words(text: str) -> list[str]:
    """Punctuation marks count as words; white space does not."""
    return [word for word in _tokenizer().cut(text) if not word.isspace()]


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
