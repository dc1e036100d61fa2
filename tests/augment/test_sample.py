"""A score on the bundled sample means something only if nothing that is trained on gives its test texts away."""

import re
from importlib.resources import files

import pytest

from augment.glossary import glossary_rows, load_glossary
from charge_prediction.data.charges import known_charges
from charge_prediction.data.readers import read_records

ASSETS = files("augment") / "assets"
# Shorter runs are stock phrases that any two reports of one crime share.
RUN = 12


@pytest.fixture(scope="module")
def sample():
    names = ("plls", "lay", "test")
    return {name: list(read_records(str(ASSETS / "sample" / f"{name}.jsonl"), labelled=True)) for name in names}


def runs(text):
    letters = re.sub(r"\W", "", text)
    return {letters[start : start + RUN] for start in range(max(1, len(letters) - RUN + 1))}


def test_a_copied_clause_is_seen_through_punctuation():
    assert runs("昨夜，他撬开了邻居家的门，偷走现金。") & runs("据说他撬开了邻居家的门偷走现金和首饰") == {
        "他撬开了邻居家的门偷走现",
        "撬开了邻居家的门偷走现金",
    }


def test_each_file_has_the_same_twelve_or_more_known_charges(sample):
    plls, lay, test = ({charge for record in records for charge in record.charges} for records in sample.values())
    assert plls == lay == test
    assert len(test) >= 12
    assert test <= known_charges()


def test_no_id_or_text_repeats(sample):
    records = [record for records in sample.values() for record in records]
    assert len({record.id for record in records}) == len({record.text for record in records}) == len(records)


@pytest.mark.parametrize("source", ["plls", "lay", "glossary", "pairs"])
def test_no_test_text_shares_a_passage_with_a_training_text(sample, source):
    if source == "pairs":
        texts = re.split("[\t\n]", (ASSETS / "pairs.tsv").read_text(encoding="utf-8"))
    else:
        records = glossary_rows(load_glossary(), known_charges()) if source == "glossary" else sample[source]
        texts = [record.text for record in records]
    seen = set().union(*map(runs, texts))
    assert seen
    assert {record.id: shared for record in sample["test"] if (shared := runs(record.text) & seen)} == {}
