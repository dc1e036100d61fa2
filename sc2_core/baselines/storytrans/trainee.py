"""StoryTrans with its training data, and the parts that only training needs."""

import hashlib
import random
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from sc2_core.backbones.base import Decoding
from sc2_core.baselines.storytrans import losses
from sc2_core.baselines.storytrans.engine import Description, StoryTransEngine
from sc2_core.baselines.storytrans.masking import Frequencies, Masked, MaskingTokenizer
from sc2_core.baselines.storytrans.model import ModelSettings, StoryTransModel
from sc2_core.batch import Batch
from sc2_core.errors import StyleTransferError
from sc2_core.layers import Shape
from sc2_core.sc2.classifier import StyleClassifier
from sc2_core.sc2.engine import SamplingSettings
from sc2_core.sc2.folder import save_engine
from sc2_core.sc2.losses import reconstruction, style
from sc2_core.sc2.objectives import Terms
from sc2_core.sc2.trainee import Corpus, sample_rewrites
from sc2_core.settings import Settings
from sc2_core.text.characters import common_characters
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.loop import Trainee, TrainingSettings
from sc2_core.training.sampling import ByLength
from sc2_core.training.stage import Stage

OBJECTIVES = ("classifier", "reconstruct", "transfer", "fill")
# Word counts come from this many passages of each style, since cutting words is slow.
_COUNTED_PASSAGES = 5000
# bf16 kernels are built anew for each shape, so lengths are rounded up to a multiple of this.
_LENGTH_STEP = 8


class ObjectiveSettings(losses.LossSettings):
    classifier_width: Annotated[int, Field(gt=0, multiple_of=8)] = 32


class StoryTransSettings(Settings):
    model: ModelSettings = ModelSettings()
    objectives: ObjectiveSettings = ObjectiveSettings()
    sampling: SamplingSettings = SamplingSettings()
    training: TrainingSettings
    stored_as: Literal["float32", "bfloat16"] = "float32"

    @model_validator(mode="after")
    def _stages_make_sense(self) -> "StoryTransSettings":
        trained: set[str] = set()
        for stage in self.training.stages:
            if unknown := set(stage.objectives) - set(OBJECTIVES):
                raise ValueError(f"unknown objective {min(unknown)!r}: choose from {', '.join(OBJECTIVES)}")
            if "classifier" in stage.objectives and len(stage.objectives) > 1:
                raise ValueError("the classifier needs a stage of its own")
            if "transfer" in stage.objectives and "classifier" not in trained:
                raise ValueError("a stage that trains the classifier must come before the objective transfer")
            trained |= set(stage.objectives)
        if "fill" not in trained or not trained & {"reconstruct", "transfer"}:
            raise ValueError("both models must be trained: give the objective fill, and transfer or reconstruct")
        return self


class StoryTransTrainee(Trainee):
    def __init__(
        self, settings: StoryTransSettings, corpora: Mapping[str, Corpus], slot_kinds: Sequence[str] = ()
    ) -> None:
        super().__init__()
        if len(corpora) < 2:
            raise StyleTransferError("training needs corpora of at least two styles")
        for name, corpus in corpora.items():
            if not corpus.training or not corpus.validation:
                raise StyleTransferError(f"the style {name!r} needs passages both to train and to validate on")
        self.settings, self.corpora = settings, corpora
        model, training = settings.model, [corpus.training for corpus in corpora.values()]
        counted = [p for texts in training for p in random.Random(0).sample(texts, min(len(texts), _COUNTED_PASSAGES))]
        vocabulary = common_characters(chain.from_iterable(training), model.characters)
        tokenizer = MaskingTokenizer(vocabulary, Frequencies.of(counted), model.keyword_share, slot_kinds, model.unit)
        torch.manual_seed(settings.training.seed)
        self.network = StoryTransModel(model, tokenizer, len(corpora))
        self.pointer = nn.Linear(model.width, model.width, bias=False)
        width = settings.objectives.classifier_width
        self.classifier = StyleClassifier(tokenizer.special.size, len(corpora), Shape(width, 4, 2 * width), 1, True)
        description = Description(
            styles=tuple(corpora), slot_kinds=tuple(slot_kinds), model=model, sampling=settings.sampling
        )
        self.engine = StoryTransEngine(self.network, tokenizer, description)
        self._pools = {
            held_out: [
                ByLength(corpus.validation if held_out else corpus.training, lambda passage: len(passage.text))
                for corpus in corpora.values()
            ]
            for held_out in (False, True)
        }
        digest = hashlib.sha256(settings.model_dump_json(include={"model", "objectives"}).encode())
        digest.update(ascii((self.engine.name, tuple(slot_kinds), list(corpora), training)).encode())
        self._identity = digest.hexdigest()

    def identify(self, stage: Stage) -> str:
        return self._identity

    def begin(self, stage: Stage) -> None:
        objectives = stage.objectives.keys()
        self.classifier.requires_grad_("classifier" in objectives)
        self.network.restyler.requires_grad_(bool(objectives & {"reconstruct", "transfer"}))
        self.pointer.requires_grad_("transfer" in objectives)
        self.network.filler.requires_grad_("fill" in objectives)

    def forward(self, stage: Stage, rng: random.Random, held_out: bool = False) -> tuple[Tensor, Terms]:
        steps = dict(zip(OBJECTIVES, (self._classify, self._reconstruct, self._transfer, self._fill), strict=True))
        weighed = []
        logged: Terms = {}
        for name, weight in stage.objectives.items():
            texts, styles = self._draw(rng, stage.batch_size, held_out)
            loss, terms = steps[name](texts, styles, rng)
            weighed.append(weight * loss)
            logged |= {f"{name}/{term}": value for term, value in terms.items()}
        total = torch.stack(weighed).sum()
        return total, {"total": total, **logged}

    def samples(self, stage: Stage) -> list[tuple[str, str]]:
        if "classifier" in stage.objectives:
            return []
        return sample_rewrites(self.engine, self.corpora)

    def export(self, folder: Path) -> None:
        save_engine(self.engine, folder, getattr(torch, self.settings.stored_as))

    def _classify(self, texts: Sequence[Masked], styles: Tensor, rng: random.Random) -> tuple[Tensor, Terms]:
        """The classifier learns from masked texts, which are what it will judge."""
        loss = style(self.classifier(self._outlines([text.sentences for text in texts])), styles)
        return loss, {"style": loss}

    def _reconstruct(self, texts: Sequence[Masked], styles: Tensor, rng: random.Random) -> tuple[Tensor, Terms]:
        """Ours: the first term of `_transfer` alone, as a cheap stand-in for pretraining."""
        restyler, source = self.network.restyler, self._outlines([text.sentences for text in texts])
        loss = self._written(restyler.start(restyler.fuse(restyler.encode(source), styles)), source)
        return loss, {"self": loss}

    def _transfer(self, texts: Sequence[Masked], styles: Tensor, rng: random.Random) -> tuple[Tensor, Terms]:
        restyler, source = self.network.restyler, self._outlines([text.sentences for text in texts])
        sentences = restyler.encode(source)
        offsets = styles.new_tensor([rng.randrange(1, len(self.corpora)) for _ in texts])
        wanted = (styles + offsets) % len(self.corpora)
        scores = restyler.start(restyler.fuse(sentences, wanted)).read(self._shifted(source))
        terms = {
            "self": self._written(restyler.start(restyler.fuse(sentences, styles)), source),
            "disentanglement": losses.disentanglement(sentences),
            "order": self._order(texts, styles, rng),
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

    def _fill(self, texts: Sequence[Masked], styles: Tensor, rng: random.Random) -> tuple[Tensor, Terms]:
        gapped = [self.engine.tokenizer.gapped(chain.from_iterable(text.sentences), text.keywords) for text in texts]
        decoding = self.network.filler.start(self._batch(gapped))
        loss = self._written(decoding, self._batch([text.whole for text in texts]))
        return loss, {"text": loss}

    def _written(self, decoding: Decoding, target: Batch) -> Tensor:
        return reconstruction(decoding.read(self._shifted(target)), target)

    def _shifted(self, target: Batch) -> Batch:
        return target.shifted(self.engine.tokenizer.special.start)

    def _draw(self, rng: random.Random, count: int, held_out: bool) -> tuple[list[Masked], Tensor]:
        """Texts of similar length, from each style in turn."""
        pools = self._pools[held_out]
        first = rng.randrange(len(pools))
        length = len(rng.choice(pools[first].items).text)
        styles = [(first + offset) % len(pools) for offset in range(count)]
        texts = [self.engine.tokenizer.masked(pools[index].near(rng, length, 1)[0]) for index in styles]
        return texts, torch.tensor(styles, device=self.engine.device)

    def _outlines(self, texts: Sequence[Sequence[Sequence[int]]]) -> Batch:
        return self._batch([self.engine.tokenizer.outline(sentences) for sentences in texts])

    def _batch(self, texts: Sequence[Encoded]) -> Batch:
        filler = self.engine.tokenizer.special.pad
        batch, pad = Batch.of(texts, filler, self.engine.device), nn.functional.pad
        more = 0, -batch.ids.shape[1] % _LENGTH_STEP
        return Batch(pad(batch.ids, more, value=filler), pad(batch.mask, more), pad(batch.units, more))
