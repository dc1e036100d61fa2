"""Makes a backbone and its tokenizer from settings: afresh for training, or empty for saved weights."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field
from safetensors import SafetensorError

from sc2_core.backbones.base import Backbone
from sc2_core.backbones.bert import BertBackbone, BertSettings
from sc2_core.backbones.compact import CompactBackbone, CompactSettings
from sc2_core.backbones.t5 import T5Backbone, T5Settings
from sc2_core.engine import Passage
from sc2_core.errors import StyleTransferError
from sc2_core.text import pieces
from sc2_core.text.characters import CharacterTokenizer, common_characters
from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import Tokenizer

BackboneSettings = Annotated[CompactSettings | BertSettings | T5Settings, Field(discriminator="kind")]


def new_backbone(
    settings: BackboneSettings, passages: Iterable[Passage], slot_kinds: Sequence[str], unit: Unit, marks: str = ""
) -> tuple[BackboneSettings, Backbone, Tokenizer]:
    """A backbone to train, with pretrained weights where it has them, and the settings that `saved_backbone` needs.

    `marks` are characters to add at the end of a T5's vocabulary.
    """
    if isinstance(settings, CompactSettings):
        characters = CharacterTokenizer(common_characters(passages, settings.characters), slot_kinds, unit)
        return settings, CompactBackbone(settings, characters.special), characters

    from transformers import AutoConfig
    from transformers.utils import cached_file

    try:
        architecture = AutoConfig.from_pretrained(settings.pretrained).to_dict()
        if architecture["model_type"] != settings.kind:
            raise ValueError(f"it is a {architecture['model_type']} model, not {settings.kind}")
        architecture.pop("_name_or_path", None)
        settings = settings.model_copy(update={"architecture": architecture})
        if isinstance(settings, BertSettings):
            characters = CharacterTokenizer(common_characters(passages, settings.characters), slot_kinds, unit)
            bert = BertBackbone(settings, characters)
            bert.load_pretrained(settings, characters)
            return settings, bert, characters
        model = Path(str(cached_file(settings.pretrained, pieces.FILE))).read_bytes()
        tokenizer = _piece_tokenizer(settings, pieces.with_characters(model, marks), slot_kinds, unit)
        t5 = T5Backbone(settings, tokenizer.special)
        t5.load_pretrained(settings)
        return settings, t5, tokenizer
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise StyleTransferError(f"{settings.pretrained}: cannot load this pretrained model: {error}") from error


def saved_backbone(
    settings: BackboneSettings, folder: Path, slot_kinds: Sequence[str], unit: Unit
) -> tuple[Backbone, Tokenizer]:
    """The backbone of a model folder, before its weights are read."""
    if isinstance(settings, T5Settings):
        tokenizer = _piece_tokenizer(settings, (folder / pieces.FILE).read_bytes(), slot_kinds, unit)
        return T5Backbone(settings, tokenizer.special), tokenizer
    characters = CharacterTokenizer.load(folder, slot_kinds, unit)
    if isinstance(settings, BertSettings):
        return BertBackbone(settings, characters), characters
    return CompactBackbone(settings, characters.special), characters


def _piece_tokenizer(settings: T5Settings, model: bytes, slot_kinds: Sequence[str], unit: Unit) -> Tokenizer:
    return pieces.PieceTokenizer(model, settings.pad_id, settings.start_id, settings.end_id, slot_kinds, unit)
