"""Scores the out-of-core classifier beside the in-memory ones, on one corpus and the development news.

python benchmarks/compare_streaming.py --data ../shared/data --cache runs/development
"""

import argparse
from pathlib import Path

from development import hybrid, news

from charge_prediction.classifiers import new_classifier
from charge_prediction.data.readers import read_records
from charge_prediction.data.writers import write_records
from charge_prediction.scoring import compare

_METRICS = "accuracy", "macro_f1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--cache", type=Path, required=True, help="keeps the training corpus")
    arguments = parser.parse_args()
    path = arguments.cache / "hybrid.jsonl"
    if not path.exists():
        write_records(path, hybrid(arguments.data))
    corpus, reports = list(read_records(path, labelled=True)), news(arguments.data)
    texts, gold = [report.text for report in reports], [report.charges for report in reports]
    predicted = {name: new_classifier(name).fit(corpus).predict(texts) for name in ("streaming", "linear", "blend")}

    print("| Classifier | Accuracy | Macro F1 | `streaming` less this: accuracy | Macro F1 |\n|---|---|---|---|---|")
    for name in predicted:
        results = compare(gold, {"control": [predicted[name]], "streaming": [predicted["streaming"]]})
        (gain,) = results["differences"]
        scores = [f"{results['conditions']['control'][metric]:.3f}" for metric in _METRICS]
        gains = ["{:+.3f} ({:+.3f}..{:+.3f})".format(gain[metric], *gain["intervals"][metric]) for metric in _METRICS]
        print(f"| `{name}` | {' | '.join(scores + (['', ''] if name == 'streaming' else gains))} |")
    print(f"{len(corpus):,} training records; {len(reports)} reports.")


if __name__ == "__main__":
    main()
