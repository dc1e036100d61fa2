"""Takes a passage's keywords out, and lays out what each of StoryTrans's two stages reads."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from pydantic import PositiveInt, TypeAdapter

from sc2_core.engine import Passage
from sc2_core.metrics.words import words
from sc2_core.text import characters
from sc2_core.text.characters import CharacterTokenizer
from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Encoded

FILE = "words.json"
# `<mask>` and `<Sen>`. A decoder writes both freely, so they are characters (private ones) and not slots.
_MARKS = "\ue000\ue001"


@dataclass(frozen=True)
class Frequencies:
    """How many of `passages` passages hold each word. A word that is not listed counts as seen once."""

    passages: PositiveInt
    counts: Mapping[str, PositiveInt]

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "Frequencies":
        counts = Counter(word for passage in passages for word in set(words(_unprotected(passage))))
        return cls(len(passages), {word: n for word, n in sorted(counts.items()) if n > 1 and _can_be_key(word)})

    def keywords(self, text: Sequence[str], share: float) -> set[str]:
        """The words of highest TF-IDF, up to `share` of those that could be keywords. Ties go to the earlier."""
        tally = Counter(filter(_can_be_key, text))
        ranked = sorted(tally, key=lambda word: -tally[word] * math.log(self.passages / self.counts.get(word, 1)))
        return set(ranked[: math.ceil(share * len(tally))])


@dataclass(frozen=True)
class Masked:
    """The ids of each sentence with its masks, the ids that each mask stands for, and the passage as it was."""

    sentences: list[list[int]]
    keywords: list[list[int]]
    whole: Encoded


class MaskingTokenizer(CharacterTokenizer):
    def __init__(
        self, vocabulary: str, frequencies: Frequencies, share: float, slot_kinds: Sequence[str], unit: Unit
    ) -> None:
        super().__init__(vocabulary.removesuffix(_MARKS) + _MARKS, slot_kinds, unit)
        self.frequencies, self._share = frequencies, share
        self.mask, self.boundary = self._ids(_MARKS, opens_passage=False)

    @classmethod
    def read(cls, folder: Path, share: float, slot_kinds: Sequence[str], unit: Unit) -> "MaskingTokenizer":
        vocabulary = json.loads((folder / characters.FILE).read_bytes())
        if not isinstance(vocabulary, str):
            raise ValueError(f"{characters.FILE} holds no characters")
        try:
            frequencies = TypeAdapter(Frequencies).validate_json((folder / FILE).read_bytes())
        except ValueError:
            raise ValueError(f"{FILE} holds no word counts") from None
        return cls(vocabulary, frequencies, share, slot_kinds, unit)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / FILE).write_bytes(TypeAdapter(Frequencies).dump_json(self.frequencies) + b"\n")

    def knows(self, character: str) -> bool:
        """A text's own private characters go into slots, and so never pass for marks."""
        return character not in _MARKS and super().knows(character)

    def masked(self, passage: Passage) -> Masked:
        whole = self.encode(passage)
        numbered = zip(whole.ids[:-1], whole.units, strict=False)
        sentences = [self._words([token for token, _ in run]) for _, run in groupby(numbered, lambda pair: pair[1])]
        chosen = self.frequencies.keywords([word for sentence in sentences for word, _ in sentence], self._share)
        return Masked(
            [[t for word, ids in s for t in ([self.mask] if word in chosen else ids)] for s in sentences] or [[]],
            [ids for sentence in sentences for word, ids in sentence if word in chosen],
            whole,
        )

    def outline(self, sentences: Sequence[Sequence[int]]) -> Encoded:
        """What the first stage reads and writes: `<Sen>` closes each sentence but the last, which the end closes."""
        ids = [token for sentence in sentences for token in (*sentence, self.boundary)]
        units = [number for number, sentence in enumerate(sentences) for _ in range(len(sentence) + 1)]
        return Encoded([*ids[:-1], self.special.end], units, [])

    def gapped(self, outline: Iterable[int], keywords: Sequence[Sequence[int]]) -> Encoded:
        """What the second stage reads: the masked text, the end, and each keyword before a `<Sen>`.

        Here `units` is n for the n-th mask and the n-th keyword, and 0 elsewhere.
        """
        ids = [token for token in outline if token not in (self.boundary, self.special.end)] + [self.special.end]
        numbers = iter(range(1, len(ids)))
        units = [next(numbers) if token == self.mask else 0 for token in ids]
        for number, keyword in enumerate(keywords, 1):
            ids += [*keyword, self.boundary]
            units += [number] * (len(keyword) + 1)
        return Encoded(ids, units, [])

    def _words(self, ids: Sequence[int]) -> list[tuple[str, list[int]]]:
        """Each word with its ids. Slots and white space come as words without text."""
        text = "".join(" " if token >= self.special.first_slot else self._piece(token) for token in ids)
        found, done = [], 0
        for word in words(text):
            start = text.index(word, done)
            found += [("", list(ids[done:start])), (word, list(ids[start : start + len(word)]))]
            done = start + len(word)
        return [*found, ("", list(ids[done:]))]


def _can_be_key(word: str) -> bool:
    # A word of one character is mostly a particle, which carries style.
    return len(word) > 1 and word.isalnum()


def _unprotected(passage: Passage) -> str:
    starts = [0, *(span.end for span in passage.protected)]
    ends = [*(span.start for span in passage.protected), len(passage.text)]
    return " ".join(passage.text[start:end] for start, end in zip(starts, ends, strict=True))
