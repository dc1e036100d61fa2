"""SC2 with its training data: which batches each objective is given."""

import random
from collections.abc import Sequence

from pydantic import Field
from torch import Tensor

from sc2_core.backbones.build import new_backbone
from sc2_core.sc2.engine import Sc2Description, Sc2Engine
from sc2_core.sc2.model import ModelSettings, Sc2Model
from sc2_core.sc2.objectives import Objectives, ObjectiveSettings
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.stage import Stage
from sc2_core.training.trainee import MethodSettings, MethodTrainee, Objective, Terms


class Sc2Settings(MethodSettings):
    model: ModelSettings = ModelSettings()
    objectives: ObjectiveSettings = ObjectiveSettings()
    noise: float = Field(0.06, ge=0, le=1)

    OBJECTIVES = "classifiers", "denoise", "distil", "sc2"
    JUDGED = "classifiers", "sc2"
    TAUGHT = "distil"


class Sc2Trainee(MethodTrainee[Sc2Settings, Sc2Engine]):
    def begin(self, stage: Stage) -> None:
        self.objectives.unfreeze(classifiers="classifiers" in stage.objectives)

    def _build(self) -> Sc2Engine:
        model = self.settings.model
        completed, backbone, tokenizer = new_backbone(model.backbone, self._passages(), self.slot_kinds, model.unit)
        model = model.model_copy(update={"backbone": completed})
        network = Sc2Model(model, backbone, tokenizer.special, len(self.corpora))
        self.objectives = Objectives(network, self.settings.objectives)
        return Sc2Engine(network, tokenizer, self._described(Sc2Description, model))

    def _objectives(self) -> Sequence[Objective]:
        return self._classify, self._denoise, self._distil, self._sc2

    def _classify(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        return self.objectives.classify(self._batch(texts), self._tensor(styles))

    def _denoise(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        noisy = self._damaged(rng, texts, self.settings.noise)
        # Told any source style, the model learns to write the one that it is asked for.
        told = [rng.randrange(len(self.corpora)) for _ in texts]
        return self.objectives.supervised(noisy, self._tensor(told), self._batch(texts), self._tensor(styles))

    def _distil(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        assert self.teacher
        sources, targets = self._taught(rng, count, held_out)
        style, wanted = (self.engine.style(name, count) for name in (self.teacher.source, self.teacher.target))
        return self.objectives.supervised(self._batch(sources), style, self._batch(targets), wanted)

    def _sc2(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        wanted = self._others(rng, styles)
        examples = [_one_sentence(rng.choice(self._pools[held_out][style].items), rng) for style in wanted]
        return self.objectives.sc2(
            self._batch(texts), self._tensor(styles), self._batch(examples), self._tensor(wanted), rng
        )


def _one_sentence(text: Encoded, rng: random.Random) -> Encoded:
    chosen = rng.randint(0, text.units[-1])
    ids = [token for token, unit in zip(text.ids, text.units, strict=True) if unit == chosen]
    return Encoded(ids, [0] * len(ids), [])
