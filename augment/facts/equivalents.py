"""Phrases and their lay wordings, between which a negation or a word of intent may change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from augment.facts.cues import find_cues

_MARK = re.compile(r"(?:\{(?:party|money|quantity|time|number)\})+")
_CUE_CHARACTER = re.compile("[不未没无非勿]")

Place = tuple[int, int]


class _Phrase:
    """Literal text in which a mark stands for any fact."""

    def __init__(self, text: str) -> None:
        self.pieces = [piece for piece in _MARK.split(text) if piece]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("[^。；]{1,40}?".join(map(re.escape, self.pieces)))

    def places(self, text: str) -> list[Place]:
        if not self.pieces or self.pieces[0] not in text:
            return []
        return [match.span() for match in self._pattern.finditer(text)]


class Equivalents:
    """Built once from pairs of a phrase and its wordings. Marks such as {party} may occur; "" deletes the phrase."""

    def __init__(self, entries: Iterable[tuple[str, Sequence[str]]] = ()) -> None:
        self._by_opening: dict[str, list[tuple[_Phrase, list[_Phrase]]]] = defaultdict(list)
        for text, wordings in entries:
            phrase = _Phrase(text)
            changes = [_Phrase(wording) for wording in wordings if _has_cue(text) or _has_cue(wording)]
            if phrase.pieces and changes:
                self._by_opening[phrase.pieces[0][:2]].append((phrase, changes))

    def _uses(self, source: str, rewrite: str) -> Iterator[tuple[list[Place], list[Place], int]]:
        """For each wording in use: its phrase's places, its own, and how often one can have become the other."""
        openings = {*source, *map(str.__add__, source, source[1:])} & self._by_opening.keys()
        entries = [entry for opening in sorted(openings) for entry in self._by_opening[opening]]
        for phrase, wordings in sorted(entries, key=lambda entry: -sum(map(len, entry[0].pieces))):
            if not (old := phrase.places(source)):
                continue
            staying = len(phrase.places(rewrite))
            for wording in sorted(wordings, key=lambda wording: -sum(map(len, wording.pieces))):
                if not wording.pieces:
                    # What is left of a deleted phrase shows that only its negation went.
                    remains = _Phrase("{party}".join(_CUE_CHARACTER.sub("", piece) for piece in phrase.pieces))
                    damaged = max(0, len(remains.places(rewrite)) - len(remains.places(source)))
                    yield old, [], len(old) - staying - (damaged if remains.pieces != phrase.pieces else 0)
                elif new := wording.places(rewrite):
                    # A wording that the source has already is new only beyond that count, or inside the phrase.
                    standing = [p for p in wording.places(source) if not any(a <= p[0] and p[1] <= b for a, b in old)]
                    yield old, new, min(len(old), len(new) - len(standing))


def _has_cue(text: str) -> bool:
    # The words around a phrase can make a negation of a character that is none in the phrase alone.
    return bool(_CUE_CHARACTER.search(text) or find_cues(text))
