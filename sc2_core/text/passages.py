"""Cuts a document of any length into passages, and puts their rewrites back together."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sc2_core.engine import Passage, Span
from sc2_core.text.sentences import span_around, unit_ends

_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_WORD_END = re.compile(r"[、\s]")


@dataclass(frozen=True)
class Document:
    """`gaps` holds the white space before, between and after the passages, so it is one longer."""

    passages: tuple[Passage, ...]
    gaps: tuple[str, ...]

    def join(self, texts: Sequence[str]) -> str:
        return self.gaps[0] + "".join(text + gap for text, gap in zip(texts, self.gaps[1:], strict=True))


def excerpt(text: str, protected: Sequence[Span], start: int, end: int) -> Passage:
    """`text[start:end]` with its share of the protected spans."""
    first = bisect_right(protected, start, key=lambda span: span.end)
    last = bisect_left(protected, end, key=lambda span: span.start)
    spans = (Span(max(s.start, start) - start, min(s.end, end) - start, s.kind) for s in protected[first:last])
    return Passage(text[start:end], tuple(spans))


def split_passages(text: str, protected: Sequence[Span], limit: int) -> Document:
    """Passages of at most `limit` characters, each within one line. Only a protected span can make one longer."""
    passages, gaps, done = [], [], 0
    for match in _LINE.finditer(text):
        start = match.start()
        for cut in _cuts(excerpt(text, protected, *match.span()), limit):
            end = match.start() + cut
            if piece := text[start:end].strip():
                first = text.index(piece, start)
                gaps.append(text[done:first])
                done = first + len(piece)
                passages.append(excerpt(text, protected, first, done))
            start = end
    return Document(tuple(passages), (*gaps, text[done:]))


def _cuts(line: Passage, limit: int) -> Iterator[int]:
    """Each cut is the last sentence end in reach, or else the last clause end, word end or character."""
    text, protected = line.text, line.protected
    if len(text) > limit:
        words = [match.end() for match in _WORD_END.finditer(text) if not span_around(match.end(), protected)]
        choices = unit_ends(text, protected, "sentence"), unit_ends(text, protected, "clause"), words
        start = 0
        while len(text) - start > limit:
            reach = start + limit
            for ends in choices:
                index = bisect_right(ends, reach)
                if index and ends[index - 1] > start:
                    start = ends[index - 1]
                    break
            else:
                span = span_around(reach, protected)
                start = reach if span is None else span.start if span.start > start else span.end
            yield start
    yield len(text)
