"""SentencePiece tokens: those of T5 and LongLM, or ones learnt from a corpus.

The `spiece.model` is read directly: transformers' T5Tokenizer fixes the unknown id at 2, which is LongLM's end id.
"""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from sc2_core.engine import Passage
from sc2_core.errors import StyleTransferError
from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Tokenizer

FILE = "spiece.model"
# Text is encoded run by run between slots, and a run must keep its own spaces and gain none. Protobuf merges what is
# appended to a message; this is `normalizer_spec {add_dummy_prefix: false remove_extra_whitespaces: false}`.
_KEEP_SPACES = bytes.fromhex("1a04 1800 2000")
# The pad, start and end of a learnt vocabulary, which are T5's.
LEARNT_IDS = 0, 0, 1


def learn_pieces(passages: Iterable[Passage], limit: int) -> bytes:
    """A byte-pair vocabulary of at most `limit` pieces, as the bytes of its file."""
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=(passage.text for passage in passages),
            model_writer=model,
            model_type="bpe",
            vocab_size=limit,
            hard_vocab_limit=False,
            normalization_rule_name="identity",
            character_coverage=0.9999,
            max_sentence_length=1 << 20,
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise StyleTransferError(f"no vocabulary of {limit} pieces can be learnt from these texts: {error}") from None
    return model.getvalue()


def with_characters(model: bytes, characters: str) -> bytes:
    """The vocabulary with a piece more for each character, at its end."""
    # Each is `pieces {piece: CHARACTER type: USER_DEFINED}`.
    entries = (bytes([0x0A, len(text)]) + text + bytes([0x18, 4]) for text in map(str.encode, characters))
    return model + b"".join(bytes([0x0A, len(entry)]) + entry for entry in entries)


class PieceTokenizer(Tokenizer):
    def __init__(
        self, model: bytes, pad: int, start: int, end: int, slot_kinds: Sequence[str] = (), unit: Unit = "sentence"
    ) -> None:
        self._bytes = model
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
            faithful = "".join(map(self.piece, ids)) == character or unicodedata.category(character)[0] in "PZ"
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

    def piece(self, token: int) -> str:
        return self._pieces.id_to_piece(token).replace("▁", " ")
