"""Train a classifier on each of several corpora, and compare them on one test set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from charge_prediction.classifiers import new_classifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from charge_prediction.leakage import find_overlaps
from charge_prediction.scoring import compare


def benchmark(
    corpora: Mapping[str, Sequence[Record]],
    test: Sequence[Record],
    unlabelled: Iterable[str | Record] = (),
    *,
    classifier: str = "linear",
    on_condition: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """What `scoring.compare` gives, and what `audit` gives. `on_condition` hears each name before its training."""
    new_classifier(classifier)
    unlabelled = list(unlabelled)
    predictions = {}
    for name, corpus in corpora.items():
        if on_condition:
            on_condition(name)
        try:
            predictions[name] = [fit_and_predict(corpus, test, unlabelled, classifier=classifier)]
        except InputError as error:
            raise InputError(f"corpus {name!r}: {error}") from None
    return compare([record.charges for record in test], predictions) | audit(corpora, test, unlabelled)


def fit_and_predict(
    corpus: Iterable[Record],
    test: Iterable[Record],
    unlabelled: Iterable[str | Record] = (),
    *,
    classifier: str = "linear",
) -> list[str]:
    """One condition: the charge predicted for each test record."""
    return new_classifier(classifier).fit(corpus, unlabelled).predict(record.text for record in test)


def audit(
    corpora: Mapping[str, Sequence[Record]], test: Sequence[Record], unlabelled: Iterable[str | Record] = ()
) -> dict[str, Any]:
    """What would make scores mislead: test texts that training has seen, and test charges that it has not."""
    tested = {charge for record in test for charge in record.charges}
    others = (
        Record(id=f"unlabelled-{number}", text=text) if isinstance(text, str) else text
        for number, text in enumerate(unlabelled, 1)
    )
    return {
        "overlaps": {name: list(map(asdict, find_overlaps(corpus, test))) for name, corpus in corpora.items()},
        "unlabelled_overlaps": list(map(asdict, find_overlaps(others, test))),
        "untrained_charges": {
            name: sorted(tested - {charge for record in corpus if record.weight for charge in record.charges})
            for name, corpus in corpora.items()
        },
    }
