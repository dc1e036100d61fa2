"""A text's wording: what is left once its facts and the traces of its corpus are taken out."""

import html
import re
import unicodedata

from augment.facts.boilerplate import cut, find_boilerplate
from augment.facts.find import find_facts
from sc2_core.metrics.judge import MASK
from sc2_core.text.sentences import split_sentences

SHORTEST_SENTENCE = 5

_TAG = re.compile(r"</?[A-Za-z][^<>]{0,200}>")
# Matched first, since html.unescape() fails on a number of thousands of digits.
_ENTITY = re.compile(r"&#?\w{1,10};")
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b-\u200f\ufeff]+")
_MARKS = str.maketrans("“”‘’「」『』'【】〔〕[]", '"""""""""()()()')
# 某 goes with ××, so that respelling a mask is not a change of style.
_HIDDEN = re.compile(f"(?:[×*□某{MASK}]|(?<![A-Za-z])[Xx]++(?![A-Za-z]))+")


def without_boilerplate(text: str) -> str:
    return cut(text, find_boilerplate(text))


def wording(text: str) -> str:
    """The text with one `MASK` for each run of names, numbers and anonymiser's marks."""
    text = _plain(text)
    pieces, position = [], 0
    for span in find_facts(text):
        pieces.append(text[position : span.start])
        position = span.end
    return _HIDDEN.sub(MASK, MASK.join([*pieces, text[position:]]))


def sentences(masked: str) -> list[str]:
    """The sentences of a wording that are long enough to have a style."""
    return [one for one in split_sentences(masked) if sum(map(str.isalpha, one)) >= SHORTEST_SENTENCE]


def letters(text: str) -> str:
    """What tells a rewrite from a copy: the letters and digits, without the anonymiser's marks."""
    return "".join(filter(str.isalnum, _HIDDEN.sub("", _plain(text))))


def _plain(text: str) -> str:
    """No markup or white space, and one form of each character and mark."""
    text = _TAG.sub("", _ENTITY.sub(lambda match: html.unescape(match[0]), text))
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).translate(_MARKS)
