"""Makes the added texts of an experiment's conditions. Models and rewrites are kept, so a stopped run goes on."""

import hashlib
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from augment.benchmark.eda import eda
from augment.benchmark.experiment import Augmenter
from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.lexicon import Lexicon
from augment.transfer.provenance import pair_with_sources
from augment.transfer.rewriter import TransferSettings
from augment.transfer.stream import transfer
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import write_records

Pairs = list[tuple[Record, Record]]


def trained(augmenter: Augmenter, folder: Path, on_step: Callable[[int, int], None]) -> Augmenter:
    """The augmenter with the model that its recipe gives."""
    if not augmenter.recipe:
        return augmenter
    from augment.config import config_path
    from augment.recipes.recipe import read_recipe
    from augment.recipes.train import train_model

    recipe = read_recipe(config_path(augmenter.recipe, "recipes"))
    steps = recipe.training.steps
    train_model(recipe, augmenter.corpus, folder, ReadOptions(), Lexicon.load(), lambda step, _: on_step(step, steps))
    return augmenter.model_copy(update={"model": folder})


def augmented(augmenter: Augmenter, facts: Sequence[Record], seed: int, store: Path, workers: int) -> Pairs:
    """Each added text after its source."""
    if augmenter.engine == "duplicate":
        return [(fact, fact) for fact in facts]
    if augmenter.engine == "eda":
        return [
            (fact, fact.model_copy(update={"text": eda(fact.text, random.Random(f"{seed} {variant} {fact.text}"))}))
            for fact in facts
            for variant in range(augmenter.variants)
        ]
    choice, settings = (
        EngineChoice(augmenter.engine, augmenter.model),
        TransferSettings(variants=augmenter.variants, seed=seed),
    )
    # The lexicon is part of the guard, whichever the engine.
    makers = load_rewriter(choice, settings).engine.model, Lexicon.load().digest, settings
    key = hashlib.sha256(ascii((makers, [(fact.text, fact.charges) for fact in facts])).encode()).hexdigest()[:16]
    path = store / f"{augmenter.engine}-{key}.jsonl"
    if not path.exists():
        write_records(path, transfer(facts, choice, settings, workers))
    return list(pair_with_sources(read_records(path), facts))
