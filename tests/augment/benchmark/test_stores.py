import pytest

from augment.benchmark import rewrites
from augment.benchmark.augmenters import trained
from augment.benchmark.experiment import Augmenter
from augment.transfer.engines import EngineChoice
from augment.transfer.rewriter import TransferSettings
from augment.transfer.stream import transfer
from charge_prediction.data.record import Record

RULES = EngineChoice("rules")
FACTS = [Record(id=f"f{n}", text=f"被告人王某窃得手机{n}部。", charges=["盗窃"]) for n in range(1, 6)]


def test_a_fact_is_rewritten_once_for_each_seed_even_across_a_stop(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(rewrites, "_FACTS_A_FILE", 2)
    monkeypatch.setattr(rewrites, "transfer", lambda facts, *rest: asked.append(facts) or transfer(facts, *rest))

    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    def rewrite(facts, seed=0, on_facts=lambda *_: None):
        return rewrites.rewritten(facts, RULES, TransferSettings(variants=2, seed=seed), tmp_path, 1, on_facts)

    with pytest.raises(KeyboardInterrupt):
        rewrite(FACTS[:4], on_facts=stop)
    facts = [*FACTS, Record(id="twin", text=FACTS[0].text, charges=["抢夺"], weight=2)]
    sources, made = zip(*rewrite(facts), strict=True)
    assert list(made) == list(transfer(facts, RULES, TransferSettings(variants=2)))
    assert list(sources[::2]) == list(sources[1::2]) == facts
    rewrite(FACTS[::-1])
    rewrite(FACTS[:1], seed=1)
    assert asked == [FACTS[:4], FACTS[2:], FACTS[:1]]


def test_a_model_is_trained_until_it_is_done_and_anew_for_another_corpus(tmp_path, monkeypatch):
    folders = []

    def train(recipe, corpus, folder, *_):
        folders.append(folder)
        folder.mkdir(exist_ok=True)
        if len(folders) > 1:
            (folder / "README.md").touch()

    monkeypatch.setattr("augment.recipes.train.train_model", train)
    augmenter = Augmenter(engine="storytrans", recipe="legal-storytrans", corpus={"lay": [tmp_path / "lay.jsonl"]})
    models = []
    for text in "aaab":
        (tmp_path / "lay.jsonl").write_text(f'{{"text": "{text}"}}')
        models.append(trained(augmenter, tmp_path, lambda *_: None).model)
    assert folders == [models[0], models[0], models[3]]
    assert models[2] == models[0] != models[3]
