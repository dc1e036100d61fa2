"""Train a classifier on each of several corpora, and compare them on one test set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from charge_prediction.classifiers import DEFAULT_CLASSIFIER, new_classifier
from charge_prediction.classifiers.protocol import Classifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from charge_prediction.leakage import find_overlaps
from charge_prediction.scoring import calibration_error, compare


@dataclass(frozen=True)
class Guesses:
    """The likeliest charge of each test text, and its probability."""

    charges: list[str]
    confidences: list[float]


def benchmark(
    corpora: Mapping[str, Sequence[Record]],
    test: Sequence[Record],
    unlabelled: Iterable[str | Record] = (),
    *,
    classifier: str = DEFAULT_CLASSIFIER,
    on_condition: Callable[[str], None] | None = None,
) -> dict[str, Any]:
    """What `score_guesses` gives, and what `audit` gives. `on_condition` hears each name before its training."""
    new_classifier(classifier)
    unlabelled = list(unlabelled)
    guesses = {}
    for name, corpus in corpora.items():
        if on_condition:
            on_condition(name)
        try:
            guesses[name] = guess(new_classifier(classifier).fit(corpus, unlabelled), test)
        except InputError as error:
            raise InputError(f"corpus {name!r}: {error}") from None
    return score_guesses(test, guesses) | audit(corpora, test, unlabelled)


def guess(classifier: Classifier, test: Iterable[Record]) -> Guesses:
    charges, probabilities = classifier.charges, classifier.predict_proba(record.text for record in test)
    return Guesses([charges[best] for best in probabilities.argmax(axis=1)], probabilities.max(axis=1).tolist())


def score_guesses(test: Sequence[Record], guesses: Mapping[str, Guesses]) -> dict[str, Any]:
    """What `scoring.compare` gives, with each condition's `calibration_error`."""
    gold = [record.charges for record in test]
    results = compare(gold, {name: [each.charges] for name, each in guesses.items()})
    for name, each in guesses.items():
        results["conditions"][name]["calibration_error"] = calibration_error(gold, each.charges, each.confidences)
    return results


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
