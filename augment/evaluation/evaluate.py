"""Scores rewrites against their sources."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from augment.evaluation.charge import PER_CHARGE, measure_charge
from augment.evaluation.content import measure_bertscore, measure_bleu
from augment.evaluation.facts import measure_facts
from augment.evaluation.judge import Judge
from augment.evaluation.pairs import Pair, make_pairs
from augment.evaluation.style import document_accuracy, sentence_accuracy
from augment.evaluation.variety import measure_copying, measure_variants
from augment.evaluation.wording import wording
from augment.recipes.holdout import is_held_out
from charge_prediction.data.record import Record
from sc2_core.metrics.bootstrap import CONFIDENCE, DRAWS
from sc2_core.metrics.judge import ORDER

if TYPE_CHECKING:
    from sc2_core.metrics.bertscore import BertScore


def evaluate(
    rewrites: Iterable[Record],
    sources: Iterable[Record],
    *,
    judge: Judge | None = None,
    training: Iterable[Record] | None = None,
    bertscore: "BertScore | None" = None,
    on_progress: Callable[[str, int, int | None], None] = lambda doing, done, total: None,
) -> dict[str, Any]:
    """The figures of docs/evaluation.md, ready for JSON. What was not measured is None."""
    judge = judge or Judge.load()
    on_progress("reading", 0, None)
    pairs = make_pairs(rewrites, sources)
    charge = None
    # First, so that a bad training file is reported before the other work is done.
    if training is not None:
        on_progress("training a charge classifier", 0, None)
        charge = measure_charge(pairs, training)
    on_progress("scoring", 0, None)
    style, perplexity = _measure_wording(pairs, judge)
    accuracy = style["rewrites"]["documents"].value
    content = measure_bleu(pairs, accuracy) | dict.fromkeys(("bertscore", "g_bs"))
    if bertscore:
        content |= measure_bertscore(pairs, accuracy, bertscore, lambda n: on_progress("BERTScore", n, len(pairs)))
    texts = {pair.source.text for pair in pairs}
    figures = {
        "rewrites": len(pairs),
        "sources": len(texts),
        "held_out_sources": sum(map(is_held_out, texts)),
        "style": style,
        "perplexity": perplexity,
        "content": content,
        "facts": measure_facts(pairs),
        "copying": measure_copying(pairs),
        "variants": measure_variants(pairs),
        "charge": charge,
        "judge": {"plls": judge.plls, "lay": judge.lay},
        "signature": _signature(judge, bertscore, charge is not None),
    }
    return to_jsonable_python(figures)


def _measure_wording(pairs: Sequence[Pair], judge: Judge) -> tuple[dict[str, Any], dict[str, float | None]]:
    groups, masked = [pair.group for pair in pairs], cache(wording)
    sides = {
        "rewrites": [masked(pair.rewrite.text) for pair in pairs],
        "control": [masked(pair.control) for pair in pairs],
    }
    style = {
        side: {
            "documents": document_accuracy(judge.documents, texts, groups),
            "sentences": sentence_accuracy(judge.sentences, texts, groups),
        }
        for side, texts in sides.items()
    }
    return style, {side: judge.language_model.perplexity(texts) for side, texts in sides.items()}


def _signature(judge: Judge, bertscore: "BertScore | None", charge: bool) -> str:
    parts = {
        "version": version("legal-augment"),
        "reference": "boilerplate-cut",
        "judge": f"{judge.sha256[:12]},char-1-{ORDER},facts-masked",
        "lm": f"char-{len(judge.language_model.levels)},kneser-ney",
        "bleu": f"sentence-mean,unsmoothed,jieba-{version('jieba')},sacrebleu-{version('sacrebleu')}",
        "bertscore": bertscore.signature if bertscore else "no",
        "charge": f"linear,{PER_CHARGE}-per-charge" if charge else "no",
        "bootstrap": f"{CONFIDENCE:.0%},{DRAWS}-draws,by-source",
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())
