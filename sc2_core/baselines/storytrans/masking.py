"""Takes a passage's keywords out, and lays out what each of StoryTrans's two stages reads."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from pydantic import PositiveInt, TypeAdapter

from sc2_core.engine import Passage
from sc2_core.metrics.words import words
from sc2_core.text.tokenizer import Encoded, Tokenizer

FILE = "words.json"
# `<mask>` and `<Sen>`. A decoder writes both freely, so they are characters (private ones) and not slots.
MARKS = "\ue000\ue001"


@dataclass(frozen=True)
class Frequencies:
    """How many of `passages` passages hold each word. A word that is not listed counts as seen once."""

    passages: PositiveInt
    counts: Mapping[str, PositiveInt]

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "Frequencies":
        counts = Counter(word for passage in passages for word in set(words(_unprotected(passage))))
        return cls(len(passages), {word: n for word, n in sorted(counts.items()) if n > 1 and _can_be_key(word)})

    @classmethod
    def read(cls, folder: Path) -> "Frequencies":
        try:
            return TypeAdapter(cls).validate_json((folder / FILE).read_bytes())
        except ValueError:
            raise ValueError(f"{FILE} holds no word counts") from None

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(TypeAdapter(Frequencies).dump_json(self) + b"\n")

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


class Masking:
    """The tokenizer's vocabulary ends with `MARKS`."""

    def __init__(self, tokenizer: Tokenizer, frequencies: Frequencies, share: float) -> None:
        self.tokenizer, self.special, self.frequencies, self._share = tokenizer, tokenizer.special, frequencies, share
        self.mask, self.boundary = self.special.sentence - 2, self.special.sentence - 1
        if tokenizer.piece(self.mask) + tokenizer.piece(self.boundary) != MARKS:
            raise ValueError("the vocabulary lacks StoryTrans's marks")
        tokenizer.reserved = MARKS

    def masked(self, whole: Encoded) -> Masked:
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
        """Each word with the ids that end in it. Slots and white space come as words without text."""
        pieces = [" " if token >= self.special.first_slot else self.tokenizer.piece(token) for token in ids]
        text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
        found, done, taken = [], 0, 0
        for word in words(text):
            start = text.index(word, done)
            done = start + len(word)
            first, last = bisect_right(ends, start), bisect_right(ends, done)
            if first < last:
                found += [("", list(ids[taken:first])), (word, list(ids[first:last]))]
                taken = last
        return [*found, ("", list(ids[taken:]))]


def _can_be_key(word: str) -> bool:
    # A word of one character is mostly a particle, which carries style.
    return len(word) > 1 and word.isalnum()


def _unprotected(passage: Passage) -> str:
    starts = [0, *(span.end for span in passage.protected)]
    ends = [*(span.start for span in passage.protected), len(passage.text)]
    return " ".join(passage.text[start:end] for start, end in zip(starts, ends, strict=True))
