"""Padding, batch order and the key-value cache change nothing."""

import random
from dataclasses import replace
from functools import partial

import pytest
import torch

from sc2_core.batch import Batch
from sc2_core.engine import Passage, Request

assert_close = partial(torch.testing.assert_close, atol=1e-4, rtol=1e-4)


def outputs(trainee, source, style):
    """Each row's output from every part of the model, without its padding."""
    objectives, model = trainee.objectives, trainee.engine.network
    content = model.content(source, style)
    memory = model.fuse(content, 1 - style)
    by_token = {
        "content": content.words,
        "shares": content.log_shares.permute(1, 2, 0, 3),
        "fused": memory.states[:, 1:],
        "autoregressive": model.follow(memory, source).probabilities(),
        "parallel": objectives.nar(memory, torch.arange(source.ids.shape[1]).expand_as(source.ids)),
    }
    documents, sentences = objectives.document_classifier(source), objectives.sentence_classifier(source)
    return [
        {name: value[row, mask] for name, value in by_token.items()}
        | {"document": documents.logits[row], "sentences": sentences.vectors[row, sentences.mask[row]]}
        for row, mask in enumerate(source.mask)
    ]


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 2, 0]])
def test_a_row_is_the_same_alone_and_in_a_batch(trainee, passages, batch_of, order):
    styles = torch.tensor([0, 1, 1])
    source = batch_of(trainee, [passages[index] for index in order])
    # Real tokens as padding: only the mask may tell them apart.
    source = replace(source, ids=torch.where(source.mask, source.ids, source.ids[:, 1:2]))
    for index, together in zip(order, outputs(trainee, source, styles[order]), strict=True):
        assert_close(together, outputs(trainee, batch_of(trainee, [passages[index]]), styles[index, None])[0])


def test_attention_for_training_equals_attention_for_inference(trainee, passages, batch_of):
    source, styles = batch_of(trainee, passages), torch.tensor([0, 1, 1])
    with torch.no_grad():
        inference = outputs(trainee, source, styles)
    assert_close(outputs(trainee, source, styles), inference)


def test_every_loss_is_the_same_with_more_padding_and_in_another_order(new_trainee, passages, batch_of):
    trainee = new_trainee(objectives={"swap_probability": 0, "entropy_threshold": 0.69})
    source, style = batch_of(trainee, passages), torch.tensor([0, 1, 1])
    examples = batch_of(trainee, [Passage("山啦。"), Passage("风云花矣。"), Passage("草鸟矣。")])

    def terms(order, padding):
        def changed(batch):
            return Batch(
                *(torch.nn.functional.pad(t[order], (0, padding)) for t in (batch.ids, batch.mask, batch.units))
            )

        return trainee.objectives.sc2(
            changed(source), style[order], changed(examples), 1 - style[order], random.Random(0)
        )

    assert_close(terms([2, 0, 1], 3), terms([0, 1, 2], 0))


def test_the_sentence_classifier_judges_a_sentence_apart_from_its_neighbours(new_trainee, batch_of):
    trainee = new_trainee()
    texts = batch_of(trainee, [Passage("山矣。风云啦。鱼矣。"), Passage("花草鸟啦。风云啦。")])
    other = batch_of(trainee, [Passage("花草鸟啦。风云啦。水矣。")])
    classifier = trainee.objectives.sentence_classifier
    assert_close(classifier(texts).logits[0, 1], classifier(other).logits[0, 1])
    assert classifier(texts).mask.tolist() == [[True, True, True], [True, True, False]]
    assert trainee.objectives.document_classifier(texts).logits.shape == (2, 1, 2)


@pytest.mark.parametrize("stride", [1, 3])
@torch.no_grad()
def test_cached_decoding_equals_one_pass_even_as_rows_are_dropped(trainee, passages, batch_of, stride):
    model, style = trainee.engine.network, torch.tensor([0, 1, 1])
    source = batch_of(trainee, passages)
    target = batch_of(trainee, [passages[0], Passage("鱼花鱼啦。山水风云。"), Passage("云𠮷山风矣。花鸟啦。")])
    memory = model.fuse(model.content(source, style), 1 - style)
    expected, read = model.follow(memory, target).probabilities(), target.shifted(model.special.start)
    decoding, rows = model.backbone.start(memory), torch.arange(3)
    for step in range(0, read.ids.shape[1], stride):
        if step == 6:
            rows = torch.tensor([2, 0])
            decoding.keep(rows)
        steps = slice(step, step + stride)
        scores = decoding.read(Batch(read.ids[rows, steps], read.mask[rows, steps], read.units[rows, steps]))
        assert_close(scores.probabilities(), expected[rows, steps])


@pytest.mark.parametrize("attempt", [0, 1])
def test_a_rewrite_does_not_depend_on_the_other_requests(new_trainee, passages, attempt, monkeypatch):
    rewrite = partial(new_trainee().eval().engine.rewrite, source="court", target="lay")
    requests = [Request(passage, seed, attempt) for seed, passage in enumerate(passages * 2)]
    alone = [rewrite([request])[0] for request in requests]
    assert len(set(alone) - {None}) >= 3
    assert rewrite(requests) == alone
    assert rewrite(requests[::-1]) == alone[::-1]
    monkeypatch.setattr("sc2_core.network_engine._BATCH_TOKENS", 30)
    assert rewrite(requests) == alone
