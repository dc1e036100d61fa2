"""What the training of every engine shares: its settings, its batches, and how objectives add up."""

import hashlib
import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import torch
from pydantic import model_validator
from torch import Tensor

from sc2_core.backbones.base import Decoding, Scores
from sc2_core.batch import Batch
from sc2_core.engine import Passage, Request
from sc2_core.errors import StyleTransferError
from sc2_core.network_engine import Description, NetworkEngine, SamplingSettings
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.data import Corpus, Teacher
from sc2_core.training.loop import Trainee, TrainingSettings
from sc2_core.training.noise import corrupt
from sc2_core.training.sampling import ByLength
from sc2_core.training.stage import Stage

Terms = dict[str, Tensor]
# A loss and its terms, for a batch of some size, from the held-out passages or not.
Objective = Callable[[random.Random, int, bool], tuple[Tensor, Terms]]


class MethodSettings(Settings):
    """Each method gives `model` and `objectives` their types."""

    model: Any
    objectives: Any
    sampling: SamplingSettings = SamplingSettings()
    training: TrainingSettings
    stored_as: Literal["float32", "bfloat16"] = "float32"

    OBJECTIVES: ClassVar[tuple[str, ...]]
    # The objective that trains the classifiers, and the one that needs them frozen.
    JUDGED: ClassVar[tuple[str, str] | None] = None
    # The objective that needs a teacher.
    TAUGHT: ClassVar[str | None] = None

    @property
    def needs_teacher(self) -> bool:
        return self.TAUGHT is not None and self.training.uses(self.TAUGHT)

    @model_validator(mode="after")
    def _stages_make_sense(self) -> Self:
        judge, judged = self.JUDGED or ("", "")
        trained: set[str] = set()
        for stage in self.training.stages:
            if unknown := set(stage.objectives) - set(self.OBJECTIVES):
                raise ValueError(f"unknown objective {min(unknown)!r}: choose from {', '.join(self.OBJECTIVES)}")
            if judge in stage.objectives and len(stage.objectives) > 1:
                raise ValueError(f"the {judge} must be trained in a stage with no other objective")
            if judged in stage.objectives and judge not in trained:
                raise ValueError(f"a stage that trains the {judge} must come before the objective {judged}")
            trained |= set(stage.objectives)
        return self


SettingsT = TypeVar("SettingsT", bound=MethodSettings)
EngineT = TypeVar("EngineT", bound=NetworkEngine[Any])


class MethodTrainee(Trainee, Generic[SettingsT, EngineT]):
    engine: EngineT

    def __init__(
        self,
        settings: SettingsT,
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
        if teacher is None and settings.needs_teacher:
            raise StyleTransferError(f"the objective {settings.TAUGHT} needs a teacher")
        self.settings, self.corpora, self.slot_kinds, self.teacher = settings, corpora, tuple(slot_kinds), teacher
        torch.manual_seed(settings.training.seed)
        self.engine = self._build()

    @abstractmethod
    def _build(self) -> EngineT:
        """Makes the engine, and holds its network and the parts that only training needs as submodules."""

    @abstractmethod
    def _objectives(self) -> Sequence[Objective]:
        """In the order of the settings' `OBJECTIVES`."""

    def identify(self, stage: Stage) -> str:
        taught = self.teacher.identity if self.teacher and self.settings.TAUGHT in stage.objectives else ""
        return self._identity + taught

    def begin(self, stage: Stage) -> None:
        """By default nothing is frozen."""

    def forward(self, stage: Stage, rng: random.Random, held_out: bool = False) -> tuple[Tensor, Terms]:
        objectives = dict(zip(self.settings.OBJECTIVES, self._objectives(), strict=True))
        losses = []
        logged: Terms = {}
        for name, weight in stage.objectives.items():
            loss, terms = objectives[name](rng, stage.batch_size, held_out)
            losses.append(weight * loss)
            logged |= {f"{name}/{term}": value for term, value in terms.items()}
        total = torch.stack(losses).sum()
        return total, {"total": total, **logged}

    def samples(self, stage: Stage) -> list[tuple[str, str]]:
        """Two held-out passages of each style, with their rewrites in the next."""
        if self.settings.JUDGED and self.settings.JUDGED[0] in stage.objectives:
            return []
        styles, shown = list(self.corpora), []
        for source, target in zip(styles, styles[1:] + styles[:1], strict=True):
            passages = random.Random(0).choices(self.corpora[source].validation, k=2)
            rewrites = self.engine.rewrite([Request(passage) for passage in passages], source, target)
            shown += [(p.text, text or "(did not end)") for p, text in zip(passages, rewrites, strict=True)]
        return shown

    def export(self, folder: Path) -> None:
        self.engine.save(folder, getattr(torch, self.settings.stored_as))

    @cached_property
    def _identity(self) -> str:
        digest = hashlib.sha256(self.settings.model_dump_json(include={"model", "objectives", "noise"}).encode())
        digest.update(ascii(self.slot_kinds).encode())
        for style, corpus in self.corpora.items():
            digest.update(ascii((style, corpus.training)).encode())
        return digest.hexdigest()

    @cached_property
    def _pools(self) -> dict[bool, list[ByLength[Encoded]]]:
        encode = self.engine.tokenizer.encode
        return {
            held_out: [
                ByLength(map(encode, corpus.validation if held_out else corpus.training), lambda text: len(text.ids))
                for corpus in self.corpora.values()
            ]
            for held_out in (False, True)
        }

    def _passages(self) -> Iterator[Passage]:
        return chain.from_iterable(corpus.training for corpus in self.corpora.values())

    def _described(self, schema: type[Description], model: Settings) -> Description:
        sampling = self.settings.sampling
        return schema(styles=tuple(self.corpora), slot_kinds=self.slot_kinds, model=model, sampling=sampling)

    def _draw(self, rng: random.Random, count: int, held_out: bool) -> tuple[list[Encoded], list[int]]:
        """Texts of similar length, from each style in turn, so that a small corpus is heard as often as a large one."""
        pools = self._pools[held_out]
        first = rng.randrange(len(pools))
        length = len(rng.choice(pools[first].items).ids)
        styles = [(first + offset) % len(pools) for offset in range(count)]
        return [pools[style].near(rng, length, 1)[0] for style in styles], styles

    def _others(self, rng: random.Random, styles: Sequence[int]) -> list[int]:
        return [(style + rng.randrange(1, len(self.corpora))) % len(self.corpora) for style in styles]

    def _damaged(self, rng: random.Random, texts: Sequence[Encoded], rate: float) -> Batch:
        special = self.engine.tokenizer.special
        return self._batch([corrupt(text, rng.choice(texts), rate, special, rng) for text in texts])

    def _taught(self, rng: random.Random, count: int, held_out: bool) -> tuple[list[Encoded], list[Encoded]]:
        """Sources and their targets."""
        assert self.teacher
        encode = self.engine.tokenizer.encode
        pairs = [(encode(source), encode(target)) for source, target in self.teacher.pairs(rng, count, held_out)]
        # A wording with a character outside the vocabulary cannot be written; such a pair teaches copying instead.
        return [source for source, _ in pairs], [new if new.slots == old.slots else old for old, new in pairs]

    def _read(self, decoding: Decoding, target: Batch) -> Scores:
        """Teacher-forced: scores for each token of `target`, given those before it."""
        return decoding.read(target.shifted(self.engine.tokenizer.special.start))

    def _written(self, decoding: Decoding, target: Batch) -> Tensor:
        return self._read(decoding, target).loss(target)

    def _batch(self, texts: Sequence[Encoded]) -> Batch:
        return self.engine.batch(texts)

    def _tensor(self, styles: Sequence[int]) -> Tensor:
        return torch.tensor(styles, device=self.engine.device)
