"""One training step of SC2: the model, the parts that only training needs, and the losses that tie them."""

import random
from typing import Annotated

from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sc2_core.backbones.base import Memory, Scores
from sc2_core.batch import Batch
from sc2_core.layers import Shape
from sc2_core.sc2 import losses
from sc2_core.sc2.classifier import StyleClassifier
from sc2_core.sc2.model import Sc2Model
from sc2_core.sc2.nar import NarDecoder, swapped_order
from sc2_core.training.trainee import Terms


class ObjectiveSettings(losses.LossSettings):
    nar_layers: PositiveInt = 6
    swap_probability: Annotated[float, Field(ge=0, le=1)] = 0.3
    swap_reach: PositiveInt = 2
    classifier_width: Annotated[int, Field(gt=0, multiple_of=8)] = 128
    classifier_layers: PositiveInt = 1


class Objectives(nn.Module):
    """Each objective gives its loss and, by name, the terms that it is made of."""

    def __init__(self, model: Sc2Model, settings: ObjectiveSettings) -> None:
        super().__init__()
        self.model, self.settings = model, settings
        self.nar = NarDecoder(model.backbone.shape, settings.nar_layers)
        shape = Shape(settings.classifier_width, 4, 2 * settings.classifier_width)
        self.document_classifier, self.sentence_classifier = (
            StyleClassifier(model.special.size, model.styles.num_embeddings, shape, settings.classifier_layers, whole)
            for whole in (True, False)
        )

    def unfreeze(self, classifiers: bool) -> None:
        """Lets either the two classifiers learn or everything else, never both."""
        self.requires_grad_(not classifiers)
        self.document_classifier.requires_grad_(classifiers)
        self.sentence_classifier.requires_grad_(classifiers)

    def classify(self, texts: Batch, style: Tensor) -> tuple[Tensor, Terms]:
        terms = {
            "document_classifier": losses.style(self.document_classifier(texts), style),
            "sentence_classifier": losses.style(self.sentence_classifier(texts), style),
        }
        return terms["document_classifier"] + terms["sentence_classifier"], terms

    def supervised(self, source: Batch, style: Tensor, target: Batch, target_style: Tensor) -> tuple[Tensor, Terms]:
        """Ours, for denoising and for pairs. Eq. 10 stays on, or the shares would saturate before SC2 begins."""
        content = self.model.content(source, style)
        written = losses.reconstruction(self.model.follow(self.model.fuse(content, target_style), target), target)
        penalty = losses.disentanglement(content.log_shares, source.mask, self.settings.entropy_threshold)
        return written + self.settings.disentanglement_weight * penalty, {"target": written, "disentanglement": penalty}

    def sc2(
        self, source: Batch, style: Tensor, examples: Batch, target_style: Tensor, rng: random.Random
    ) -> tuple[Tensor, Terms]:
        """Eq. 11. Each row of `examples` is one sentence in that row's target style."""
        model, settings = self.model, self.settings
        content = model.content(source, style)
        own, transferred = model.fuse(content, style), model.fuse(content, target_style)
        pseudo_target = source.sampled(self._parallel(transferred, rng).probabilities())
        written = model.follow(transferred, pseudo_target)
        generated = source.sampled(written.probabilities())
        returned = model.fuse(model.content(generated, target_style), style)
        terms = {
            "self": losses.reconstruction(model.follow(own, source), source),
            "cycle": losses.reconstruction(model.follow(returned, source), source),
            "document_style": losses.style(self.document_classifier(generated), target_style),
            "consistency": losses.consistency(
                self.sentence_classifier(generated),
                self.sentence_classifier(source),
                self.sentence_classifier(examples).vectors[:, 0],
                settings.temperature,
            ),
            "nar": losses.reconstruction(self._parallel(own, rng), source),
            "disentanglement": losses.disentanglement(content.log_shares, source.mask, settings.entropy_threshold),
        }
        if settings.ending_weight:
            terms["ending"] = losses.ending(written, source)
        return losses.overall(terms, settings), terms

    def _parallel(self, memory: Memory, rng: random.Random) -> Scores:
        order = swapped_order(memory.source.mask, self.settings.swap_probability, self.settings.swap_reach, rng)
        return Scores(self.model.backbone.project(self.nar(memory, order)))
