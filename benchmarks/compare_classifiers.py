"""Compares candidates for the default classifier on the development news.

python benchmarks/compare_classifiers.py --data ../shared/data --cache runs/development
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from development import folds, hybrid, news
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags, hstack
from sentence_embeddings import ENCODER, description_cosines

from charge_prediction.classifiers import new_classifier
from charge_prediction.classifiers.examples import Examples
from charge_prediction.classifiers.ridge import centroids, concentration, ridge
from charge_prediction.classifiers.terms import count_grams
from charge_prediction.classifiers.tfidf import count_matrix, inverse_frequency
from charge_prediction.classifiers.views import thinned_vectors
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import write_records
from charge_prediction.scoring import calibration_error, compare

Scores = NDArray[np.floating]

# The second member's weight, after each member's scores are scaled to unit spread. Not tuned.
_ENSEMBLES = {"linear": 0.5, "sentence embeddings": 0.25}


@dataclass
class Fold:
    """Each candidate gives scores [texts, charges]."""

    corpus: list[Record]
    texts: list[str]

    def product(self, name: str) -> Scores:
        return np.log(new_classifier(name).fit(self.corpus).predict_proba(self.texts))

    def ridge(self, *, class_aware: bool) -> Scores:
        known, tested = self._weighted if class_aware else self._vectors(1)
        return tested @ ridge(known, self._examples.labels, self._examples.weights)

    def nb_weights(self) -> Scores:
        """NB-SVM's log-count ratio (Wang and Manning 2012). We take each term's largest, for one fit of all charges."""
        examples, (_, counts) = self._examples, self._counts
        by_charge = csr_matrix((examples.weights, (examples.labels, np.arange(len(examples.labels))))) @ counts
        cells, terms = by_charge.tocoo(), counts.shape[1]
        of_term, of_charge = np.bincount(cells.col, cells.data), np.bincount(cells.row, cells.data)
        inside = (1 + cells.data) / (terms + of_charge[cells.row])
        outside = (1 + of_term[cells.col] - cells.data) / (terms + of_charge.sum() - of_charge[cells.row])
        ratios = np.full(terms, 1e-3, np.float32)
        np.maximum.at(ratios, cells.col, np.log(inside / outside).astype(np.float32))
        known, tested = self._vectors(ratios)
        return tested @ ridge(known, examples.labels, examples.weights)

    def style_copies(self) -> Scores:
        """Shared features, and a copy for each style (Daumé 2007)."""
        examples, (known, tested) = self._examples, self._weighted
        lay_texts = {record.text for record in self.corpus if record.style == "lay"}
        lay = np.array([text in lay_texts for text in examples.texts], np.float32)
        copied = hstack([known, diags(lay) @ known, diags(1 - lay) @ known], format="csr") * np.float32(0.5**0.5)
        shared, of_lay, _ = np.split(ridge(copied, examples.labels, examples.weights), 3)
        return tested @ (shared + of_lay)

    def matching(self, *, glossary_only: bool) -> Scores:
        examples, (known, tested) = self._examples, self._weighted
        weights = examples.weights * (examples.glossary if glossary_only else 1)
        return (tested @ centroids(known, examples.labels, weights).T).toarray()

    @cached_property
    def _examples(self) -> Examples:
        return Examples.of(self.corpus)

    @cached_property
    def _counts(self) -> tuple[NDArray[np.uint32], csr_matrix]:
        return count_matrix(map(count_grams, self._examples.texts))

    @cached_property
    def _weighted(self) -> tuple[csr_matrix, csr_matrix]:
        return self._vectors(concentration(self._counts[1], self._examples.labels, self._examples.weights) ** 0.4)

    def _vectors(self, factor: NDArray[np.float32] | float) -> tuple[csr_matrix, csr_matrix]:
        (terms, counts), weights = self._counts, self._examples.weights
        tfidf, known = thinned_vectors(terms, inverse_frequency(counts, weights) * factor, counts, weights)
        return known, tfidf.weigh([count_grams(text) for text in self.texts])


_CANDIDATES: dict[str, Callable[[Fold], Scores]] = {
    "linear": partial(Fold.product, name="linear"),
    "ridge": partial(Fold.ridge, class_aware=False),
    "ridge, NB weights": Fold.nb_weights,
    "ridge, entropy weights": partial(Fold.ridge, class_aware=True),
    "ridge, entropy weights, style copies": Fold.style_copies,
    "centroids": partial(Fold.matching, glossary_only=False),
    "description matching": partial(Fold.matching, glossary_only=True),
    "blend": partial(Fold.product, name="blend"),
}


def candidates(corpus: list[Record], reports: list[Record], charges: list[str], cache: Path) -> dict[str, Scores]:
    """Each report is scored in the fold that did not train on it."""
    splits = [(Fold(corpus + lay, [reports[row].text for row in rows]), rows) for lay, rows in folds(reports)]
    order = np.argsort([row for _, rows in splits for row in rows])

    def pooled(candidate: Callable[[Fold], Scores]) -> Scores:
        return np.concatenate([candidate(fold) for fold, _ in splits])[order]

    jobs: dict[str, Callable[[], Scores]] = {name: partial(pooled, each) for name, each in _CANDIDATES.items()}
    jobs["sentence embeddings"] = partial(description_cosines, corpus, [report.text for report in reports], charges)
    scores = {}
    for name, job in jobs.items():
        path, start = cache / f"{name}.npy", time.process_time()
        if not path.exists():
            np.save(path, job())
            print(f"{name}: {time.process_time() - start:.0f} s of CPU", flush=True)
        scores[name] = np.load(path)
    for name, weight in _ENSEMBLES.items():
        scores[f"blend + {name}"] = _standard(scores["blend"]) + weight * _standard(scores[name])
    return scores


def _standard(scores: Scores) -> Scores:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return centred / centred.std()


def print_table(scores: dict[str, Scores], reports: list[Record], charges: list[str]) -> None:
    gold = [report.charges for report in reports]
    predicted = {name: [charges[best] for best in each.argmax(axis=1)] for name, each in scores.items()}
    print("| Candidate | Accuracy | Macro F1 | F1 against `linear` | F1 against `blend` |\n|---|---|---|---|---|")
    for name in scores:
        cells = []
        for control in "linear", "blend":
            results = compare(gold, {"control": [predicted[control]], "candidate": [predicted[name]]})
            (gain,) = results["differences"]
            low, high = gain["intervals"]["macro_f1"]
            cells.append("" if name == control else f"{gain['macro_f1']:+.3f} ({low:+.3f}..{high:+.3f})")
        own = results["conditions"]["candidate"]
        print(f"| {name} | {own['accuracy']:.3f} | {own['macro_f1']:.3f} | {' | '.join(cells)} |")
    for name in "linear", "blend":
        error = calibration_error(gold, predicted[name], np.exp(scores[name].max(axis=1)).tolist())
        print(f"Calibration error of {name}: {error:.3f}")
    print(f"{len(reports)} reports; {len(charges)} charges trained. The encoder is {ENCODER}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument(
        "--cache", type=Path, required=True, help="keeps finished steps; empty it when the code changes"
    )
    arguments = parser.parse_args()
    path = arguments.cache / "hybrid.jsonl"
    if not path.exists():
        write_records(path, hybrid(arguments.data))
    corpus, reports = list(read_records(path, labelled=True)), news(arguments.data)
    charges = Examples.of(corpus).charges
    print_table(candidates(corpus, reports, charges, arguments.cache), reports, charges)


if __name__ == "__main__":
    main()
