from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from charge_prediction.classifiers import load_classifier, new_classifier
from charge_prediction.classifiers.methods.elements import read_elements
from charge_prediction.classifiers.methods.fewshot import read_attributes
from charge_prediction.classifiers.neural import training
from charge_prediction.classifiers.neural.character_vectors import character_vectors
from charge_prediction.classifiers.neural.checkpoint import State
from charge_prediction.classifiers.neural.chunks import chunks_of
from charge_prediction.classifiers.neural.examples import Examples
from charge_prediction.classifiers.neural.sampling import PairSampler, draw_epoch
from charge_prediction.data.charges import known_charges
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError

SMALL = {"embeddings": "none", "width": 16, "epochs": 2}
TEXTS = ["有人偷走了钱包", "他醉酒驾驶", "今天天气不错，" * 3000 + "骗取"]


def record(text, charge, **fields):
    return Record(**{"id": text, "text": text, "charges": [charge]} | fields)


@pytest.fixture(scope="module")
def corpus(facts):
    return [fact.model_copy(update={"style": "lay"}) if fact.id.endswith("0") else fact for fact in facts]


@pytest.mark.parametrize("name", ["neural", "fewshot", "cecp", "fada", "dsne", "dage", "dlccp"])
def test_each_learns_reads_to_the_end_and_is_loaded_without_its_files(name, corpus, elements, tmp_path):
    (tmp_path / "elements").write_bytes(elements.read_bytes())
    options = {"elements": tmp_path / "elements"} if name in ("cecp", "dlccp") else {}
    model = new_classifier(name, embeddings="none", width=64, epochs=3, **options).fit(corpus)
    assert model.predict(TEXTS) == ["盗窃", "危险驾驶", "诈骗"]
    model.save(tmp_path / "model")
    (tmp_path / "elements").unlink()
    loaded, texts = load_classifier(tmp_path / "model"), [*TEXTS, "", "\ud800?"]
    assert type(loaded) is type(model)
    np.testing.assert_allclose(loaded.predict_proba(texts), model.predict_proba(texts), atol=1e-6, equal_nan=False)
    np.testing.assert_allclose(loaded.predict_proba(TEXTS[:1]), model.predict_proba(TEXTS)[:1], atol=1e-5)
    assert loaded.predict_proba([]).shape == (0, 3)


def test_a_resumed_run_equals_an_unbroken_one(corpus, elements, tmp_path, monkeypatch):
    corpus = corpus + [record(f"第{n}次偷走", "盗窃") for n in range(20)]
    options = SMALL | {"elements": elements, "checkpoint": tmp_path / "state"}
    whole = new_classifier("cecp", **SMALL, elements=elements).fit(corpus)
    write, written = State.write, []

    def stop_after_the_first(state, path):
        write(state, path)
        written.append(state.epochs)
        if len(written) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(State, "write", stop_after_the_first)
    with pytest.raises(KeyboardInterrupt):
        new_classifier("cecp", **options).fit(corpus)
    resumed = new_classifier("cecp", **options).fit(corpus)
    assert written == [1, 2]
    assert resumed.held_out_losses == whole.held_out_losses != []
    assert np.array_equal(resumed.predict_proba(TEXTS[:2]), whole.predict_proba(TEXTS[:2]))
    with pytest.raises(InputError, match="no checkpoint of this corpus"):
        new_classifier("cecp", **options).fit(corpus[1:])


def test_training_stops_early_and_goes_back_to_its_best_epoch():
    corpus = [record(f"{word * 9}{n}", word) for word in "甲乙" for n in range(10)]
    _, held = Examples.of(corpus).split(0.1, 0)
    # What is held out says the opposite of the rest, so every epoch is worse than the last.
    for row in held:
        corpus[row] = record(f"{'甲乙'.replace(corpus[row].charges[0], '') * 9}{row}号", corpus[row].charges[0])
    model = new_classifier("neural", **SMALL | {"epochs": 9, "held_out": 0.1, "patience": 2}).fit(corpus)
    first, second, third = model.held_out_losses
    assert first < second < third
    own = model.predict_proba([corpus[row].text for row in held])[[0, 1], [1, 0]]
    assert -np.log(own).mean() == pytest.approx(first, rel=1e-4)
    assert training.epochs_since_best([3, 1, 2, 2]) == 2


def test_the_seed_alone_decides_and_the_callers_generator_is_left_alone(facts):
    before = torch.get_rng_state()
    one, same, other = (
        new_classifier("neural", **SMALL, seed=n).fit(facts).predict_proba(TEXTS[:1]) for n in (1, 1, 2)
    )
    assert np.array_equal(one, same) and not np.array_equal(one, other)
    assert torch.equal(before, torch.get_rng_state())


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1000))
def test_a_fact_is_held_out_with_its_rewrites_and_a_rare_text_never(seed):
    facts = [record(f"事实{n}", "甲") for n in range(20)]
    origins = [Origin(kind="transferred", source_id=fact.id) for fact in facts]
    rewrites = [record(f"改写{n}", "甲", style="lay", origin=origin) for n, origin in enumerate(origins)]
    copies = [record(fact.text, "甲", id=f"copy{n}") for n, fact in enumerate(facts)]
    rare = [record("少见", "乙"), record("白话", "甲", style="lay")]
    rows, held = Examples.of(facts + rewrites + copies + rare).split(0.25, seed)
    assert sorted(Counter(held % 20).values()) == [3] * 5
    assert {60, 61} <= set(rows) and len(rows) == 47


def test_charges_are_drawn_equally_and_their_texts_by_weight():
    examples = Examples.of(
        [record("一", "a"), record("二", "a", weight=4), record("三", "b"), record("无", "b", weight=0)]
    )
    drawn = draw_epoch(examples, np.arange(3), 5, 4, np.random.default_rng(0))
    assert Counter(drawn.flat) == {0: 2, 1: 8, 2: 10}


def test_each_drawn_charge_has_both_styles(corpus):
    examples = Examples.of([*corpus, record("点火", "放火")])
    sampler = PairSampler(examples, np.arange(10))
    for asked, given_ in [(2, 2), (9, 3)]:
        rows = sampler.draw(asked, np.random.default_rng(0))
        counts = Counter(zip(examples.labels[rows], examples.lay[rows], strict=True))
        assert list(counts.values()) == [2] * 2 * given_ and 9 not in rows


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("字，。\na "), st.integers(1, 150)), max_size=8))
def test_chunks_lose_nothing(runs):
    text = "".join(character * count for character, count in runs)
    assert "".join(chunks_of(text)) == text and max(map(len, chunks_of(text))) <= 96


def test_reduced_embeddings_keep_like_characters_alike(embeddings):
    characters, vectors = character_vectors(embeddings, 48)
    assert (characters[:2], vectors.shape) == ("一丁", (200, 48))
    assert (vectors[0] @ vectors[1]).item() == pytest.approx(1) and abs(vectors[0] @ vectors[2]) < 0.6


def test_the_tables_are_read_by_canonical_charge(elements):
    assert read_elements(elements)["盗窃"] == ["一般主体", "故意", "财产", "秘密窃取财物。偷走财物"]
    attributes = read_attributes()
    assert attributes.keys() == known_charges()
    assert attributes["过失致人死亡"] == [0, 0, 1, -1, 0, -1, 0, 0, 0, -1]


def test_the_published_elements_are_read(data):
    assert {"倒卖文物", "放火"} <= read_elements(data / "legal" / "constitutive_elements.gb18030.txt").keys()


@pytest.mark.parametrize(
    ("name", "options", "text", "message"),
    [
        ("neural", {"epoch": 1}, "", "no option 'epoch'; choose from encoder"),
        ("neural", {"epochs": 0}, "", "'epochs' of 'neural'.*greater than 0"),
        ("neural", {"frozen": True}, "", "only a Hugging Face encoder"),
        ("neural", {"embeddings": "."}, "", "no embeddings can be read.*embeddings=none"),
        ("neural", {"checkpoint": "file"}, "my notes", "no checkpoint"),
        ("dage", {}, "", "both court texts and lay texts"),
        ("cecp", {}, "", "needs the option `elements`"),
        ("cecp", {"elements": "file"}, "\n盗窃&只有定义", "file:2: a line must be name&"),
        ("cecp", {"elements": "file"}, "", "has no charges"),
        ("cecp", {"elements": "file"}, "放火&a&b&c&d&e", "none of these charges"),
        ("fewshot", {"attributes": "file"}, "盗窃\tYN", "file:1: .*ten marks"),
    ],
)
def test_bad_input_gets_one_message(name, options, text, message, facts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        new_classifier(name, **SMALL | options).fit(facts)
    assert (tmp_path / "file").read_text("utf-8") == text


def test_a_damaged_folder_is_refused(facts, tmp_path):
    new_classifier("neural", **SMALL).fit(facts).save(tmp_path / "model")
    config, weights = tmp_path / "model" / "config.json", tmp_path / "model" / "model.safetensors"
    config.write_text(config.read_text("utf-8").replace('"width": 16', '"width": 32'), encoding="utf-8")
    with pytest.raises(InputError, match="do not fit"):
        load_classifier(tmp_path / "model")
    weights.write_bytes(weights.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        load_classifier(tmp_path / "model")
