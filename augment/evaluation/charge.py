"""Whether a classifier trained on other court facts finds the charge in a rewrite as often as in its source."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

from augment.evaluation.pairs import Pair
from charge_prediction.classifiers.linear import LinearClassifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from charge_prediction.leakage import find_overlaps
from sc2_core.metrics.bootstrap import ratio

PER_CHARGE = 40


def measure_charge(pairs: Sequence[Pair], training: Iterable[Record]) -> dict[str, Any]:
    """A prediction is right if it is any of the source's charges. Sources without a charge are not counted."""
    labelled = [pair for pair in pairs if pair.source.charges]
    if not labelled:
        raise InputError("the sources have no charges, so a classifier cannot be scored on them")
    facts = training_facts(training, list({pair.group: pair.source for pair in pairs}.values()))
    if len({fact.charges[0] for fact in facts}) < 2:
        raise InputError("besides the sources, the training file needs single-charge facts of at least two charges")
    classifier = LinearClassifier().fit(facts)

    def found(texts: list[str]) -> list[bool]:
        distinct = list(dict.fromkeys(texts))
        predicted = dict(zip(distinct, classifier.predict(distinct), strict=True))
        return [predicted[text] in pair.source.charges for text, pair in zip(texts, labelled, strict=True)]

    hits = {
        "rewrites": found([pair.rewrite.text for pair in labelled]),
        "control": found([pair.control for pair in labelled]),
        "sources": found([pair.source.text for pair in labelled]),
    }
    groups = [pair.group for pair in labelled]
    return {name: ratio(right, [1] * len(right), groups) for name, right in hits.items()} | {
        "relative": ratio(hits["rewrites"], hits["sources"], groups),
        "training_facts": len(facts),
        "training_charges": len(classifier.charges),
    }


def training_facts(records: Iterable[Record], sources: Sequence[Record]) -> list[Record]:
    """A seeded draw of at most `PER_CHARGE` original, single-charge facts a charge, none close to a source."""
    texts = {source.text for source in sources}
    by_charge: dict[str, dict[str, None]] = {}
    for record in records:
        if record.origin.kind == "original" and len(record.charges) == 1 and record.text not in texts:
            by_charge.setdefault(record.charges[0], {})[record.text] = None
    draw = random.Random(0)
    drawn = [
        Record(id=f"{charge}-{number}", text=text, charges=[charge])
        for charge, own in sorted(by_charge.items())
        for number, text in enumerate(draw.sample(sorted(own), min(len(own), PER_CHARGE)))
    ]
    close = {overlap.test_id for overlap in find_overlaps(sources, drawn)}
    return [fact for fact in drawn if fact.id not in close]
