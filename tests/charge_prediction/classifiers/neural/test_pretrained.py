import shutil

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from charge_prediction.classifiers import load_classifier, new_classifier
from charge_prediction.classifiers.neural.pretrained import PretrainedEncoder
from charge_prediction.classifiers.neural.settings import Settings
from charge_prediction.errors import InputError


@pytest.fixture(scope="module")
def bert(facts, tmp_path_factory):
    """Its window holds 14 tokens and the two special ones."""
    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({c for fact in facts for c in fact.text})]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=16, **sizes)).save_pretrained(folder)
    return str(folder)


def test_a_long_text_is_read_whole_in_windows(bert):
    encoder = PretrainedEncoder.start(Settings(encoder=bert, frozen=True))
    text = "张某在商场偷走一部手机李某撬锁入室偷走现金王某趁人不"
    halves = encoder.tokenizer([text[:13], text[13:]], return_tensors="pt")
    expected = encoder.model(**halves).last_hidden_state[:, 1:-1].mean(dim=(0, 1))
    torch.testing.assert_close(encoder.prepare(text).features, expected[None])
    assert encoder.prepare(text * 20).sizes.sum() == 26 * 20


@pytest.mark.parametrize("frozen", [False, True])
def test_it_learns_and_its_folder_stands_alone(bert, facts, frozen, tmp_path):
    shutil.copytree(bert, tmp_path / "bert")
    options = {"encoder": str(tmp_path / "bert"), "frozen": frozen, "learning_rate": 0.02, "encoder_rate": 0.005}
    model = new_classifier("neural", **options, width=16, epochs=20 if frozen else 4).fit(facts)
    texts = [fact.text for fact in facts]
    assert model.predict(texts) == [fact.charges[0] for fact in facts]
    start = BertModel.from_pretrained(bert).embeddings.word_embeddings.weight
    assert torch.equal(model._network.encoder.model.embeddings.word_embeddings.weight, start) == frozen
    for _ in range(2):
        model.save(tmp_path / "model")
    shutil.rmtree(tmp_path / "bert")
    loaded = load_classifier(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba([*texts, ""]), model.predict_proba([*texts, ""]), atol=1e-6)


def test_methods_share_cached_features(bert, facts, elements, tmp_path, monkeypatch):
    options = {"encoder": bert, "frozen": True, "cache": tmp_path, "epochs": 1, "width": 16}
    first = new_classifier("cecp", **options, elements=elements).fit(facts)
    monkeypatch.delattr(PretrainedEncoder, "_states")
    again = new_classifier("cecp", **options, elements=elements).fit(facts)
    assert np.array_equal(first.predict_proba([facts[0].text]), again.predict_proba([facts[0].text]))
    new_classifier("fewshot", **options).fit(facts)


def test_a_folder_that_is_no_model_gets_one_message(facts, tmp_path):
    with pytest.raises(InputError, match="no encoder can be loaded"):
        new_classifier("neural", encoder=str(tmp_path)).fit(facts)
