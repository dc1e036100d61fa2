import re

import pytest
import torch

from sc2_core.backbones.base import OneByOne, Scores
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.decoding.search import Row, choose, generate
from sc2_core.engine import Passage, Request, Span
from sc2_core.errors import StyleTransferError
from sc2_core.text.characters import CharacterTokenizer

TOKENIZER = CharacterTokenizer("ab", ("money", "name"))
PAD, START, END, A, B, SENTENCE, OTHER, MONEY, NAME = range(9)
PASSAGE = Passage("a张某b500元𠮷", (Span(1, 3, "name"), Span(4, 8, "money")))


class Stubborn:
    """A decoder with the same order of preference at every step."""

    def __init__(self, *preferred):
        self.logits = torch.full((9,), -torch.inf)
        self.logits[list(preferred)] = -torch.arange(len(preferred)).float()

    def read(self, tokens):
        return Scores(self.logits.expand(len(tokens.ids), 1, -1))

    def keep(self, rows):
        pass


def decode(decoder, passages, max_tokens=20):
    texts = [TOKENIZER.encode(passage) for passage in passages]
    constraint = SlotConstraint(Batch.of(texts, PAD), TOKENIZER.special, TOKENIZER.unwritable())
    rows = [Row(0, 1, max_tokens)] * len(texts)
    return generate(OneByOne(decoder), constraint, rows, TOKENIZER.special, torch.device("cpu"))


@pytest.mark.parametrize("preferred", [(END,), (MONEY,), (PAD, START, SENTENCE, OTHER, MONEY, NAME, END, A)])
def test_every_slot_is_written_once_and_in_order_whatever_the_model_prefers(preferred):
    outputs = decode(Stubborn(*preferred), [Passage("ab"), PASSAGE, Passage("𠮷a")])
    assert outputs == [[], [NAME, MONEY, OTHER], [OTHER]]


def test_a_row_that_does_not_end_is_none_and_never_cut_short():
    assert decode(Stubborn(A, END), [PASSAGE]) == [None]
    assert decode(Stubborn(END), [PASSAGE, Passage("𠮷")], max_tokens=2) == [None, [OTHER]]
    assert decode(Stubborn(END), [PASSAGE], max_tokens=3) == [[NAME, MONEY, OTHER]]


@pytest.mark.parametrize(("min_p", "counts"), [(1, [0, 90, 0]), (0.4, [0, 60, 30]), (0.1, [9, 54, 27])])
def test_min_p_samples_in_proportion_among_the_likely(min_p, counts):
    uniform = (torch.arange(90) + 0.5) / 90
    tokens = choose(torch.tensor([0.1, 0.6, 0.3]).log().expand(90, -1), torch.full((90,), min_p), uniform)
    assert tokens.bincount(minlength=3).tolist() == counts


def test_merged_logits_add_up_each_tokens_copies():
    vocabulary, pointer = torch.tensor([[[1.0, 2.0, 3.0]]]).log(), torch.tensor([[[4.0, 5.0, 6.0, 0.0]]]).log()
    merged = Scores(vocabulary, pointer, torch.tensor([[2, 1, 2, 0]])).merged()
    assert merged.exp().flatten().tolist() == pytest.approx([1, 2 + 5, 3 + 4 + 6])


@pytest.mark.parametrize("favour", [1.5, 2.5])
def test_guessing_changes_no_sample_and_saves_passes(new_trainee, corpora, passages, favour):
    engine = new_trainee(sampling={"min_p": 0.05}).eval().engine
    decoder = engine.network.backbone.decoder
    with torch.no_grad():
        # Some guesses must be wrong, and a stale key in the cache must show.
        decoder.favour.bias.fill_(favour)
        for attention in (decoder.layers[0].own, decoder.layers[0].cross):
            attention.output.weight.mul_(30)
    passes = []
    decoder.norm.register_forward_hook(lambda *_: passes.append(engine.speculative))
    requests = [Request(passage, seed) for seed, passage in enumerate([*passages * 8, *corpora()["lay"].training])]
    guessed = engine.rewrite(requests, "court", "lay")
    engine.speculative = False
    assert guessed == engine.rewrite(requests, "court", "lay")
    assert sum(text not in (None, request.passage.text) for text, request in zip(guessed, requests, strict=True)) > 5
    assert passes.count(True) < passes.count(False)


def test_spans_and_unknown_characters_come_out_whole_from_an_untrained_model(trainee, monkeypatch):
    network, special = trainee.engine.network, trainee.engine.tokenizer.special
    if hasattr(network.backbone, "decoder"):
        # An untrained copy head would only copy.
        network.backbone.decoder.favour.bias.data.zero_()
    # Random weights would seldom end in time.
    eagerness = torch.zeros(special.size).index_fill(
        0, torch.tensor([special.end, *range(special.first_slot, special.size)]), 1.5
    )
    owner = getattr(network.backbone, "decoder", network.backbone)
    project = owner.project
    monkeypatch.setattr(owner, "project", lambda states: 0.3 * project(states) + eagerness)
    passage = Passage("山张某𠮷😀水36，564元矣。", (Span(1, 3, "name"), Span(6, 13, "money")))
    rewrites = trainee.engine.rewrite([Request(passage, seed, attempt=1) for seed in range(30)], "court", "lay")
    ended = [text for text in rewrites if text is not None]
    assert len(set(ended)) > 1
    for text in ended:
        assert re.findall("张某|𠮷😀|36，564元|[张某𠮷😀元<⁇]", text) == ["张某", "𠮷😀", "36，564元"]


def test_an_unknown_style_is_named_with_the_known_ones(new_trainee):
    engine = new_trainee(styles=3).engine
    assert engine.rewrite([], "court", "verse") == []
    with pytest.raises(StyleTransferError, match="unknown style 'legal': this model knows court, lay, verse"):
        engine.rewrite([], "legal", "lay")
