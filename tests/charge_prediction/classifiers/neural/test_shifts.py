"""Synthetic shifts that the plain encoder cannot close, each built so that only what a method adds can."""

import random

import pytest

from charge_prediction.classifiers import new_classifier
from charge_prediction.data.record import Record

LETTERS = [chr(point) for point in range(0x4E00 + 2, 0x4E00 + 200)]
COURT_WORDS, LAY_WORDS = (["".join(LETTERS[at : at + 4]) for at in range(start, start + 16, 4)] for start in (0, 16))
COURT_FILLER, LAY_FILLER = LETTERS[40:60], LETTERS[60:80]


def records(words, filler, each, seed, **fields):
    rng = random.Random(seed)
    return [
        Record(id=f"{seed}-{n}", text=word + "".join(rng.choices(filler, k=4)), charges=[f"c{charge}"], **fields)
        for charge, word in enumerate(words)
        for n in range(each)
    ]


COURT, TEST = records(COURT_WORDS, COURT_FILLER, 8, 0), records(LAY_WORDS, LAY_FILLER, 10, 1)


@pytest.fixture
def accuracy(embeddings):
    def trained_and_scored(name, corpus, test=TEST, **options):
        model = new_classifier(name, width=64, batch_size=16, **{"embeddings": embeddings} | options).fit(corpus)
        predicted = model.predict(record.text for record in test)
        return sum([charge] == record.charges for charge, record in zip(predicted, test, strict=True)) / len(test)

    return trained_and_scored


@pytest.mark.parametrize("name", ["fada", "dsne", "dage", "dlccp"])
def test_pairs_carry_charges_to_a_style_with_other_words(accuracy, name, tmp_path):
    # Too light to be drawn for the plain loss, the lay texts reach the model through the pairs alone.
    corpus = COURT + records(LAY_WORDS, LAY_FILLER, 3, 2, style="lay", weight=1e-9)
    (tmp_path / "elements").write_text(
        "\n".join(f"c{n}&" + f"&{word}" * 4 for n, word in enumerate(COURT_WORDS)), encoding="utf-8"
    )
    options = {"elements": tmp_path / "elements"} if name == "dlccp" else {}
    options |= {"epochs": 10, "learning_rate": 0.01} if name == "fada" else {}
    assert accuracy(name, corpus, weight=0, **options) <= 0.6
    assert accuracy(name, corpus, **options) >= 0.9


def test_elements_carry_charges_to_words_that_no_fact_has(accuracy, tmp_path):
    lines = (f"c{n}&" + f"&{court}{LAY_WORDS[n]}" * 4 for n, court in enumerate(COURT_WORDS))
    (tmp_path / "elements").write_text("\n".join(lines), encoding="utf-8")
    assert accuracy("neural", COURT) <= 0.6
    assert accuracy("cecp", COURT, elements=tmp_path / "elements") >= 0.9


def test_attributes_part_look_alike_charges_by_words_that_only_others_had(accuracy, tmp_path):
    # Even charges have the attributes and odd ones lack them. In c0 to c7 a cue says which. From c8 on the charges
    # come in look-alike pairs, whose facts never hold a cue and whose lay texts differ by the cue alone.
    own = ["".join(LETTERS[at : at + 2]) for at in range(80, 160, 2)]
    cues, pair = own[-2:], [own[20 + n // 2] * 2 for n in range(16)]
    words = [own[n] + (cues[n % 2] if n < 8 else pair[n]) for n in range(16)]
    corpus = records(words, COURT_FILLER, 4, 0)
    test = records([pair[n] + cues[n % 2] for n in range(16)], LAY_FILLER, 1, 1)[8:]
    (tmp_path / "marks").write_text("\n".join(f"c{n}\t{'YN'[n % 2] * 10}" for n in range(16)))
    options = {"attributes": tmp_path / "marks", "learning_rate": 0.01, "embeddings": "none"}
    assert accuracy("fewshot", corpus, test, weight=0, **options) <= 5 / 8
    assert accuracy("fewshot", corpus, test, weight=10, **options) >= 7 / 8
