import contextlib

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from sc2_core.errors import StyleTransferError
from sc2_core.metrics.bertscore import BertScore

TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"男子偷走手机钱包"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 16}
    config = BertConfig(vocab_size=len(TOKENS), max_position_embeddings=8, initializer_range=0.5, **sizes)
    BertModel(config).save_pretrained(path)
    BertTokenizer(vocab={token: index for index, token in enumerate(TOKENS)}).save_pretrained(path)
    return str(path)


def test_f1_matches_each_token_with_its_nearest_at_the_chosen_layer(folder):
    model = BertModel.from_pretrained(folder).eval()
    output, reference = (
        model(torch.tensor([[2, *map(TOKENS.index, text), 3]]), output_hidden_states=True).hidden_states[2][0].detach()
        for text in ("偷钱包", "男子偷走手机")
    )
    precision, recall = (
        sum(max(torch.cosine_similarity(a, b, dim=0).item() for b in other) for a in one[1:-1]) / (len(one) - 2)
        for one, other in ((output, reference), (reference, output))
    )
    expected = 2 * precision * recall / (precision + recall)
    assert BertScore(folder, 2).f1("偷钱包", "男子偷走手机") == pytest.approx(expected, abs=1e-5)


def test_a_long_text_is_read_to_its_end(folder):
    scorer, head = BertScore(folder, 2), "男子偷走手机"
    assert scorer.f1(head + "钱包", head + "钱包") == pytest.approx(1)
    assert scorer.f1(head + "钱包", head + "走走") < 0.999
    assert scorer.f1("", head) == 0


def test_a_wrong_model(folder, tmp_path):
    with pytest.raises(StyleTransferError, match="a layer 8"):
        BertScore(folder, 8)
    with pytest.raises(StyleTransferError, match="cannot be loaded"):
        BertScore(str(tmp_path), 1)


def test_all_three_scores_are_the_authors(folder, tmp_path):
    import bert_score

    # It takes any model whose path holds "t5" for a T5, and cuts texts at the tokenizer's limit.
    BertModel.from_pretrained(folder).save_pretrained(tmp_path / "bert")
    BertTokenizer.from_pretrained(folder, model_max_length=8).save_pretrained(tmp_path / "bert")
    with contextlib.chdir(tmp_path):
        expected = [score.item() for score in bert_score.score(["偷钱包"], ["男子偷走手机"], "bert", 2)]
    assert BertScore(folder, 2).scores("偷钱包", "男子偷走手机") == pytest.approx(expected, abs=1e-5)
