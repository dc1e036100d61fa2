"""SC2's equations, each against numbers worked out here or a plain loop."""

import math
import random

import pytest
import torch
from torch.testing import assert_close

from sc2_core.backbones.base import Memory, Scores
from sc2_core.batch import Batch
from sc2_core.engine import Passage
from sc2_core.layers import Attention, Rotation, Shape
from sc2_core.sc2 import losses
from sc2_core.sc2.classifier import Verdict
from sc2_core.sc2.nar import swapped_order
from sc2_core.sc2.weigher import Weigher
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.stage import Stage


def mask_of(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def batch(*rows):
    return Batch.of([Encoded(row, [0] * len(row), []) for row in rows], pad=0)


@pytest.mark.parametrize("reach", [0, 1, 2])
def test_eq1_style_score(reach):
    weigher, words, style, lengths = Weigher(4, reach, 0.5), torch.randn(2, 5, 4), torch.randn(2, 4), (5, 3)
    scores = weigher.style_score(words, mask_of(*lengths), style)
    for row, length in enumerate(lengths):
        for i in range(length):
            window = [words[row, j] if 0 <= j < length else torch.zeros(4) for j in range(i - reach, i + reach + 1)]
            feature = (weigher.convolution.weight @ torch.cat(window) + weigher.convolution.bias).clamp(min=0)
            assert_close(scores[row, i], 0.5 * feature @ weigher.style_bilinear @ style[row])


def test_eq2_content_score():
    weigher, words, sentences, counts = Weigher(4, 1, 0.5), torch.randn(2, 5, 4), torch.randn(2, 3, 4), (3, 2)
    scores = weigher.content_score(words, sentences, mask_of(*counts))
    for row, count in enumerate(counts):
        for i in range(5):
            relevance = [0.5 * (words[row, i] @ weigher.content_bilinear @ e).item() for e in sentences[row, :count]]
            expected = sum(math.exp(r) * r for r in relevance) / sum(map(math.exp, relevance))
            assert scores[row, i].item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("weigh_content", "content_share"), [(True, 3 / 5), (False, 1 / 3)])
def test_eq3_scales_a_word_by_its_content_share(weigh_content, content_share):
    """The style score is ln 2 and the content score ln 3. Without the latter, the share is 1 - sigmoid(ln 2)."""
    weigher = Weigher(1, 0, 1.0, weigh_content)
    for name, parameter in weigher.named_parameters():
        parameter.data.fill_(0 if name.endswith("bias") else 1)
    word, sentence, style = (
        torch.tensor([[[2.0]]]),
        torch.tensor([[[math.log(3) / 2]]]),
        torch.tensor([[math.log(2) / 2]]),
    )
    weighed, log_shares = weigher(word, mask_of(1), sentence, mask_of(1), style)
    assert log_shares.exp().flatten().tolist() == pytest.approx([1 - content_share, content_share])
    assert weighed.item() == pytest.approx(2 * content_share)


def test_content_and_eq4_against_a_loop_over_the_text_with_its_sentence_tokens(trainee, passages, batch_of):
    model, source = trainee.engine.network, batch_of(trainee, passages[:1])
    ids, units, marked = source.ids[0].tolist(), source.units[0].tolist(), []
    for token, unit, following in zip(ids, units, [*units[1:], None], strict=True):
        marked += [token] if unit == following else [token, model.special.sentence]
    marked = torch.tensor([marked])
    is_word, everything = marked[0] != model.special.sentence, torch.ones_like(marked, dtype=torch.bool)
    assert (~is_word).sum() == 3

    states = model.backbone.encode(model.backbone.source_embedding(marked), everything)
    for weigher, refiner in zip(model.weighers, model.refiners, strict=True):
        words, _ = weigher(states[:, is_word], source.mask, states[:, ~is_word], mask_of(3), model.styles.weight[:1])
        states = states.masked_scatter(is_word[None, :, None], words)
        states = refiner(states, Rotation.along(states, model.backbone.shape), everything[:, None])
    content = model.content(source, torch.tensor([0]))
    assert_close(content.words, states[:, is_word], atol=1e-4, rtol=1e-4)

    joined = torch.cat([model.styles.weight[None, 1:], content.words], 1)
    expected = model.fusion(joined, mask_of(len(ids) + 1)[:, None])
    assert_close(model.fuse(content, torch.tensor([1])).states, expected)


def test_eq5_a_token_is_scored_from_earlier_tokens_only(trainee, batch_of):
    model, style = trainee.engine.network, torch.tensor([0])
    one, other = (batch_of(trainee, [Passage(text)]) for text in ("山水风云矣。", "山水花云矣。"))
    memory = model.fuse(model.content(one, style), style)
    place = int((one.ids != other.ids).nonzero()[0, 1])
    first, second = (model.follow(memory, target).probabilities()[0] for target in (one, other))
    assert_close(first[: place + 1], second[: place + 1])
    assert not torch.allclose(first[place + 1], second[place + 1], atol=1e-5)


def test_eq6_swaps_real_tokens_at_the_given_rate():
    mask = mask_of(6, 3, 1)
    assert swapped_order(mask, 0, 2, random.Random(0)).tolist() == [list(range(6))] * 3
    for order, length in zip(swapped_order(mask, 1, 2, random.Random(0)).tolist(), (6, 3, 1), strict=True):
        assert sorted(order[:length]) == list(range(length))
        assert order[length:] == list(range(length, 6))
    # At a low rate swaps seldom meet: each moves two tokens, by at most `reach`.
    moves = swapped_order(mask_of(20_000), 0.02, 2, random.Random(0))[0] - torch.arange(20_000)
    assert (moves != 0).sum().item() == pytest.approx(2 * 0.02 * 20_000, rel=0.15)
    assert {-2, -1, 1, 2} <= set(moves.tolist())
    assert (moves.abs() > 2).sum() < 30


def test_eq6_reads_the_swapped_states_and_attends_to_the_intact_ones(new_trainee):
    nar, states, source = new_trainee().objectives.nar, torch.randn(1, 4, 16), batch([3, 4, 5])
    order = torch.tensor([[1, 0, 2]])
    other_style = torch.cat([torch.randn(1, 1, 16), states[:, 1:]], 1)
    assert not torch.allclose(nar(Memory(states, source), order), nar(Memory(other_style, source), order), atol=1e-4)
    nar.layers = torch.nn.ModuleList()
    assert_close(nar(Memory(states, source), order), nar.norm(nar.memory_norm(states[:, [2, 1, 3]])))


def test_eq7_style_loss():
    logits = torch.tensor([[[0.2, 0.8], [0.5, 0.5]], [[0.1, 0.9], [0.99, 0.01]]]).log()
    loss = losses.style(Verdict(torch.empty(0), logits, mask_of(2, 1)), torch.tensor([1, 0]))
    assert loss.item() == pytest.approx(-math.log(0.8 * 0.5 * 0.1) / 3)


def test_eq7_consistency_loss():
    generated, source, example = torch.randn(3, 4, 5), torch.randn(3, 3, 5), torch.randn(3, 5)
    written, read, temperature = (4, 1, 2), (2, 3, 1), 0.7

    def similarity(one, other):
        return math.exp((one @ other).item() / temperature)

    expected = 0
    for row in range(3):
        for j in range(written[row]):
            sentence = generated[row, j]
            denominator = sum(similarity(sentence, negative) for negative in source[row, : read[row]])
            for positive in generated[row, :j] if j else [example[row]]:
                expected -= math.log(similarity(sentence, positive) / denominator) / written[row] / 3
    verdicts = Verdict(generated, torch.empty(0), mask_of(*written)), Verdict(source, torch.empty(0), mask_of(*read))
    assert losses.consistency(*verdicts, example, temperature).item() == pytest.approx(expected, rel=1e-5)


def test_eq8_and_eq9_are_the_mean_over_real_tokens():
    probabilities = torch.tensor([[[0.1, 0.2, 0.7], [0.3, 0.5, 0.2]], [[0.1, 0.6, 0.3], [0.01, 0.01, 0.98]]])
    loss = losses.reconstruction(Scores(probabilities.log()), batch([2, 1], [1]))
    assert loss.item() == pytest.approx(-math.log(0.7 * 0.5 * 0.6) / 3)


def test_eq10_penalises_only_entropy_below_the_threshold():
    shares = torch.tensor([[[[0.5, 0.5], [0.01, 0.99], [0.001, 0.999]]], [[[0.99, 0.01], [0.3, 0.7], [0.001, 0.999]]]])
    entropy = 0.0560015  # -(0.01 ln 0.01 + 0.99 ln 0.99)
    loss = losses.disentanglement(shares.log(), torch.tensor([[True, True, False]]), 0.15)
    assert loss.item() == pytest.approx(2 * (0.15 - entropy) / 4, rel=1e-4)


def test_eq10_stays_finite_when_a_share_is_zero():
    scores = torch.tensor([[[[500.0, -500.0]]]], requires_grad=True)
    loss = losses.disentanglement(scores.log_softmax(-1), mask_of(1), 0.15)
    loss.backward()
    assert loss.item() == pytest.approx(0.15)
    assert scores.grad.isfinite().all()


@pytest.mark.parametrize(("consistency", "expected"), [(True, 3 + 6 + 32 + 96), (False, 3 + 2 + 32 + 96)])
def test_eq11_weighs_the_terms(consistency, expected):
    terms = {"self": 1, "cycle": 2, "document_style": 4, "consistency": 8, "nar": 16, "disentanglement": 32}
    settings = losses.LossSettings(style_weight=0.5, nar_weight=2, disentanglement_weight=3, consistency=consistency)
    assert losses.overall(terms, settings) == expected


def test_the_ending_loss_reads_only_each_rows_last_real_token():
    chances = [[[0.7, 0.1, 0.2], [0.1, 0.2, 0.7], [0.25, 0.5, 0.25]], [[0.1, 0.1, 0.8], [0.5, 0.125, 0.375], [1, 1, 1]]]
    loss = losses.ending(Scores(torch.tensor(chances).log()), batch([2, 2, 1], [2, 1]))
    assert loss.item() == pytest.approx((math.log(2) + math.log(8)) / 2)


def test_the_ending_loss_is_added_only_on_request(new_trainee, stage):
    (plain, terms), (ended, more) = (
        new_trainee(objectives=objectives).eval()(Stage(**stage("sc2")), random.Random(0))
        for objectives in ({}, {"ending_weight": 3})
    )
    assert set(more) - set(terms) == {"sc2/ending"}
    assert more["sc2/ending"] > 0
    assert_close(ended, plain + 3 * more["sc2/ending"])


def test_a_soft_sample_embeds_as_the_expected_embedding():
    table = torch.nn.Embedding.from_pretrained(torch.tensor([[0.0], [10.0], [100.0]]))
    sample = batch([1, 1]).sampled(torch.tensor([[[0.1, 0.2, 0.7], [0.5, 0.4, 0.1]]]))
    assert sample.ids.tolist() == [[2, 0]]
    assert sample.embed(table).flatten().tolist() == pytest.approx([72, 14])
    assert sample.shifted(start=1).embed(table).flatten().tolist() == pytest.approx([10, 72])


def test_the_copy_head_shares_one_softmax_with_the_vocabulary():
    vocabulary, pointer = torch.tensor([[[1.0, 2.0, 3.0]] * 3]).log(), torch.tensor([[[4.0, 5.0, 5.0, 0.0]] * 3]).log()
    scores = Scores(vocabulary, pointer, torch.tensor([[2, 1, 2, 0]]))
    expected = [1 / 20, (2 + 5) / 20, (3 + 4 + 5) / 20]
    assert scores.probabilities()[0, 0].tolist() == pytest.approx(expected)
    assert scores.log_probability(torch.tensor([[0, 1, 2]])).exp()[0].tolist() == pytest.approx(expected)


def test_attention_sees_distances_and_not_places():
    shape = Shape(8, 2, 0)
    attention, states = Attention(shape), 3 * torch.randn(1, 3, 8)

    def attend(*positions):
        rotation = Rotation(torch.tensor([positions]), shape)
        return attention(states, rotation, attention.keys_values(states, rotation), None)

    assert_close(attend(0, 1, 2), attend(7, 8, 9))
    assert not torch.allclose(attend(0, 1, 2), attend(0, 2, 4), atol=1e-4)
