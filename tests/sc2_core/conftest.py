"""Tiny models, and tiny pretrained folders that stand in for the hub."""

import io
import random

import pytest
import sentencepiece
import torch

from sc2_core.batch import Batch
from sc2_core.engine import Passage, Span
from sc2_core.sc2.trainee import Sc2Settings, Sc2Trainee
from sc2_core.training.data import Corpus

SHARED = "山水风云花草鸟鱼"
# A style is the word that closes each of its sentences.
MARKS = {"court": "矣", "lay": "啦", "verse": "兮"}
TINY = {"width": 16, "heads": 2, "hidden": 32, "decoder_layers": 1}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def corpora():
    """Makes corpora of random words, with no text of one style parallel to a text of another."""

    def make(styles=2, size=40):
        rng = random.Random(0)

        def passage(mark):
            sentences = ["".join(rng.sample(SHARED, rng.randint(2, 4))) + mark + "。" for _ in range(rng.randint(1, 2))]
            return Passage("".join(sentences))

        return {
            style: Corpus([passage(mark) for _ in range(size)], [passage(mark) for _ in range(20)])
            for style, mark in list(MARKS.items())[:styles]
        }

    return make


@pytest.fixture(scope="session")
def stage():
    def make(objective, steps=2, **changes):
        plain = {"name": objective, "objectives": {objective: 1}, "batch_size": 4, "learning_rate": 3e-3}
        return plain | {"steps": steps} | changes

    return make


@pytest.fixture(scope="session")
def tiny_settings(stage):
    def make(backbone=None, stages=None, training=None, model=None, objectives=None, **changes):
        backbone = backbone or {"kind": "compact", **TINY}
        stages = stages or [stage("classifiers"), stage("denoise"), stage("sc2")]
        return Sc2Settings(
            model={"backbone": backbone, "weigher_layers": 2, "fusion_layers": 1} | (model or {}),
            objectives={"nar_layers": 1, "classifier_width": 16} | (objectives or {}),
            training={"stages": stages, "bf16": False} | (training or {}),
            **changes,
        )

    return make


@pytest.fixture(scope="session")
def new_trainee(tiny_settings, corpora):
    def make(styles=2, teacher=None, **changes):
        return Sc2Trainee(tiny_settings(**changes), corpora(styles), ("money", "name"), teacher)

    return make


@pytest.fixture(scope="session")
def longlm_folder(tmp_path_factory):
    """A random T5 laid out as LongLM is: unknown id 0, start id 1, end id 2 and pad id 5."""
    return _t5_folder(tmp_path_factory.mktemp("longlm"), unk_id=0, bos_id=1, eos_id=2, pad_id=5)


@pytest.fixture(scope="session")
def t5_folder(tmp_path_factory):
    return _t5_folder(tmp_path_factory.mktemp("t5"), pad_id=0, eos_id=1, unk_id=2, bos_id=-1)


def _t5_folder(folder, **ids):
    from transformers import T5Config, T5ForConditionalGeneration

    model = io.BytesIO()
    lines = [SHARED + "".join(MARKS.values()) + "。，", "the cat sat on the mat.", "a rat ate 12 hats, then 2 more."]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines * 5),
        model_writer=model,
        vocab_size=48,
        hard_vocab_limit=False,
        character_coverage=1.0,
        user_defined_symbols=["<extra_id_1>", "<extra_id_2>"],
        num_threads=1,
        minloglevel=2,
        **ids,
    )
    (folder / "spiece.model").write_bytes(model.getvalue())
    torch.manual_seed(1)
    config = T5Config(
        vocab_size=56,
        d_model=16,
        d_kv=8,
        d_ff=32,
        num_layers=1,
        num_heads=2,
        pad_token_id=ids["pad_id"],
        eos_token_id=ids["eos_id"],
        decoder_start_token_id=max(0, ids["bos_id"]),
    )
    T5ForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def bert_folder(tmp_path_factory):
    """A random BERT of two layers. Its vocabulary lacks 啦."""
    from transformers import BertConfig, BertForMaskedLM

    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *SHARED, "矣", "。"]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")
    torch.manual_seed(1)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=24,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    BertForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def backbone_settings(request):
    def make(kind):
        if kind == "compact":
            return {"kind": "compact", **TINY}
        folder = str(request.getfixturevalue(f"{kind}_folder"))
        return {
            "bert": {"kind": "bert", "pretrained": folder, **TINY},
            "t5": {"kind": "t5", "pretrained": folder},
            "longlm": {"kind": "t5", "pretrained": folder, "pad_id": 5, "start_id": 1, "end_id": 2},
        }[kind]

    return make


@pytest.fixture(params=["compact", "bert", "t5", "longlm"])
def trainee(request, new_trainee, backbone_settings):
    """An untrained model on each backbone, without dropout."""
    made = new_trainee(backbone=backbone_settings(request.param)).eval()
    # New layers start close to the identity, where a leak through attention would be too small to see.
    with torch.no_grad():
        for name, parameter in made.named_parameters():
            if name.endswith("output.weight"):
                parameter.mul_(10)
    return made


@pytest.fixture
def passages():
    """Three lengths; three, one and two sentences; protected spans and an unknown character."""
    return [
        Passage("山水500元风云矣。花草矣。张某鸟鱼山水矣。", (Span(2, 6, "money"), Span(14, 16, "name"))),
        Passage("鱼啦。"),
        Passage("云𠮷风啦。草花鸟啦。"),
    ]


@pytest.fixture(scope="session")
def batch_of():
    def make(trainee, passages):
        tokenizer = trainee.engine.tokenizer
        return Batch.of([tokenizer.encode(passage) for passage in passages], tokenizer.special.pad)

    return make
