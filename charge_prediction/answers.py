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
    explaining = classifier if isinstance(classifier, Explaining) else None
    probabilities, no_charge = explaining.assess(texts) if explaining else (classifier.predict_proba(texts), [])
    told: list[dict[str, Any]] = []
    for number, (text, row) in enumerate(zip(texts, probabilities, strict=True)):
        best, *others = (-row).argsort(kind="stable")[:top]
        chosen = [best, *(column for column in others if row[column] >= threshold)]
        predictions = [{"charge": charges[column], "probability": float(row[column])} for column in chosen]
        if words and explaining:
            found = explaining.words_for(text, [charges[column] for column in chosen])
            predictions = [each | {"words": own[:words]} for each, own in zip(predictions, found, strict=True)]
        told.append({"predictions": predictions} | ({"no_charge": no_charge[number]} if explaining else {}))
    return told
