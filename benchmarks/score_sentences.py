"""Scores Yelp or poetry rewrites by StyIns's measures, into results/TASK.json.

python benchmarks/score_sentences.py yelp runs/corpora copy=copy styins=runs/styins-yelp
python benchmarks/score_sentences.py yelp runs/corpora published=TO_POSITIVE.txt,TO_NEGATIVE.txt

A system is a model's folder, `copy`, `reference`, or a file of outputs for each direction, one on a line.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from nltk.tokenize import NLTKWordTokenizer
from run_figures import Figures, budget, curve, outputs_of, store, texts_of
from sacrebleu.metrics import BLEU
from safetensors import safe_open
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from style_corpora import lines_of, rows_of
from transformers import AutoTokenizer

from sc2_core.metrics.geometric import gm
from sc2_core.metrics.language_model import LanguageModel

_CURVE_SENTENCES, _DRAWS = 250, 500


def english_words(text: str) -> list[str]:
    return NLTKWordTokenizer().tokenize(text.lower())


class Task(NamedTuple):
    styles: tuple[str, str]
    words: Callable[[str], list[str]]
    embeddings: str
    # The paper scores poetry only from the first style to the second.
    directions: int


TASKS = {
    "yelp": Task(("negative", "positive"), english_words, "google-bert/bert-base-uncased", 2),
    "poetry": Task(("vernacular", "classical"), list, "google-bert/bert-base-chinese", 1),
}


class Measures:
    """Each argument of a method has a list of texts for each direction, in the order of the source styles."""

    def __init__(self, task: Task, corpora: Path) -> None:
        self._task, self._codes = task, {"": " "}
        # The training files are already cut into words, or need no cutting.
        cut = list if task.words is list else str.split
        training = [[cut(row["text"]) for row in rows_of(corpora / f"{style}.train.jsonl")] for style in task.styles]
        grams = TfidfVectorizer(tokenizer=list, preprocessor=list, token_pattern=None, ngram_range=(1, 2), min_df=2)
        self._judge = make_pipeline(grams, LinearSVC(C=0.5, class_weight="balanced", random_state=0))
        self._judge.fit([*training[0], *training[1]], [0] * len(training[0]) + [1] * len(training[1]))
        self._models = [LanguageModel.fit(list(map(self._coded, texts)), (1,) * 5) for texts in training]
        self._tokenizer = AutoTokenizer.from_pretrained(task.embeddings)
        with safe_open(hf_hub_download(task.embeddings, "model.safetensors"), "np") as weights:
            self._embeddings = weights.get_tensor("bert.embeddings.word_embeddings.weight")

    def score(self, outputs: Sequence[Sequence[str]], sources: Sequence[Sequence[str]]) -> Figures:
        """What needs no reference."""
        words = [list(map(self._task.words, texts)) for texts in outputs]
        right = np.concatenate([(self._judge.predict(w) == 1 - n) & list(map(bool, w)) for n, w in enumerate(words)])
        chances = [self._models[1 - n].probabilities(list(map(self._coded, w))) for n, w in enumerate(words)]
        pairs = list(zip(_joined(outputs), _joined(sources), strict=True))
        return {
            "accuracy": round(100 * float(right.mean()), 1),
            "accuracy_interval": _interval(lambda rows: 100 * right[rows].mean(), len(right)),
            "cosine": round(100 * float(np.mean([self._vector(a) @ self._vector(b) for a, b in pairs])), 1),
            "perplexity": round(float(np.exp(-np.log(np.concatenate(chances)).mean())), 1),
            "self_bleu": self.bleu(outputs, sources)["bleu"],
            "unfinished": _joined(outputs).count(""),
        }

    def bleu(self, outputs: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> Figures:
        """Corpus BLEU-4 over all directions."""
        ours, theirs = ([" ".join(self._task.words(t)) for t in _joined(texts)] for texts in (outputs, references))
        metric = BLEU(tokenize="none", smooth_method="none", force=True)
        each = [metric.corpus_score([one], [[other]]) for one, other in zip(ours, theirs, strict=True)]
        counts = np.array([[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in each])

        def score(rows: np.ndarray) -> float:
            sums = counts[rows].sum(0).tolist()
            return BLEU.compute_bleu(sums[:4], sums[4:8], *sums[8:]).score

        return {"bleu": round(score(np.arange(len(ours))), 2), "bleu_interval": _interval(score, len(ours))}

    def _coded(self, words: Sequence[str]) -> str:
        """The language model reads characters, so each word becomes one. The empty word ends a sentence."""
        return "".join(self._codes.setdefault(word, chr(0x10000 + len(self._codes))) for word in [*words, ""])

    def _vector(self, text: str) -> np.ndarray:
        """The least, mean and greatest of the text's embeddings (Fu et al. 2018), at length one."""
        rows = self._embeddings[self._tokenizer.encode(text, add_special_tokens=False)]
        if not len(rows):
            return np.zeros(3 * self._embeddings.shape[1])
        vector = np.concatenate([rows.min(0), rows.mean(0), rows.max(0)])
        return vector / np.linalg.norm(vector)


def _joined(directions: Sequence[Sequence[str]]) -> list[str]:
    return [text for texts in directions for text in texts]


def _interval(figure: Callable[[np.ndarray], float], count: int) -> list[float]:
    draws = np.random.default_rng(0).integers(count, size=(_DRAWS, count))
    return np.quantile([figure(rows) for rows in draws], [0.025, 0.975]).round(1).tolist()


def _outputs(system: str, sources: Sequence[Sequence[str]], task: Task) -> list[list[str]]:
    if "," in system:
        return [lines_of(Path(name)) for name in system.split(",")]
    return [outputs_of(system, texts, task.styles[n], task.styles[1 - n]) for n, texts in enumerate(sources)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("corpora", type=Path, help="the folder that style_corpora.py wrote")
    parser.add_argument("systems", nargs="+", metavar="NAME=SYSTEM")
    parser.add_argument("--curve", action="store_true", help="score only the exported steps, on development sentences")
    arguments = parser.parse_args()
    task, corpora = TASKS[arguments.task], arguments.corpora
    measures, systems = Measures(task, corpora), dict(entry.split("=", 1) for entry in arguments.systems)
    if arguments.curve:
        valid = [
            texts_of(corpora / f"{style}.valid.jsonl")[:_CURVE_SENTENCES] for style in task.styles[: task.directions]
        ]
        for name, system in systems.items():
            points = curve(system, lambda at: measures.score(_outputs(at, valid, task), valid))
            store(arguments.task, name, {"curve": points})
        return
    tests = [rows_of(corpora / f"{style}.test.jsonl") for style in task.styles[: task.directions]]
    sources, references = ([[row[key] for row in rows] for rows in tests] for key in ("text", "reference"))
    for name, system in systems.items():
        outputs = references if system == "reference" else _outputs(system, sources, task)
        figures = measures.score(outputs, sources) | measures.bleu(outputs, references)
        overall = gm(*(figures[key] for key in ("accuracy", "bleu", "cosine", "perplexity")))
        store(arguments.task, name, figures | {"gm": round(overall, 2), "budget": budget(system)})


if __name__ == "__main__":
    main()
