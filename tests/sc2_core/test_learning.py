"""SC2's own losses teach a style from corpora that are not parallel."""

from itertools import permutations

import pytest

from sc2_core.engine import Request
from sc2_core.methods import load_engine
from sc2_core.sc2.trainee import Sc2Trainee
from sc2_core.training.loop import train

MARKS = {"court": "矣", "lay": "啦", "verse": "兮"}


@pytest.mark.parametrize(("styles", "steps"), [(2, 160), (3, 220)])
def test_it_learns_every_direction_and_keeps_the_content(tiny_settings, corpora, stage, tmp_path, styles, steps):
    settings = tiny_settings(
        backbone={"kind": "compact", "width": 32, "heads": 2, "hidden": 64, "decoder_layers": 1},
        model={"weigher_layers": 1},
        objectives={"style_weight": 1, "swap_probability": 0.1},
        noise=0.15,
        stages=[
            stage("classifiers", 40, batch_size=12, learning_rate=1e-2),
            stage("denoise", 120, batch_size=12),
            stage("sc2", steps, batch_size=12, warmup=10, decay=0.3),
        ],
    )
    texts = corpora(styles, size=200)
    train(Sc2Trainee(settings, texts), settings.training, tmp_path, lambda *_: None)

    def accuracy(folder, source, target):
        passages = texts[source].validation
        rewrites = load_engine(folder).rewrite([Request(passage) for passage in passages], source, target)
        expected = [passage.text.replace(MARKS[source], MARKS[target]) for passage in passages]
        return sum(one == other for one, other in zip(rewrites, expected, strict=True)) / len(passages)

    directions = list(permutations(texts, 2))
    assert min(accuracy(tmp_path, *direction) for direction in directions) >= 0.8
    assert min(accuracy(tmp_path / "stages" / "denoise", *direction) for direction in directions) < 0.5
