"""SentencePiece tokens, for T5 and LongLM.

The `spiece.model` is read directly: transformers' T5Tokenizer fixes the unknown id at 2, which is LongLM's end id.
"""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Tokenizer

FILE = "spiece.model"
# Text is encoded run by run between slots, and a run must keep its own spaces and gain none. Protobuf merges what is
# appended to a message; this is `normalizer_spec {add_dummy_prefix: false remove_extra_whitespaces: false}`.
_KEEP_SPACES = bytes.fromhex("1a04 1800 2000")


class PieceTokenizer(Tokenizer):
    def __init__(
        self, file: Path, pad: int, start: int, end: int, slot_kinds: Sequence[str] = (), unit: Unit = "sentence"
    ) -> None:
        self._bytes = file.read_bytes()
        self._pieces = SentencePieceProcessor(model_proto=self._bytes + _KEEP_SPACES)
        # Another model's ids would train without complaint, and end every text on the wrong token.
        if self._pieces.eos_id() not in (-1, end) or max(pad, start, end) >= len(self._pieces):
            raise ValueError(f"pad_id, start_id and end_id do not fit {FILE}, whose end is {self._pieces.eos_id()}")
        self._known: dict[str, bool] = {}
        super().__init__(len(self._pieces), pad, start, end, slot_kinds, unit)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(self._bytes)

    def knows(self, character: str) -> bool:
        if character not in self._known:
            ids = self._pieces.encode(character)
            # SentencePiece would turn ² into 2. Only punctuation and spaces may change their form.
            faithful = "".join(map(self._piece, ids)) == character or unicodedata.category(character)[0] in "PZ"
            self._known[character] = bool(ids) and self._pieces.unk_id() not in ids and faithful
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
