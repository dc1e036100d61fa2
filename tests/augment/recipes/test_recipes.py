import random
from pathlib import Path

import pytest

import augment
from augment.config import config_path
from augment.facts.find import find_facts
from augment.recipes.corpus import prepare
from augment.recipes.holdout import is_held_out
from augment.recipes.recipe import TeacherSettings, read_recipe
from augment.recipes.teacher import LexiconTeacher
from augment.transfer.lexicon import Lexicon
from charge_prediction.errors import InputError
from sc2_core.engine import Passage
from sc2_core.training.data import Corpus

RECIPES = sorted((Path(augment.__file__).parent / "configs" / "recipes").glob("*.yaml"))


def recipe(name):
    return read_recipe(config_path(name, "recipes"))


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_every_bundled_recipe_ends_with_its_methods_losses(path):
    bundled = recipe(path.stem)
    own = {"sc2": "sc2", "styins": "styins", "stylelm": "restore"}.get(bundled.method.engine.name, "transfer")
    assert own in bundled.settings.training.stages[-1].objectives


def test_a_recipe_extends_another_key_by_key(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: stories-sc2\nobjectives: {nar_layers: 2}")
    (tmp_path / "heir.yaml").write_text("extends: base.yaml\nobjectives: {swap_reach: 3}")
    losses = recipe(str(tmp_path / "heir.yaml")).settings.objectives
    assert (losses.style_weight, losses.nar_layers, losses.swap_reach) == (0.001, 2, 3)
    (tmp_path / "base.yaml").write_text("extends: heir.yaml")
    with pytest.raises(InputError, match="extends itself"):
        recipe(str(tmp_path / "heir.yaml"))


def test_table_5_differs_from_the_papers_recipe_by_one_switch():
    paper = recipe("stories-sc2").settings.model_dump()
    for name, part, key in [("no-jscw", "model", "weigh_content"), ("no-consistency", "objectives", "consistency")]:
        assert recipe(f"stories-sc2-{name}").settings.model_dump() == paper | {part: paper[part] | {key: False}}


def test_the_papers_recipe_has_the_papers_settings_and_no_teacher():
    paper = recipe("legal-paper").settings
    losses, last = paper.objectives, paper.training.stages[-1]
    assert (losses.style_weight, losses.nar_weight, losses.disentanglement_weight) == (0.05, 1, 1)
    assert (losses.swap_probability, losses.swap_reach, losses.entropy_threshold) == (0.3, 2, 0.15)
    assert (last.objectives, last.batch_size, last.learning_rate, last.optimizer) == ({"sc2": 1}, 2, 5e-5, "adam")
    assert not any("distil" in stage.objectives for stage in paper.training.stages)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"about: x\n  bad: [", r"r\.yaml:2: not YAML"),
        (b"about: x", "training: Field required"),
        (b"engine: gpt", "engine: .*choose from sc2, styins"),
        (b"about: x\nengine: storytrans\nmodel: {weigher_layers: 1}", "model.weigher_layers: Extra"),
        (b"\xff\x00\xfe", "UTF-8"),
    ],
)
def test_a_bad_config_gets_one_message(tmp_path, content, message):
    (tmp_path / "r.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        recipe(str(tmp_path / "r.yaml"))


def test_the_held_out_tenth_is_never_trained_on():
    texts = [f"经审理查明：被告人王某窃得{number}元。" for number in range(100, 300)]
    corpus = prepare(texts + texts, "plls", recipe("legal-cpu"))
    assert [passage.text for passage in corpus.training] == [text[6:] for text in texts if not is_held_out(text)]
    assert 8 < len(corpus.validation) == 200 - len(corpus.training) < 35


def test_the_teacher_marks_the_same_facts_on_both_sides(tmp_path):
    (tmp_path / "p.tsv").write_text("窃得\t偷走了\n", encoding="utf-8")
    texts = ["王某窃得500元，", "李某窃得30元。"]
    passages = [Passage(text, tuple(find_facts(text))) for text in texts]
    lexicon = Lexicon.load([tmp_path / "p.tsv"], bundled=False)
    teacher = LexiconTeacher(Corpus(passages, passages), lexicon, TeacherSettings(written=0.2))
    rng = random.Random(0)
    pairs = [pair for _ in range(40) for pair in teacher.pairs(rng, 2, False)]
    for pair in pairs:
        source, target = ([(p.text[start:end], kind) for start, end, kind in p.protected] for p in pair)
        assert source == target
    ruled = [(source, target) for source, target in pairs if source.text[:4] in ("王某窃得", "李某窃得")]
    assert all(target.text == source.text.replace("窃得", "偷走了") for source, target in ruled)
    assert 0 < sum(source.text in texts for source, _ in ruled) < len(ruled) < len(pairs)
