"""SC2 with its training data: which batches each objective is given."""

import hashlib
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, Protocol

import torch
from pydantic import Field, model_validator
from torch import Tensor

from sc2_core.backbones.build import new_backbone
from sc2_core.batch import Batch
from sc2_core.engine import Engine, Passage, Request
from sc2_core.errors import StyleTransferError
from sc2_core.sc2.engine import Description, SamplingSettings, Sc2Engine
from sc2_core.sc2.folder import save_engine
from sc2_core.sc2.model import ModelSettings, Sc2Model
from sc2_core.sc2.objectives import Objectives, ObjectiveSettings, Terms
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.loop import Trainee, TrainingSettings
from sc2_core.training.noise import corrupt
from sc2_core.training.sampling import ByLength
from sc2_core.training.stage import Stage

OBJECTIVES = ("classifiers", "denoise", "distil", "sc2")


class Sc2Settings(Settings):
    model: ModelSettings = ModelSettings()
    objectives: ObjectiveSettings = ObjectiveSettings()
    sampling: SamplingSettings = SamplingSettings()
    training: TrainingSettings
    noise: float = Field(0.06, ge=0, le=1)
    stored_as: Literal["float32", "bfloat16"] = "float32"

    @model_validator(mode="after")
    def _stages_make_sense(self) -> "Sc2Settings":
        classifiers_trained = False
        for stage in self.training.stages:
            if unknown := set(stage.objectives) - set(OBJECTIVES):
                raise ValueError(f"unknown objective {min(unknown)!r}: choose from {', '.join(OBJECTIVES)}")
            if "classifiers" in stage.objectives and len(stage.objectives) > 1:
                raise ValueError("the classifiers need a stage of their own")
            if "sc2" in stage.objectives and not classifiers_trained:
                raise ValueError("a stage that trains the classifiers must come before the objective sc2")
            classifiers_trained |= "classifiers" in stage.objectives
        return self


@dataclass(frozen=True)
class Corpus:
    """The passages of one style."""

    training: Sequence[Passage]
    validation: Sequence[Passage]


class Teacher(Protocol):
    """A source of parallel passages for the `distil` objective, from the style `source` to the style `target`."""

    source: str
    target: str
    identity: str

    def pairs(self, rng: random.Random, count: int, held_out: bool) -> list[tuple[Passage, Passage]]:
        """`count` pairs of similar length, each with the same protected spans on both sides."""


class Sc2Trainee(Trainee):
    def __init__(
        self,
        settings: Sc2Settings,
        corpora: Mapping[str, Corpus],
        slot_kinds: Sequence[str] = (),
        teacher: Teacher | None = None,
    ) -> None:
        super().__init__()
        if len(corpora) < 2:
            raise StyleTransferError("training needs corpora of at least two styles")
        for style, corpus in corpora.items():
            if not corpus.training or not corpus.validation:
                raise StyleTransferError(f"the style {style!r} needs passages both to train and to validate on")
        if teacher is None and settings.training.uses("distil"):
            raise StyleTransferError("the objective distil needs a teacher")
        self.settings, self.corpora, self.teacher = settings, corpora, teacher
        torch.manual_seed(settings.training.seed)
        passages = chain.from_iterable(corpus.training for corpus in corpora.values())
        completed, backbone, tokenizer = new_backbone(
            settings.model.backbone, passages, slot_kinds, settings.model.unit
        )
        model = settings.model.model_copy(update={"backbone": completed})
        network = Sc2Model(model, backbone, tokenizer.special, len(corpora))
        self.objectives = Objectives(network, settings.objectives)
        description = Description(
            styles=tuple(corpora), slot_kinds=tuple(slot_kinds), model=model, sampling=settings.sampling
        )
        self.engine = Sc2Engine(network, tokenizer, description)
        self._pools = {
            held_out: [self._pool(c.validation if held_out else c.training) for c in corpora.values()]
            for held_out in (False, True)
        }
        digest = hashlib.sha256(settings.model_dump_json(include={"model", "objectives", "noise"}).encode())
        digest.update(ascii(tuple(slot_kinds)).encode())
        for style, corpus in corpora.items():
            digest.update(ascii((style, corpus.training)).encode())
        self._identity = digest.hexdigest()

    def identify(self, stage: Stage) -> str:
        return self._identity + (self.teacher.identity if self.teacher and "distil" in stage.objectives else "")

    def begin(self, stage: Stage) -> None:
        self.objectives.unfreeze(classifiers="classifiers" in stage.objectives)

    def forward(self, stage: Stage, rng: random.Random, held_out: bool = False) -> tuple[Tensor, Terms]:
        steps: dict[str, Callable[[random.Random, int, bool], tuple[Tensor, Terms]]]
        steps = dict(zip(OBJECTIVES, (self._classify, self._denoise, self._distil, self._sc2), strict=True))
        losses = []
        logged: Terms = {}
        for name, weight in stage.objectives.items():
            loss, terms = steps[name](rng, stage.batch_size, held_out)
            losses.append(weight * loss)
            logged |= {f"{name}/{term}": value for term, value in terms.items()}
        total = torch.stack(losses).sum()
        return total, {"total": total, **logged}

    def samples(self, stage: Stage) -> list[tuple[str, str]]:
        if "classifiers" in stage.objectives:
            return []
        return sample_rewrites(self.engine, self.corpora)

    def export(self, folder: Path) -> None:
        save_engine(self.engine, folder, getattr(torch, self.settings.stored_as))

    def _classify(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        return self.objectives.classify(self._batch(texts), self._tensor(styles))

    def _denoise(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        special = self.engine.tokenizer.special
        noisy = [corrupt(text, rng.choice(texts), self.settings.noise, special, rng) for text in texts]
        # Told any source style, the model learns to write the one that it is asked for.
        told = [rng.randrange(len(self.corpora)) for _ in texts]
        return self.objectives.supervised(
            self._batch(noisy), self._tensor(told), self._batch(texts), self._tensor(styles)
        )

    def _distil(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        assert self.teacher
        encode = self.engine.tokenizer.encode
        pairs = [(encode(source), encode(target)) for source, target in self.teacher.pairs(rng, count, held_out)]
        # A wording with a character outside the vocabulary cannot be written; such a pair teaches copying instead.
        targets = [target if target.slots == source.slots else source for source, target in pairs]
        style, wanted = (
            self._tensor([self.engine.styles.index(s)] * count) for s in (self.teacher.source, self.teacher.target)
        )
        return self.objectives.supervised(self._batch([pair[0] for pair in pairs]), style, self._batch(targets), wanted)

    def _sc2(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        wanted = [(style + rng.randrange(1, len(self.corpora))) % len(self.corpora) for style in styles]
        examples = [_one_sentence(rng.choice(self._pools[held_out][style].items), rng) for style in wanted]
        return self.objectives.sc2(
            self._batch(texts), self._tensor(styles), self._batch(examples), self._tensor(wanted), rng
        )

    def _draw(self, rng: random.Random, count: int, held_out: bool) -> tuple[list[Encoded], list[int]]:
        """Texts of similar length, from each style in turn, so that a small corpus is heard as often as a large one."""
        pools = self._pools[held_out]
        first = rng.randrange(len(pools))
        length = len(rng.choice(pools[first].items).ids)
        styles = [(first + offset) % len(pools) for offset in range(count)]
        return [pools[style].near(rng, length, 1)[0] for style in styles], styles

    def _pool(self, passages: Sequence[Passage]) -> ByLength[Encoded]:
        return ByLength(map(self.engine.tokenizer.encode, passages), lambda text: len(text.ids))

    def _batch(self, texts: Sequence[Encoded]) -> Batch:
        return Batch.of(texts, self.engine.tokenizer.special.pad, self.engine.network.styles.weight.device)

    def _tensor(self, styles: Sequence[int]) -> Tensor:
        return torch.tensor(styles, device=self.engine.network.styles.weight.device)


def sample_rewrites(engine: Engine, corpora: Mapping[str, Corpus]) -> list[tuple[str, str]]:
    """Two held-out passages of each style, with their rewrites in the next."""
    styles, shown = list(corpora), []
    for source, target in zip(styles, styles[1:] + styles[:1], strict=True):
        passages = random.Random(0).choices(corpora[source].validation, k=2)
        rewrites = engine.rewrite([Request(passage) for passage in passages], source, target)
        shown += [(p.text, text or "(did not end)") for p, text in zip(passages, rewrites, strict=True)]
    return shown


def _one_sentence(text: Encoded, rng: random.Random) -> Encoded:
    chosen = rng.randint(0, text.units[-1])
    ids = [token for token, unit in zip(text.ids, text.units, strict=True) if unit == chosen]
    return Encoded(ids, [0] * len(ids), [])
