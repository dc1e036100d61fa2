"""Scores everyday stories in Shakespeare's style by the measures of SC2's Table 2, into results/stories.json.

python benchmarks/score_stories.py runs/corpora copy=copy unrelated=unrelated sc2=runs/stories-sc2

A system is a model's folder, a file of rewrites, or a control: `copy` repeats the story, `questions` repeats it with
a question mark for each full stop, and `unrelated` answers with a passage of Shakespeare drawn at random.
"""

import argparse
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from nltk.tokenize import NLTKWordTokenizer
from run_figures import Figures, budget, curve, outputs_of, store, texts_of

from augment.recipes.holdout import is_held_out
from sc2_core.metrics.bertscore import BertScore
from sc2_core.metrics.bleu import bleu
from sc2_core.metrics.geometric import g_bl, g_bs
from sc2_core.metrics.judge import StyleJudge
from sc2_core.text.sentences import split_sentences

STYLES = "everyday", "shakespeare"
# The layers are those that BERTScore's authors chose. The paper uses the large model.
_LAYERS = {"FacebookAI/roberta-large": 17, "FacebookAI/roberta-base": 10}
_CURVE_STORIES, _DRAWS = 50, 2000
_words = NLTKWordTokenizer().tokenize


class Table2:
    def __init__(self, corpora: Path) -> None:
        stories = [texts_of(corpora / f"{style}.train.jsonl") for style in STYLES]
        taught, held = ([[t for t in some if is_held_out(t) == out] for some in stories] for out in (False, True))
        self._documents = StyleJudge.fit(*taught)
        self._sentences = StyleJudge.fit(*map(_sentences, taught))
        self._plays = held[1]
        self.accuracy = {
            "documents": _accuracy(self._documents, *held),
            "sentences": _accuracy(self._sentences, *map(_sentences, held)),
        }

    def outputs(self, system: str, stories: Sequence[str]) -> list[str]:
        if system == "unrelated":
            return random.Random(0).choices(self._plays, k=len(stories))
        if system == "questions":
            return [story.replace(".", "?") for story in stories]
        return outputs_of(system, stories, *STYLES)

    def score(self, outputs: Sequence[str], stories: Sequence[str]) -> Figures:
        pairs = [(_words(output), _words(story)) for output, story in zip(outputs, stories, strict=True)]
        bleus = ([bleu(*pair, order) for pair in pairs] for order in (1, 2))
        columns = 100 * np.array([self._documents.is_target(outputs), *bleus])
        draws = np.random.default_rng(0).integers(len(stories), size=(_DRAWS, len(stories)))
        interval = np.quantile([g_bl(*columns[:, draw].mean(1)) for draw in draws], [0.025, 0.975])
        sentences = self._sentences.is_target(_sentences(outputs))
        return dict(zip(("acc_d", "bleu_1", "bleu_2"), columns.mean(1).round(1).tolist(), strict=True)) | {
            "acc_s": round(100 * float(sentences.sum()) / max(1, len(sentences)), 1),
            "g_bl": round(g_bl(*columns.mean(1)), 1),
            "g_bl_interval": interval.round(1).tolist(),
            "unfinished": list(outputs).count(""),
        }


def _sentences(texts: Sequence[str]) -> list[str]:
    return [sentence for text in texts for sentence in split_sentences(text)]


def _accuracy(judge: StyleJudge, everyday: Sequence[str], plays: Sequence[str]) -> float:
    return round(100 * float(np.concatenate([~judge.is_target(everyday), judge.is_target(plays)]).mean()), 1)


def _bertscores(outputs: Mapping[str, Sequence[str]], stories: Sequence[str], bert: str) -> dict[str, list[float]]:
    """Story by story, so that each is encoded once for all systems."""
    scorer = BertScore(bert, _LAYERS[bert])
    scores = [[scorer.scores(texts[row], story) for texts in outputs.values()] for row, story in enumerate(stories)]
    return dict(zip(outputs, (100 * np.mean(scores, axis=0)).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that style_corpora.py wrote")
    parser.add_argument("systems", nargs="+", metavar="NAME=SYSTEM")
    parser.add_argument("--bertscore", choices=_LAYERS, help="add BERTScore and G-BS, which take minutes")
    parser.add_argument("--curve", action="store_true", help="score only the exported steps, on validation stories")
    arguments = parser.parse_args()
    table, systems = Table2(arguments.corpora), dict(entry.split("=", 1) for entry in arguments.systems)
    store("stories", "judges", table.accuracy)
    if arguments.curve:
        valid = texts_of(arguments.corpora / "everyday.valid.jsonl")[:_CURVE_STORIES]
        for name, system in systems.items():
            store("stories", name, {"curve": curve(system, lambda at: table.score(table.outputs(at, valid), valid))})
        return
    stories, outputs, figures = texts_of(arguments.corpora / "everyday.test.jsonl"), {}, {}
    for name, system in systems.items():
        outputs[name] = table.outputs(system, stories)
        figures[name] = table.score(outputs[name], stories)
        store("stories", name, figures[name] | {"budget": budget(system)})
    for name, scores in _bertscores(outputs, stories, arguments.bertscore).items() if arguments.bertscore else ():
        named = zip(("bs_p", "bs_r", "bs_f1", "g_bs"), (*scores, g_bs(figures[name]["acc_d"], scores[2])), strict=True)
        store("stories", name, {key: round(value, 1) for key, value in named} | {"bert": arguments.bertscore})


if __name__ == "__main__":
    main()
