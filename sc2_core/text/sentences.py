"""Where sentences and clauses end, in Chinese and in English."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal

from sc2_core.engine import Span

Unit = Literal["sentence", "clause"]

_CLOSERS = "”’」』）》)\"'"
# An ASCII full stop ends a sentence only before a space, which spares 3.5 and example.org.
_SENTENCE = rf"[。！？!?；;…]+[{_CLOSERS}]*|\.[{_CLOSERS}]*(?=\s)"
_ENDS = {
    "sentence": re.compile(_SENTENCE),
    "clause": re.compile(rf"{_SENTENCE}|(?:[，：]|(?<!\d)[,:]|[,:](?!\d))[{_CLOSERS}]*"),
}


def span_around(position: int, protected: Sequence[Span]) -> Span | None:
    """The protected span that a cut at `position` would break."""
    index = bisect_right(protected, position, key=lambda span: span.end)
    return protected[index] if index < len(protected) and protected[index].start < position else None


def unit_ends(text: str, protected: Sequence[Span] = (), unit: Unit = "sentence") -> list[int]:
    """The offset after each sentence or clause. The last is `len(text)`; none lies inside a protected span."""
    ends = [match.end() for match in _ENDS[unit].finditer(text) if not span_around(match.end(), protected)]
    if ends and not text[ends[-1] :].strip():
        ends.pop()
    return [*ends, len(text)]


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, without the space around them. A line break ends one too."""
    sentences = []
    for line in text.splitlines():
        ends = unit_ends(line)
        sentences += [line[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)]
    return [sentence for sentence in sentences if sentence]
