"""Undo what scraping and word segmentation did to a text. Nothing else in it changes."""

import html
import re
from collections.abc import Sequence
from html.entities import html5

# Only with its semicolon: html.unescape alone also rewrites the "&copy" of "a=1&copy=2".
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)")
_HAN = re.compile("[\u4e00-\u9fff]")
_GAP = re.compile("(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_SPACE_BEFORE_MARK = re.compile(" [，。、；：]")
_WORD = re.compile("[^ ]+")
_SPACES = re.compile(" +")


def clean(text: str) -> str:
    text = _ENTITY.sub(_unescape, text)
    return _SPACES.sub(_unless_between_latin_words, text) if _is_segmented(text) else text


def join_sentences(sentences: Sequence[str]) -> str:
    """Chinese sentences touch; others have a space between them."""
    return ("" if any(map(_HAN.search, sentences)) else " ").join(sentences)


def _unescape(match: re.Match[str]) -> str:
    name = match[1]
    return html.unescape(f"&{name}") if name.startswith("#") else html5.get(name, match[0])


def _is_segmented(text: str) -> bool:
    """Segmented words average under two characters; people who type spaces for commas leave longer runs."""
    gaps = len(_GAP.findall(text))
    if gaps < 3 and not (gaps and _SPACE_BEFORE_MARK.search(text)):
        return False
    words = [word for word in _WORD.findall(text) if _HAN.search(word)]
    return sum(map(len, words)) < 3 * len(words)


def _unless_between_latin_words(match: re.Match[str]) -> str:
    around = match.string[max(match.start() - 1, 0) : match.start()] + match.string[match.end() : match.end() + 1]
    return " " if len(around) == 2 and around.isascii() and around.isalnum() else ""
