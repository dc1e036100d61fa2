import math
import random

import pytest
import torch

from sc2_core.baselines.storytrans import losses
from sc2_core.baselines.storytrans.engine import StoryTransEngine
from sc2_core.baselines.storytrans.masking import MARKS as PRIVATE
from sc2_core.baselines.storytrans.masking import Frequencies, Masking
from sc2_core.baselines.storytrans.restyler import Sentences
from sc2_core.baselines.storytrans.trainee import StoryTransSettings, StoryTransTrainee
from sc2_core.batch import Batch
from sc2_core.engine import Passage, Request, Span
from sc2_core.errors import StyleTransferError
from sc2_core.text.characters import CharacterTokenizer
from sc2_core.training.data import Corpus
from sc2_core.training.loop import train
from sc2_core.training.stage import Stage

THINGS = ["手机", "汽车", "钱包", "电脑", "项链", "香烟"]
# A style is the mark that closes each sentence. The verb must pass the bottleneck; the thing is the keyword.
MARKS = {"court": "。", "lay": "！"}


def corpora():
    rng = random.Random(0)

    def passages(mark, count):
        sizes = [rng.randint(1, 2) for _ in range(count)]
        return [Passage("".join(f"{rng.choice('偷抢卖')}、{t}{mark}" for t in rng.sample(THINGS, n))) for n in sizes]

    return {style: Corpus(passages(mark, 100), passages(mark, 20)) for style, mark in MARKS.items()}


def settings(stages, **training):
    model = {"width": 32, "heads": 2, "hidden": 64, "decoder_layers": 1, "keyword_share": 1}
    training = {"stages": stages, "bf16": False} | training
    return StoryTransSettings(model=model, objectives={"classifier_width": 8}, training=training)


@pytest.fixture
def untrained(stage):
    return StoryTransTrainee(settings([stage("classifier"), stage("fill"), stage("transfer")]), corpora(), ("money",))


def test_disentanglement_compares_the_means_of_real_sentences():
    vectors = torch.tensor([[[1.0, 0], [3, 0]], [[0, 4], [99, 99]]])
    # The means are (2, 0) and (0, 4): two of four pairs differ by 4 + 16, over two dimensions, halved.
    loss = losses.disentanglement(Sentences(vectors, torch.tensor([[True, True], [True, False]])))
    assert loss.item() == pytest.approx(2 * 20 / 4 / 2 / 2)


def test_each_place_points_to_the_sentence_that_came_next():
    # The places hold the style, then C, A, B.
    assert losses.successors([2, 0, 1]) == [2, 0, 3, 1]


def test_the_order_loss_leaves_out_padding():
    odds = torch.tensor([[[1.0, 1, 2], [3, 1, 1], [1, 1, 1]], [[1, 3, 50], [1, 4, 50], [7, 8, 9]]])
    mask = torch.tensor([[True, True, True], [True, True, False]])
    expected = -math.log(2 / 4 * 3 / 5 * 1 / 3 * 3 / 4 * 1 / 5) / 5
    assert losses.sentence_order(odds.log(), mask, [[1, 0], [0]]).item() == pytest.approx(expected)


def test_each_term_has_its_own_weight():
    weights = losses.LossSettings(disentanglement_weight=2, order_weight=3, style_weight=4)
    assert losses.overall({"self": 1, "disentanglement": 10, "order": 100, "style": 1000}, weights) == 4321


def test_keywords_are_ranked_by_tf_idf():
    # 2 ln 5 > ln 10 > ln 2, and 的 is too short.
    frequencies, text = Frequencies(100, {"手机": 20, "汽车": 10, "然后": 50}), ["然后", "汽车", "手机", "的", "手机"]
    assert [frequencies.keywords(text, share) for share in (0, 0.3, 0.6)] == [set(), {"手机"}, {"手机", "汽车"}]


def test_word_counts_are_by_passage_and_hold_no_protected_text():
    passages = [Passage("北京，手机，手机，汽车", (Span(0, 2, "name"),)), Passage("北京，手机", (Span(0, 2, "name"),))]
    assert Frequencies.of(passages) == Frequencies(2, {"手机": 2})


def test_what_each_stage_reads():
    tokenizer = Masking(CharacterTokenizer("手机汽车然后。" + PRIVATE, ["money"]), Frequencies(9, {"然后": 8}), 0.6)
    phone, car, then, stop, mask, boundary, other, money, end = [3, 4], [5, 6], [7, 8], 9, 10, 11, 13, 14, 2
    text = tokenizer.masked(tokenizer.tokenizer.encode(Passage("手机5元。然后汽车\ue000。", (Span(2, 4, "money"),))))
    assert (text.keywords, text.whole.slots) == ([phone, car], ["5元", "\ue000"])
    outline = tokenizer.outline(text.sentences)
    assert outline.ids == [mask, money, stop, boundary, *then, mask, other, stop, end]
    assert outline.units == [0] * 4 + [1] * 6
    gapped = tokenizer.gapped(outline.ids, text.keywords)
    assert gapped.ids == [mask, money, stop, *then, mask, other, stop, end, *phone, boundary, *car, boundary]
    assert gapped.units == [1, 0, 0, 0, 0, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2]


@torch.no_grad()
def test_decoding_a_padded_row_step_by_step_equals_reading_it_alone_at_once(untrained):
    tokenizer, restyler = untrained.network.masking, untrained.network.restyler
    texts = [
        tokenizer.masked(untrained.engine.tokenizer.encode(Passage(text)))
        for text in ("卖、汽车。偷、偷。抢、钱包。", "偷、手机。抢。")
    ]
    both, alone = (Batch.of([tokenizer.outline(t.sentences) for t in rows], 0) for rows in (texts, texts[1:]))
    stepwise, at_once = (
        restyler.start(restyler.fuse(restyler.encode(batch), torch.ones_like(batch.ids[:, 0])))
        for batch in (both, alone)
    )
    stepwise.keep(torch.tensor([1]))
    read = alone.shifted(tokenizer.special.start)
    steps = [stepwise.read(Batch(ids, ids >= 0, ids * 0)).vocabulary for ids in read.ids.split(1, 1)]
    torch.testing.assert_close(torch.cat(steps, 1), at_once.read(read).vocabulary)


@pytest.mark.parametrize(
    ("objective", "term", "parts"),
    [
        ("transfer", "disentanglement", {"encoder"}),
        ("transfer", "order", {"encoder", "fusion", "pointer"}),
        ("transfer", "style", {"encoder", "fusion", "decoder"}),
        ("transfer", "self", {"encoder", "fusion", "decoder"}),
        ("classifier", "style", {"classifier"}),
        ("fill", "text", {"filler"}),
    ],
)
def test_each_loss_reaches_its_own_parts(untrained, stage, objective, term, parts):
    step, restyler = Stage(**stage(objective)), untrained.network.restyler
    untrained.begin(step)
    untrained(step, random.Random(0))[1][f"{objective}/{term}"].backward()
    modules = {name: getattr(restyler, name) for name in ("encoder", "fusion", "decoder")}
    modules |= {"pointer": untrained.pointer, "classifier": untrained.classifier, "filler": untrained.network.filler}
    assert {n for n, m in modules.items() if any(p.grad is not None and p.grad.any() for p in m.parameters())} == parts


@pytest.mark.parametrize(
    ("objectives", "message"),
    [(["sc2"], "unknown objective"), (["transfer", "fill"], "must come before"), (["reconstruct"], "both models")],
)
def test_stages_that_make_no_sense_are_refused(stage, objectives, message):
    with pytest.raises(ValueError, match=message):
        settings([stage(objective) for objective in objectives])


@pytest.mark.parametrize("file", ["words.json", "characters.json", "model.safetensors", "config.json"])
def test_a_damaged_folder_gets_one_line(untrained, tmp_path, file):
    untrained.export(tmp_path)
    (tmp_path / file).write_text("[]")
    with pytest.raises(StyleTransferError, match=r"\A.*(damaged model|no StoryTrans model).*\Z"):
        StoryTransEngine.load(tmp_path)


def test_a_resumed_run_equals_an_unbroken_one(stage, tmp_path):
    plan = settings([stage("classifier", 1), stage("transfer", 2, objectives={"transfer": 1, "fill": 1})])
    training = plan.training.model_copy(update={"checkpoint_every": 1})

    def run(name, on_step=lambda *_: None):
        train(StoryTransTrainee(plan, corpora()), training, tmp_path / name, on_step)
        return (tmp_path / name / "model.safetensors").read_bytes()

    with pytest.raises(ZeroDivisionError):
        run("broken", lambda step, _: 1 / (step - 2))
    assert run("broken") == run("whole")


def test_it_learns_both_directions_and_keeps_the_content(stage, tmp_path):
    plan = settings(
        [
            stage("classifier", 30, batch_size=12, learning_rate=2e-2),
            stage("fill", 100, batch_size=12, learning_rate=1e-2, decay=0.3),
            stage("reconstruct", 20, batch_size=12, learning_rate=1e-2),
            stage("transfer", 60, batch_size=12, learning_rate=5e-3, decay=0.3),
        ]
    )
    texts = corpora()
    train(StoryTransTrainee(plan, texts), plan.training, tmp_path, lambda *_: None)

    def accuracy(source, target):
        passages = texts[source].validation
        rewrites = StoryTransEngine.load(tmp_path).rewrite([Request(passage) for passage in passages], source, target)
        expected = [passage.text.replace(MARKS[source], MARKS[target]) for passage in passages]
        return sum(one == other for one, other in zip(rewrites, expected, strict=True)) / len(passages)

    assert min(accuracy("court", "lay"), accuracy("lay", "court")) >= 0.8
