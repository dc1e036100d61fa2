from itertools import islice

import pytest

from augment.facts.find import find_facts
from augment.run import SAMPLE
from augment.transfer.engines import BUNDLED_MODEL
from charge_prediction import read_records
from sc2_core.engine import Request
from sc2_core.methods import load_engine
from sc2_core.network_engine import SamplingSettings
from sc2_core.text.passages import split_passages


@pytest.mark.parametrize("min_p", [1, 0.3], ids=["greedy", "sampled"])
def test_neither_guessing_nor_the_batch_changes_a_rewrite(min_p):
    engine = load_engine(BUNDLED_MODEL, device="cpu")
    engine.description = engine.description.model_copy(update={"sampling": SamplingSettings(min_p=min_p)})
    texts = [record.text for record in islice(read_records(SAMPLE.plls), 0, None, 6)]
    passages = [passage for text in texts for passage in split_passages(text, find_facts(text), 96).passages]
    requests = [Request(passage, seed) for seed, passage in enumerate(passages)]
    guessed = engine.rewrite(requests, "plls", "lay")
    assert [engine.rewrite([request], "plls", "lay")[0] for request in requests[:4]] == guessed[:4]
    engine.speculative = False
    assert engine.rewrite(requests, "plls", "lay") == guessed
    assert sum(text not in (None, p.text) for text, p in zip(guessed, passages, strict=True)) > len(passages) / 2
