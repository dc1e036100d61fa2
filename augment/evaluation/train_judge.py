"""Trains the judge on real texts of the two styles, and scores it on their held-out tenth."""

import random
from collections.abc import Iterable, Iterator, Sequence

from augment.evaluation.judge import Judge, StyleCard
from augment.evaluation.style import document_accuracy, sentence_accuracy
from augment.evaluation.wording import sentences, without_boilerplate, wording
from augment.recipes.holdout import is_held_out
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from sc2_core.metrics.judge import StyleJudge
from sc2_core.metrics.language_model import LanguageModel
from sc2_core.text.sentences import split_sentences


def train_judge(plls: Iterable[Record], lay: Iterable[Record]) -> Judge:
    court, held_court = _wordings(plls, "plls")
    news, held_news = _wordings(lay, "lay")
    # News runs longer than court facts. Cut to their lengths, it cannot be told by its length.
    lengths = [len(text) for text in court]
    by_document = StyleJudge.fit(court, list(excerpts(news, lengths)))
    by_sentence = StyleJudge.fit(*([one for text in texts for one in sentences(text)] for texts in (court, news)))
    language_model = LanguageModel.fit(news)

    def card(trained: int, held: list[str], lay: bool) -> StyleCard:
        cuts = [list(excerpts([text], lengths, seed)) if lay else [text] for seed, text in enumerate(held)]
        owners = [index for index, pieces in enumerate(cuts) for _ in pieces]
        return StyleCard(
            training_texts=trained,
            documents_right=document_accuracy(by_document, [one for pieces in cuts for one in pieces], owners, lay),
            sentences_right=sentence_accuracy(by_sentence, held, range(len(held)), lay),
            perplexity=language_model.perplexity(held),
        )

    cards = card(len(court), held_court, lay=False), card(len(news), held_news, lay=True)
    return Judge(by_document, by_sentence, language_model, *cards)


def excerpts(texts: Iterable[str], lengths: Sequence[int], seed: int = 0) -> Iterator[str]:
    """Cuts each text into runs of whole sentences, each as long as a length drawn from `lengths`, or just over."""
    draw = random.Random(seed)
    for text in texts:
        excerpt, length = "", draw.choice(lengths)
        for sentence in split_sentences(text):
            excerpt += sentence
            if len(excerpt) >= length:
                yield excerpt
                excerpt, length = "", draw.choice(lengths)
        if excerpt:
            yield excerpt


def _wordings(records: Iterable[Record], style: str) -> tuple[list[str], list[str]]:
    """To train on, and held out."""
    texts: dict[str, None] = {}
    for record in records:
        if record.origin.kind != "original":
            raise InputError(f"a judge learns from real texts only, and {record.id!r} is a {record.origin.kind} record")
        texts[record.text] = None
    parts: tuple[list[str], list[str]] = [], []
    for text in texts:
        # Lay texts lose the court's formulas too, or a formula that news quotes would become a sign of lay style.
        parts[is_held_out(text)].append(wording(without_boilerplate(text)))
    if not any(map(sentences, parts[0])):
        raise InputError(f"the style {style!r} has no sentence outside the held-out tenth; give it more texts")
    return parts
