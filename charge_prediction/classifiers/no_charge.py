"""Tells a text that describes no crime from one that does."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack

from charge_prediction.classifiers.examples import Examples
from charge_prediction.classifiers.scorer import Scorer
from charge_prediction.classifiers.terms import Counted, count_grams
from charge_prediction.classifiers.tfidf import Tfidf, count_matrix, inverse_frequency

_COST = 10.0
_MAX_TERMS = 40_000
_MOST_GLOSSARY, _MOST_OTHERS = 2000, 300
# The weight of each source of crimes, against 1 for the bundled questions of none. Chosen by cross-validation on those.
_SHARES = {"bundled": 0.4, "glossary": 0.6, "names": 0.2, "others": 0.1}
_STRENGTH_SCALE = 0.3
# A report says much besides its crime, so the log-odds that "no charge" needs rise between these lengths. Set on the
# development news.
_LENGTHS, _ODDS_NEEDED = np.log([30, 150]), (0, 1.5)


@dataclass(frozen=True)
class Gate:
    """A logistic regression on a text's terms and on how strongly it speaks for some charge."""

    scorer: Scorer
    slopes: NDArray[np.float64]  # [2]: the coefficients of the `strengths`

    @classmethod
    def fit(cls, examples: Examples, charges: Scorer) -> Self:
        """The bundled questions give both answers; the corpus gives more texts of crimes."""
        from sklearn.linear_model import LogisticRegression  # slow to import

        none = _bundled("none")
        crimes = {
            "bundled": _bundled("crime"),
            "glossary": _sample(set(compress(examples.texts, examples.glossary)), _MOST_GLOSSARY),
            "names": examples.charges,
            "others": _sample(set(compress(examples.texts, ~examples.glossary)), _MOST_OTHERS),
        }
        shares = [_SHARES[source] * len(none) / len(group) for source, group in crimes.items() for _ in group]
        weights = np.concatenate([np.ones(len(none)), shares])
        texts = [count_grams(text) for group in (none, *crimes.values()) for text in group]

        terms, counts = count_matrix(texts)
        tfidf, vectors = Tfidf.largest(terms, inverse_frequency(counts, weights), counts, weights, _MAX_TERMS)
        weighed = charges.tfidf.weigh(texts)
        features = hstack([vectors, strengths(charges, weighed, charges.scores(weighed))], format="csr")
        # The intercept is hardly penalised, so that it can centre the strengths.
        model = LogisticRegression(C=_COST, solver="liblinear", intercept_scaling=10, random_state=0)
        model.fit(features, np.arange(len(weights)) < len(none), sample_weight=weights)
        coefficients, intercepts = model.coef_.T[:-2].astype(np.float32), model.intercept_.astype(np.float32)
        return cls(Scorer.rounded(tfidf, coefficients, intercepts), model.coef_[0, -2:].astype(np.float64))

    def tells_of_no_crime(
        self, texts: Sequence[str], grams: Sequence[Counted], strength: NDArray[np.float32]
    ) -> NDArray[np.bool_]:
        odds = self.scorer.scores(self.scorer.tfidf.weigh(grams))[:, 0] + strength @ self.slopes
        needed = np.interp(np.log1p([len(text) for text in texts]), _LENGTHS, _ODDS_NEEDED)
        return (odds > needed) | (strength[:, 0] == 0)


def strengths(charges: Scorer, vectors: csr_matrix, scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """[texts, 2]: the best charge's score, and the same without the division by the text's length.

    The second keeps a few words of a crime from drowning in a question about bail. Both are zero where no term
    speaks for any charge.
    """
    best = scores.max(axis=1).clip(min=0)
    unscaled = csr_matrix((charges.tfidf.idf[vectors.indices], vectors.indices, vectors.indptr), vectors.shape)
    lengths = np.sqrt(np.asarray(unscaled.power(2).sum(axis=1)))[:, 0]
    return _STRENGTH_SCALE * np.log1p(np.column_stack([best, best * lengths]))


def _bundled(answer: str) -> list[str]:
    lines = files(__package__).joinpath("no_charge.tsv").read_text(encoding="utf-8").splitlines()
    return [text for line in lines if line.startswith(answer + "\t") for text in line.split("\t")[1].split("|")]


def _sample(texts: set[str], size: int) -> list[str]:
    return sorted(texts, key=lambda text: (zlib.crc32(text.encode(errors="surrogatepass")), text))[:size]
