"""A linear classifier for corpora that do not fit in memory."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from charge_prediction.classifiers.config import read_config
from charge_prediction.classifiers.examples import batches
from charge_prediction.classifiers.scorer import Scorer, fitted, read_arrays, write_folder
from charge_prediction.classifiers.streaming.coefficients import fit_coefficients
from charge_prediction.classifiers.streaming.shuffled import Shuffled
from charge_prediction.classifiers.streaming.vocabulary import count_buckets, fit_tfidf
from charge_prediction.data.record import Record
from charge_prediction.data.scratch import open_scratch

_CARD = """# Streaming charge classifier

Predicts one of {charges} charges (see `config.json`) from a Chinese description of facts.

- Model: softmax regression, class centroids and description matching on {terms:,} hashed character 1-3-grams.
- Training data: {rows:,} distinct pairs of text and charge, supplied by whoever trained it. The folder holds no text.
- Use: `charge-prediction predict FOLDER --text TEXT`. Score it on your own texts with `charge-prediction evaluate`.
- Limits: it always names one of its charges, even where a text tells of no crime. Its probabilities rank the
  charges and are not calibrated. A prediction is no legal advice.
"""


class StreamingClassifier:
    """Its memory depends on the number of charges, not of records. A fact's charges share its weight equally."""

    def __init__(self) -> None:
        self._fitted: Scorer | None = None
        self._charges: list[str] = []
        self._rows = 0

    @property
    def charges(self) -> list[str]:
        fitted(self._fitted)
        return list(self._charges)

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self:
        """Reads `records` once, in any order. `unlabelled` texts only show which terms are common."""
        with open_scratch() as scratch:
            rows = Shuffled(scratch, records)
            tfidf = fit_tfidf(rows, (text if isinstance(text, str) else text.text for text in unlabelled))
            coefficients = fit_coefficients(rows, tfidf)
        self._fitted = Scorer.rounded(tfidf, coefficients, np.zeros(len(rows.charges), np.float32))
        self._charges, self._rows = rows.charges, rows.rows
        return self

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self._charges[best] for best in self.predict_proba(texts).argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        model = fitted(self._fitted)
        logits = [model.scores(model.tfidf.weigh(list(map(count_buckets, batch)))) for batch in batches(texts)]
        return softmax(np.concatenate([np.empty((0, len(self._charges))), *logits]), axis=1)

    def save(self, folder: str | Path) -> None:
        model = fitted(self._fitted)
        card = _CARD.format(charges=len(self._charges), terms=len(model.tfidf.terms), rows=self._rows)
        write_folder(folder, "streaming", self._charges, model.arrays(), {"rows": self._rows}, card)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config = read_config(Path(folder))
        classifier = cls()
        classifier._fitted = Scorer.of(read_arrays(folder), len(config.charges), folder)
        classifier._charges, classifier._rows = config.charges, config.settings.get("rows", 0)
        return classifier
