import json
import math
import random
import subprocess
import sys

import numpy as np
import pytest

from charge_prediction.classifiers import load_classifier, new_classifier
from charge_prediction.classifiers.streaming import coefficients
from charge_prediction.classifiers.streaming.shuffled import Shuffled
from charge_prediction.classifiers.streaming.vocabulary import count_buckets, fit_tfidf
from charge_prediction.data.record import Origin, Record
from charge_prediction.data.scratch import open_scratch
from charge_prediction.data.writers import write_records
from charge_prediction.errors import InputError

TEXTS = ["有人偷走钱包", "他骗取存款", "司机醉酒驾驶"]


def record(text, *charges, weight=1, kind="original"):
    return Record(id=text, text=text, charges=list(charges), weight=weight, origin=Origin(kind=kind))


def fit(records):
    return new_classifier("streaming").fit(iter(records))


def test_rows_are_merged_and_a_sorted_corpus_is_mixed_from_the_first_batch():
    records = [record(f"{charge}{number}", charge) for charge in "CAB" for number in range(200)]
    records += [record("A0", "A", "B", weight=4), record("词", "C", weight=3, kind="glossary")]
    with open_scratch() as scratch:
        rows = Shuffled(scratch, [*records, record("无", "D", weight=0)])
        batches = list(rows)
    assert (rows.charges, rows.rows, rows.totals.tolist()) == (["A", "B", "C"], 602, [[202, 202, 200], [0, 0, 3]])
    assert [len(batch.texts) for batch in batches] == [128, 128, 128, 128, 90]
    assert np.bincount(batches[0].labels).min() > 25
    weights = {(t, label): w for b in batches for t, label, w in zip(b.texts, b.labels, b.weights, strict=True)}
    assert (weights["A0", 0], weights["A0", 1], weights["C7", 2]) == (3, 2, 1)


def test_the_idf_counts_weights_and_unlabelled_texts():
    with open_scratch() as scratch:
        tfidf = fit_tfidf(Shuffled(scratch, [record("偷", "A", weight=3), record("骗", "B")]), ["骗", "抢"])
    expected = {count_buckets("偷")[0][0]: math.log(7 / 4) + 1, count_buckets("骗")[0][0]: math.log(7 / 3) + 1}
    assert dict(zip(tfidf.terms, tfidf.idf, strict=True)) == pytest.approx(expected)


def test_order_and_copies_change_nothing_and_nor_does_saving(facts, tmp_path):
    weighted = fit([facts[0].model_copy(update={"weight": 3}), *facts[1:]])
    fit([*facts[::-1], facts[0], facts[0]]).save(tmp_path / "model")
    assert weighted.predict(TEXTS) == ["盗窃", "诈骗", "危险驾驶"]
    assert np.array_equal(load_classifier(tmp_path / "model").predict_proba(TEXTS), weighted.predict_proba(TEXTS))


def noisy(text, charge, count):
    noises = ("".join(chr(0x6000 + code) for code in random.Random(n).sample(range(40), 3)) for n in range(count))
    return [record(text + noise, charge) for noise in noises]


def test_the_regression_alone_learns_that_one_character_turns_the_charge(monkeypatch):
    for view in "_CENTROID", "_DESCRIPTION", "_NAME":
        monkeypatch.setattr(coefficients, view, 0)
    model = fit(noisy("秘密窃取", "A", 450) + noisy("未使用暴力", "A", 150) + noisy("使用暴力", "B", 600))
    assert model.predict(["窃取", "未使用暴力", "使用暴力"]) == ["A", "A", "B"]


def test_a_common_charge_drowns_neither_a_rare_one_nor_its_own_glossary():
    records = noisy("秘密窃取他人财物", "A", 600) + noisy("伪造货币", "B", 2) + noisy("小额贷款", "C", 20)
    model = fit([*records, record("小偷", "A", kind="glossary")])
    assert model.predict(["他伪造货币换取财物", "小偷借小额钱"]) == ["B", "A"]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([record("偷", "A"), record("骗", "B", weight=0)], "two charges, and these have 1"),
        ([record("偷")], "no charge"),
        ([record(" ", "A")], "no text"),
    ],
)
def test_bad_corpora(records, message):
    with pytest.raises(InputError, match=message):
        fit(records)


def test_the_command_trains_from_a_pipe_without_torch(facts, tmp_path):
    write_records(tmp_path / "corpus", facts)
    script = (
        "import sys; from charge_prediction.cli import app\n"
        "app('train - --classifier streaming --out model'.split(), standalone_mode=False)\n"
        "app('evaluate model corpus --json'.split(), standalone_mode=False)\n"
        "assert 'torch' not in sys.modules"
    )
    piped = (tmp_path / "corpus").read_bytes()
    done = subprocess.run([sys.executable, "-c", script], input=piped, cwd=tmp_path, capture_output=True, check=True)
    assert done.stderr.decode() == "Trained on 9 records of 3 charges; wrote model\n"
    assert json.loads(done.stdout)["accuracy"] == 1
