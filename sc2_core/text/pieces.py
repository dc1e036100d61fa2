"""SentencePiece tokens, for T5 and LongLM.

The `spiece.model` is read directly: transformers' T5Tokenizer fixes the unknown id at 2, which is LongLM's end id.
"""

from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Tokenizer

FILE = "spiece.model"


class PieceTokenizer(Tokenizer):
    def __init__(
        self, file: Path, pad: int, start: int, end: int, slot_kinds: Sequence[str] = (), unit: Unit = "sentence"
    ) -> None:
        self._bytes = file.read_bytes()
        self._pieces = SentencePieceProcessor(model_proto=self._bytes)
        # Text is encoded run by run between slots, and a run must keep its own spaces and gain none.
        self._pieces.override_normalizer_spec(add_dummy_prefix=False, remove_extra_whitespaces=False)
        self._known: dict[str, bool] = {}
        super().__init__(len(self._pieces), pad, start, end, slot_kinds, unit)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(self._bytes)

    def knows(self, character: str) -> bool:
        if character not in self._known:
            ids = self._pieces.encode(character)
            self._known[character] = bool(ids) and self._pieces.unk_id() not in ids
        return self._known[character]

    def unwritable(self) -> list[int]:
        pieces = self._pieces
        marks = {
            token
            for token in range(len(pieces))
            if pieces.is_control(token) or pieces.is_unknown(token) or "<extra_id_" in pieces.id_to_piece(token)
        }
        return sorted((marks | {self.special.pad, self.special.start}) - {self.special.end})

    def _ids(self, text: str, opens_passage: bool) -> list[int]:
        return self._pieces.encode(" " + text if opens_passage else text)

    def _piece(self, token: int) -> str:
        return self._pieces.id_to_piece(token).replace("▁", " ")
