"""Every method that can be trained, under the name that recipes and model folders give it."""

from pathlib import Path
from typing import Any, NamedTuple

from sc2_core.baselines.reverse_attention import (
    ReverseAttentionEngine,
    ReverseAttentionSettings,
    ReverseAttentionTrainee,
)
from sc2_core.baselines.storytrans.engine import StoryTransEngine
from sc2_core.baselines.storytrans.trainee import StoryTransSettings, StoryTransTrainee
from sc2_core.baselines.style_lm import StyleLmEngine, StyleLmSettings, StyleLmTrainee
from sc2_core.baselines.style_transformer import (
    StyleTransformerEngine,
    StyleTransformerSettings,
    StyleTransformerTrainee,
)
from sc2_core.folder import saved_engine
from sc2_core.network_engine import NetworkEngine
from sc2_core.sc2.engine import Sc2Engine
from sc2_core.sc2.trainee import Sc2Settings, Sc2Trainee
from sc2_core.styins.engine import StyInsEngine
from sc2_core.styins.trainee import StyInsSettings, StyInsTrainee
from sc2_core.training.trainee import MethodSettings, MethodTrainee


class Method(NamedTuple):
    engine: type[NetworkEngine[Any]]
    settings: type[MethodSettings]
    trainee: type[MethodTrainee[Any, Any]]


METHODS = {
    method.engine.name: method
    for method in (
        Method(Sc2Engine, Sc2Settings, Sc2Trainee),
        Method(StyInsEngine, StyInsSettings, StyInsTrainee),
        Method(StoryTransEngine, StoryTransSettings, StoryTransTrainee),
        Method(StyleTransformerEngine, StyleTransformerSettings, StyleTransformerTrainee),
        Method(StyleLmEngine, StyleLmSettings, StyleLmTrainee),
        Method(ReverseAttentionEngine, ReverseAttentionSettings, ReverseAttentionTrainee),
    )
}


def load_engine(folder: Path, bf16: bool = False, device: str = "auto") -> NetworkEngine[Any]:
    """Whichever engine the folder holds. Where it names none, loading it as SC2 says what is wrong."""
    return METHODS.get(str(saved_engine(folder)), METHODS["sc2"]).engine.load(folder, bf16, device)
