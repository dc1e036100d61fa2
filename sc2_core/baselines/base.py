"""What the baselines on one of SC2's backbones share. Sharing the backbone leaves the method as the only difference."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import PositiveInt
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Drafting, OneByOne
from sc2_core.backbones.build import BackboneSettings, new_backbone, saved_backbone
from sc2_core.backbones.compact import CompactSettings
from sc2_core.batch import Batch
from sc2_core.decoding.search import Row
from sc2_core.network_engine import Description, NetworkEngine
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Tokenizer
from sc2_core.training.trainee import MethodSettings, MethodTrainee


class ModelSettings(Settings):
    backbone: BackboneSettings = CompactSettings()
    passage_length: PositiveInt = 96


class BaselineDescription(Description):
    model: ModelSettings


class Baseline(nn.Module, ABC):
    @abstractmethod
    def __init__(self, backbone: Backbone, styles: int) -> None:
        super().__init__()

    @abstractmethod
    def start(self, source: Batch, wanted: Tensor) -> Decoding:
        """A decoder that is ready to write `source` in the style `wanted`, (batch,)."""


class BaselineEngine(NetworkEngine[Baseline]):
    schema = BaselineDescription
    network_type: ClassVar[type[Baseline]]

    @classmethod
    def empty(cls, description: Description, folder: Path) -> tuple[Baseline, Tokenizer]:
        backbone, tokenizer = saved_backbone(description.model.backbone, folder, description.slot_kinds, "sentence")
        return cls.network_type(backbone, len(description.styles)), tokenizer

    def start(self, batch: Batch, rows: Sequence[Row], source: Tensor, target: Tensor) -> Drafting:
        return OneByOne(self.network.start(batch, target))


class BaselineSettings(MethodSettings):
    model: ModelSettings = ModelSettings()


_Settings = TypeVar("_Settings", bound=BaselineSettings)


class BaselineTrainee(MethodTrainee[_Settings, BaselineEngine]):
    engine_type: ClassVar[type[BaselineEngine]]

    def _build(self) -> BaselineEngine:
        model = self.settings.model
        completed, backbone, tokenizer = new_backbone(model.backbone, self._passages(), self.slot_kinds, "sentence")
        self.network: Any = self.engine_type.network_type(backbone, len(self.corpora))
        description = self._described(BaselineDescription, model.model_copy(update={"backbone": completed}))
        return self.engine_type(self.network, tokenizer, description)
