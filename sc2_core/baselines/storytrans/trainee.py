"""StoryTrans with its training data, and the parts that only training needs."""

import hashlib
import random
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Annotated, Self

from pydantic import Field, model_validator
from torch import Tensor, nn

from sc2_core.backbones.build import new_backbone
from sc2_core.baselines.storytrans import losses
from sc2_core.baselines.storytrans.engine import StoryTransDescription, StoryTransEngine
from sc2_core.baselines.storytrans.masking import MARKS, Frequencies, Masked, Masking
from sc2_core.baselines.storytrans.model import ModelSettings, StoryTransModel
from sc2_core.batch import Batch
from sc2_core.layers import Shape
from sc2_core.sc2.classifier import StyleClassifier
from sc2_core.sc2.losses import style
from sc2_core.text.characters import CharacterTokenizer, common_characters
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.stage import Stage
from sc2_core.training.trainee import MethodSettings, MethodTrainee, Objective, Terms

# Word counts come from this many passages of each style, since cutting words is slow.
_COUNTED_PASSAGES = 5000
# bf16 kernels are built anew for each shape, so lengths are rounded up to a multiple of this.
_LENGTH_STEP = 8


class ObjectiveSettings(losses.LossSettings):
    classifier_width: Annotated[int, Field(gt=0, multiple_of=8)] = 32


class StoryTransSettings(MethodSettings):
    model: ModelSettings = ModelSettings()
    objectives: ObjectiveSettings = ObjectiveSettings()

    OBJECTIVES = "classifier", "reconstruct", "transfer", "fill"
    JUDGED = "classifier", "transfer"

    @model_validator(mode="after")
    def _trains_both_models(self) -> Self:
        if not self.training.uses("fill") or not any(map(self.training.uses, ("reconstruct", "transfer"))):
            raise ValueError("both models must be trained: give the objective fill, and transfer or reconstruct")
        return self


class StoryTransTrainee(MethodTrainee[StoryTransSettings, StoryTransEngine]):
    def begin(self, stage: Stage) -> None:
        objectives = stage.objectives.keys()
        self.classifier.requires_grad_("classifier" in objectives)
        self.network.restyler.requires_grad_(bool(objectives & {"reconstruct", "transfer"}))
        self.pointer.requires_grad_("transfer" in objectives)
        self.network.filler.requires_grad_("fill" in objectives)

    def _build(self) -> StoryTransEngine:
        model, styles = self.settings.model, len(self.corpora)
        if model.backbone:
            full, backbone, tokenizer = new_backbone(model.backbone, (), self.slot_kinds, model.unit, MARKS)
            model = model.model_copy(update={"backbone": full})
        else:
            characters = common_characters(self._passages(), model.characters)
            backbone, tokenizer = None, CharacterTokenizer(characters + MARKS, self.slot_kinds, model.unit)
        training = [corpus.training for corpus in self.corpora.values()]
        counted = [p for texts in training for p in random.Random(0).sample(texts, min(len(texts), _COUNTED_PASSAGES))]
        masking = Masking(tokenizer, Frequencies.of(counted), model.keyword_share)
        self.network = StoryTransModel(model, masking, styles, backbone)
        self.pointer = nn.Linear(self.network.restyler.shape.width, self.network.restyler.shape.width, bias=False)
        width = self.settings.objectives.classifier_width
        self.classifier = StyleClassifier(tokenizer.special.size, styles, Shape(width, 4, 2 * width), 1, True)
        return StoryTransEngine(self.network, tokenizer, self._described(StoryTransDescription, model))

    @cached_property
    def _identity(self) -> str:
        """In the form that stored checkpoints have."""
        digest = hashlib.sha256(
            self.settings.model_dump_json(include={"model", "objectives"}, exclude_none=True).encode()
        )
        training = [corpus.training for corpus in self.corpora.values()]
        digest.update(ascii((self.engine.name, self.slot_kinds, list(self.corpora), training)).encode())
        return digest.hexdigest()

    def _objectives(self) -> Sequence[Objective]:
        return self._classify, self._reconstruct, self._transfer, self._fill

    def _classify(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        """The classifier learns from masked texts, which are what it will judge."""
        texts, styles = self._masked(rng, count, held_out)
        loss = style(self.classifier(self._outlines([text.sentences for text in texts])), self._tensor(styles))
        return loss, {"style": loss}

    def _reconstruct(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        """Ours: the first term of `_transfer` alone, as a cheap stand-in for pretraining."""
        texts, styles = self._masked(rng, count, held_out)
        restyler, source = self.network.restyler, self._outlines([text.sentences for text in texts])
        loss = self._written(restyler.start(restyler.fuse(restyler.encode(source), self._tensor(styles))), source)
        return loss, {"self": loss}

    def _transfer(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._masked(rng, count, held_out)
        own, wanted = self._tensor(styles), self._tensor(self._others(rng, styles))
        restyler, source = self.network.restyler, self._outlines([text.sentences for text in texts])
        sentences = restyler.encode(source)
        scores = self._read(restyler.start(restyler.fuse(sentences, wanted)), source)
        terms = {
            "self": self._written(restyler.start(restyler.fuse(sentences, own)), source),
            "disentanglement": losses.disentanglement(sentences),
            "order": self._order(texts, own, rng),
            "style": style(self.classifier(source.sampled(scores.probabilities())), wanted),
        }
        return losses.overall(terms, self.settings.objectives), terms

    def _order(self, texts: Sequence[Masked], styles: Tensor, rng: random.Random) -> Tensor:
        restyler = self.network.restyler
        orders = [rng.sample(range(len(text.sentences)), len(text.sentences)) for text in texts]
        shuffled = [[text.sentences[index] for index in order] for text, order in zip(texts, orders, strict=True)]
        fused = restyler.fuse(restyler.encode(self._outlines(shuffled)), styles)
        logits = self.pointer(fused.vectors) @ fused.vectors.mT * restyler.shape.width**-0.5
        return losses.sentence_order(logits, fused.mask, orders)

    def _fill(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, _ = self._masked(rng, count, held_out)
        gapped = [self.network.masking.gapped(chain.from_iterable(text.sentences), text.keywords) for text in texts]
        loss = self._written(self.network.filler.start(self._batch(gapped)), self._batch([t.whole for t in texts]))
        return loss, {"text": loss}

    def _masked(self, rng: random.Random, count: int, held_out: bool) -> tuple[list[Masked], list[int]]:
        texts, styles = self._draw(rng, count, held_out)
        return [self.network.masking.masked(text) for text in texts], styles

    def _outlines(self, texts: Sequence[Sequence[Sequence[int]]]) -> Batch:
        return self._batch([self.network.masking.outline(sentences) for sentences in texts])

    def _batch(self, texts: Sequence[Encoded]) -> Batch:
        batch, filler, pad = self.engine.batch(texts), self.engine.tokenizer.special.pad, nn.functional.pad
        more = 0, -batch.ids.shape[1] % _LENGTH_STEP
        return Batch(pad(batch.ids, more, value=filler), pad(batch.mask, more), pad(batch.units, more))
