"""What a person is told of a text: its likeliest charges, the words behind each, or that it tells of no crime."""

from collections.abc import Sequence
from typing import Any

from charge_prediction.classifiers.protocol import Classifier, Explaining


def answers(
    classifier: Classifier, texts: Sequence[str], *, top: int | None = 3, threshold: float = 0, words: int = 0
) -> list[dict[str, Any]]:
    """The best charge, and up to `top` in all whose probability reaches `threshold`.

    `no_charge`, and `words` if asked for, are there only where the classifier offers them.
    """
    charges = classifier.charges
    told: list[dict[str, Any]] = []
    for text, row in zip(texts, classifier.predict_proba(texts), strict=True):
        best, *others = (-row).argsort(kind="stable")[:top]
        chosen = [best, *(column for column in others if row[column] >= threshold)]
        predictions = [{"charge": charges[column], "probability": float(row[column])} for column in chosen]
        if words and isinstance(classifier, Explaining):
            found = classifier.words_for(text, [charges[column] for column in chosen])
            predictions = [each | {"words": own[:words]} for each, own in zip(predictions, found, strict=True)]
        told.append({"predictions": predictions})
    if isinstance(classifier, Explaining):
        return [answer | {"no_charge": none} for answer, none in zip(told, classifier.no_charge(texts), strict=True)]
    return told
