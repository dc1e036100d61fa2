from itertools import repeat
from types import SimpleNamespace

import psutil
import pytest

from charge_prediction.capacity import fit_within_memory
from charge_prediction.classifiers import new_classifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

# Counted as 120,002,000 bytes by the linear classifiers.
LONG = Record(id="1", text="偷" * 1_000_000, charges=["盗窃"])


@pytest.fixture(autouse=True)
def three_gigabytes(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=3 * 10**9))


@pytest.mark.parametrize("name", ["linear", "blend"])
def test_an_endless_corpus_is_warned_of_and_then_refused(name):
    said = []
    with pytest.raises(InputError, match=r"first 25 records .* 3\.0 GB .* --classifier streaming"):
        fit_within_memory(new_classifier(name), name, repeat(LONG), [], said.append)
    assert len(said) == 1 and "2 GB of memory for every 17 records" in said[0]


def test_the_streaming_classifier_has_no_limit():
    reader = SimpleNamespace(fit=lambda records, unlabelled: list(records))
    assert fit_within_memory(reader, "streaming", repeat(LONG, 2000), [], pytest.fail) == 2000


def test_a_refused_allocation_gives_the_same_advice():
    greedy = SimpleNamespace(fit=lambda records, unlabelled: bytearray(1 << 62))
    with pytest.raises(InputError, match=r"memory ran out; .* --classifier streaming"):
        fit_within_memory(greedy, "blend", [], [], pytest.fail)
