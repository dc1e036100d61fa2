"""One token per character, for backbones that are trained on Chinese."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sc2_core.engine import Passage
from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Tokenizer

FILE = "characters.json"
_PAD, _START, _END = range(3)
FIRST_CHARACTER = 3


def common_characters(passages: Iterable[Passage], limit: int) -> str:
    """The `limit` commonest printable characters outside protected spans, commonest first."""
    counts: Counter[str] = Counter()
    for passage in passages:
        done = 0
        for span in passage.protected:
            counts.update(passage.text[done : span.start])
            done = span.end
        counts.update(passage.text[done:])
    ranked = sorted(filter(str.isprintable, counts), key=lambda character: (-counts[character], character))
    return "".join(ranked[:limit])


class CharacterTokenizer(Tokenizer):
    def __init__(self, characters: str, slot_kinds: Sequence[str] = (), unit: Unit = "sentence") -> None:
        super().__init__(FIRST_CHARACTER + len(characters), _PAD, _START, _END, slot_kinds, unit)
        self.characters = characters
        self._index = {character: FIRST_CHARACTER + index for index, character in enumerate(characters)}

    @classmethod
    def load(cls, folder: Path, slot_kinds: Sequence[str], unit: Unit) -> "CharacterTokenizer":
        characters = json.loads((folder / FILE).read_bytes())
        if not isinstance(characters, str):
            raise ValueError(f"{FILE} holds no characters")
        return cls(characters, slot_kinds, unit)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.characters, ensure_ascii=False) + "\n", encoding="utf-8")

    def knows(self, character: str) -> bool:
        return character in self._index

    def unwritable(self) -> list[int]:
        return [_PAD, _START]

    def _ids(self, text: str, opens_passage: bool) -> list[int]:
        return [self._index[character] for character in text]

    def piece(self, token: int) -> str:
        return self.characters[token - FIRST_CHARACTER]
