"""The default classifier: five linear views of a text, weighted and calibrated on the corpus's own lay texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from charge_prediction.classifiers.calibration import calibrated, fit_calibration, fit_mix, folds
from charge_prediction.classifiers.config import read_config
from charge_prediction.classifiers.evidence import telling_words
from charge_prediction.classifiers.examples import Examples, batches
from charge_prediction.classifiers.no_charge import Gate, strengths
from charge_prediction.classifiers.scorer import Scorer, checked, fitted, read_arrays, write_folder
from charge_prediction.classifiers.terms import count_grams
from charge_prediction.classifiers.tfidf import count_matrix, frequency_in
from charge_prediction.classifiers.views import USUAL_MIX, Views
from charge_prediction.data.record import Record

_CARD = """# Blend charge classifier

Predicts one of {charges} charges (see `config.json`) from a Chinese description of facts.

- Model: ridge regression, class centroids and description matching on {terms:,} hashed character 1-3-grams.
- Training data: {texts:,} distinct texts, supplied by whoever trained it. The folder holds none of them.
- Probabilities: calibrated on {held_out:,} lay texts of the corpus, held out in turn. With few or none, they rest on
  a default. They assume that the text tells of one of these charges.
- Use: `charge-prediction predict FOLDER --text TEXT`. Score it on your own texts with `charge-prediction evaluate`.
- Limits: the answer "no charge" is learnt from short, model-written questions. A prediction is no legal advice.
"""


@dataclass(frozen=True)
class _Model:
    charges: list[str]
    scorer: Scorer
    calibration: NDArray[np.float64]
    gate: Gate
    settings: dict[str, Any]


class BlendClassifier:
    """Weights and facts of several charges count as in `LinearClassifier`."""

    def __init__(self) -> None:
        self._model: _Model | None = None

    @property
    def charges(self) -> list[str]:
        return list(fitted(self._model).charges)

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self:
        """Records of the style `lay` also calibrate it. `unlabelled` texts only show which terms are common."""
        examples = Examples.of(records)
        terms, counts = count_matrix(map(count_grams, examples.texts))
        others = frequency_in(terms, (count_grams(t if isinstance(t, str) else t.text) for t in unlabelled))

        fold_of = folds(examples)
        held_out, fold_of_held = examples.only(fold_of >= 0), fold_of[fold_of >= 0]
        scores = np.zeros((len(held_out.texts), len(examples.charges), len(USUAL_MIX)), np.float32)
        for fold in np.unique(fold_of_held):
            kept, left = fold_of != fold, fold_of_held == fold
            scores[left] = Views.fit(examples.only(kept), terms, counts[kept], others).scores(held_out.only(left).texts)
        # Glossary sentences would flatter the view that is made of their fellows.
        lay = held_out.only(held_out.lay)
        mix = fit_mix(scores[held_out.lay], lay.labels, lay.texts)
        calibration = fit_calibration(scores @ mix, held_out.labels, held_out.texts)

        views = Views.fit(examples, terms, counts, others)
        coefficients = np.tensordot(mix.astype(np.float32), views.coefficients, 1)
        scorer = Scorer.rounded(views.tfidf, coefficients, np.zeros(len(examples.charges), np.float32))
        settings = {
            "texts": len(set(examples.texts)),
            "held_out": len(held_out.texts),
            "mix": dict(zip(USUAL_MIX, mix.round(2).tolist(), strict=True)),
        }
        self._model = _Model(examples.charges, scorer, calibration, Gate.fit(examples, scorer), settings)
        return self

    def predict(self, texts: Iterable[str]) -> list[str]:
        charges = self.charges
        return [charges[best] for best in self.predict_proba(texts).argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        return self.assess(texts)[0]

    def assess(self, texts: Iterable[str]) -> tuple[NDArray[np.float64], list[bool]]:
        model = fitted(self._model)
        parts = [np.empty((0, len(model.charges)))]
        no_charge: list[bool] = []
        for batch in batches(texts):
            grams = [count_grams(text) for text in batch]
            vectors = model.scorer.tfidf.weigh(grams)
            scores = model.scorer.scores(vectors)
            parts.append(calibrated(scores, batch, model.calibration))
            no_charge += model.gate.tells_of_no_crime(batch, grams, strengths(model.scorer, vectors, scores)).tolist()
        return np.concatenate(parts), no_charge

    def words_for(self, text: str, charges: Sequence[str]) -> list[list[str]]:
        model = fitted(self._model)
        return telling_words(model.scorer, text, [model.charges.index(charge) for charge in charges])

    def save(self, folder: str | Path) -> None:
        model = fitted(self._model)
        arrays = model.scorer.arrays() | model.gate.scorer.arrays("no_charge.")
        arrays |= {"sharpness": model.calibration[:2], "levelling": model.calibration[2:]}
        arrays |= {"no_charge.slope": model.gate.slopes[:1], "no_charge.total_slope": model.gate.slopes[1:]}
        counts = {name: model.settings.get(name, 0) for name in ("texts", "held_out")}
        card = _CARD.format(charges=len(model.charges), terms=len(model.scorer.tfidf.terms), **counts)
        write_folder(folder, "blend", model.charges, arrays, model.settings, card)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config, arrays = read_config(Path(folder)), read_arrays(folder)
        scorer = Scorer.of(arrays, len(config.charges), folder)
        # A folder without these two was saved before they existed; zeros give its answers unchanged.
        arrays = {"levelling": np.zeros(1), "no_charge.total_slope": np.zeros(1)} | arrays
        slopes = np.concatenate(
            [checked(arrays, f"no_charge.{name}", (1,), folder) for name in ("slope", "total_slope")]
        )
        gate = Gate(Scorer.of(arrays, 1, folder, "no_charge."), slopes)
        calibration = np.append(checked(arrays, "sharpness", (2,), folder), checked(arrays, "levelling", (1,), folder))
        classifier = cls()
        classifier._model = _Model(config.charges, scorer, calibration, gate, config.settings)
        return classifier
