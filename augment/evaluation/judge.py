"""The models that judge style and fluency, and their folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import safetensors.numpy
from pydantic import BaseModel, ValidationError

from charge_prediction.data.writers import atomic_file
from charge_prediction.errors import InputError
from sc2_core.metrics.bootstrap import Ratio
from sc2_core.metrics.judge import StyleJudge
from sc2_core.metrics.language_model import LanguageModel, Level

BUNDLED = Path(__file__).parents[1] / "assets" / "judge"

_CARD = "judge.json"
_WEIGHTS = "judge.safetensors"


class StyleCard(BaseModel):
    """How many real texts of one style the judge learned from, and how it does on the held-out ones."""

    training_texts: int
    documents_right: Ratio
    sentences_right: Ratio
    perplexity: float | None


class Card(BaseModel):
    format_version: Literal[1] = 1
    sha256: str
    plls: StyleCard
    lay: StyleCard


@dataclass(frozen=True)
class Judge:
    """The three models read a text's `wording`. Their target style is lay."""

    documents: StyleJudge
    sentences: StyleJudge
    language_model: LanguageModel
    plls: StyleCard
    lay: StyleCard

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self._weights()).hexdigest()

    def save(self, folder: Path) -> None:
        card = Card(sha256=self.sha256, plls=self.plls, lay=self.lay)
        with atomic_file(folder / _CARD) as card_file, atomic_file(folder / _WEIGHTS) as weights_file:
            card_file.write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
            weights_file.write_bytes(self._weights())

    @classmethod
    def load(cls, folder: Path = BUNDLED) -> Self:
        if not (folder / _CARD).is_file():
            raise InputError(f"not a judge: there is no {_CARD}; `augment train-judge` makes one", folder)
        try:
            card = Card.model_validate_json((folder / _CARD).read_bytes())
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(": ".join(map(str, [*first["loc"], first["msg"]])), folder / _CARD) from None
        weights = (folder / _WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != card.sha256:
            raise InputError(f"the weights are damaged, or do not belong to {_CARD}", folder / _WEIGHTS)
        arrays = safetensors.numpy.load(weights)
        sizes = range(1, sum(name.endswith(".ngrams") for name in arrays) + 1)
        levels = [Level(*(arrays[f"{size}.{name}"] for name in Level._fields)) for size in sizes]
        judges = StyleJudge(arrays["documents"]), StyleJudge(arrays["sentences"])
        return cls(*judges, LanguageModel(tuple(levels)), card.plls, card.lay)

    def _weights(self) -> bytes:
        arrays = {"documents": self.documents.weights, "sentences": self.sentences.weights}
        for size, level in enumerate(self.language_model.levels, 1):
            arrays |= {f"{size}.{name}": array for name, array in level._asdict().items()}
        return safetensors.numpy.save(arrays)
