"""Scores what `predict` tells a person: short questions, "no charge", threshold mode, and texts a second.

python benchmarks/score_predictions.py RUN/classifier --trained-on RUN/hybrid.jsonl --data ../shared/data
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from development import news
from scipy.stats import binomtest

from augment.recipes.holdout import is_held_out
from charge_prediction.answers import answers
from charge_prediction.classifiers import load_classifier
from charge_prediction.classifiers.protocol import Classifier
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.scoring import calibration_error

_THRESHOLDS = (1, 0.2, 0.1, 0.05, 0.02, 0.01)


def questions(classifier: Classifier, data: Path) -> dict[str, Any]:
    texts = [record.text for record in read_records(data / "legal" / "questions_unlabelled.jsonl")]
    lines = Path(__file__).with_name("question_labels.tsv").read_text(encoding="utf-8").splitlines()
    cells = [(line + "\t").split("\t") for line in lines if not line.startswith("#")]
    told = answers(classifier, [texts[int(row) - 1] for row, *_ in cells])
    rows = [
        answer | {"kind": kind, "gold": charges.split("|")}
        for (_, kind, charges, *_), answer in zip(cells, told, strict=True)
    ]
    charged = [row for row in rows if row["kind"] in ("named", "described")]
    known = [row for row in charged if set(row["gold"]) & set(classifier.charges)]
    return {
        "left_out_as_untrained": len(charged) - len(known),
        **{kind: _ranking([row for row in known if row["kind"] == kind]) for kind in ("named", "described")},
        "both": _ranking(known),
        "no_charge_for_no_crime": _share([row.get("no_charge", False) for row in rows if row["kind"] == "none"]),
        "no_charge_for_others": _share([row.get("no_charge", False) for row in rows if row["kind"] != "none"]),
    }


def threshold_mode(classifier: Classifier, data: Path, trained_on: Path) -> dict[str, Any]:
    """On the held-out tenth of CAIL, less the facts that training saw. A threshold of 1 is the best charge alone."""
    seen, known = {record.text for record in read_records(trained_on)}, set(classifier.charges)
    facts = [
        fact
        for fact in read_records(data / "legal" / "cail.jsonl", labelled=True)
        if is_held_out(fact.text) and fact.text not in seen and known.issuperset(fact.charges)
    ]
    groups = {"several": [f for f in facts if len(f.charges) > 1], "one": [f for f in facts if len(f.charges) == 1]}
    return {name: _at_thresholds(classifier, group) for name, group in groups.items()}


def reports(classifier: Classifier, data: Path) -> dict[str, Any]:
    texts = [report.text for report in news(data)]
    start = time.process_time()
    told = answers(classifier, texts)
    return {
        "texts_a_cpu_second": round(len(texts) / (time.process_time() - start)),
        "mean_characters": round(np.mean(list(map(len, texts)))),
        "no_charge": _share([answer.get("no_charge", False) for answer in told]),
    }


def _ranking(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """The ranking alone, whether or not the answer was "no charge"."""
    gold, best = [row["gold"] for row in rows], [row["predictions"][0] for row in rows]
    error = calibration_error(gold, [each["charge"] for each in best], [each["probability"] for each in best])
    return {
        "accuracy": _share([each["charge"] in charges for each, charges in zip(best, gold, strict=True)]),
        "in_top_3": _share([any(each["charge"] in row["gold"] for each in row["predictions"]) for row in rows]),
        "mean_confidence": round(np.mean([each["probability"] for each in best]), 3),
        "calibration_error": round(error, 3),
    }


def _at_thresholds(classifier: Classifier, facts: list[Record]) -> dict[str, Any]:
    figures: dict[str, Any] = {"facts": len(facts)}
    for threshold in _THRESHOLDS:
        told = answers(classifier, [fact.text for fact in facts], top=None, threshold=threshold)
        pairs = [({p["charge"] for p in a["predictions"]}, set(f.charges)) for a, f in zip(told, facts, strict=True)]
        hits, given, true = np.sum([(len(said & gold), len(said), len(gold)) for said, gold in pairs], axis=0)
        exact = np.mean([said == gold for said, gold in pairs])
        figures[str(threshold)] = (
            f"micro P {hits / given:.3f}, R {hits / true:.3f}, F1 {2 * hits / (given + true):.3f}; exact {exact:.3f}"
        )
    return figures


def _share(outcomes: list[bool]) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{np.mean(outcomes):.3f} ({low:.3f}..{high:.3f}), {sum(outcomes)} of {len(outcomes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("classifier", type=Path, help="a classifier's folder")
    parser.add_argument("--trained-on", type=Path, required=True, help="its corpus, whose facts are not scored")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    arguments = parser.parse_args()
    classifier = load_classifier(arguments.classifier)
    figures = {
        "questions": questions(classifier, arguments.data),
        "threshold_mode": threshold_mode(classifier, arguments.data, arguments.trained_on),
        "news": reports(classifier, arguments.data),
    }
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
