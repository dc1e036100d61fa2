"""Makes the added texts of an experiment's conditions. Models and rewrites are kept, so a stopped run goes on."""

import hashlib
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from augment.benchmark.eda import eda
from augment.benchmark.experiment import Augmenter
from augment.benchmark.rewrites import rewritten
from augment.transfer.engines import TRAINED, EngineChoice, load_rewriter
from augment.transfer.lexicon import Lexicon
from augment.transfer.rewriter import TransferSettings
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.data.record import Record

Pairs = list[tuple[Record, Record]]


def check_model(augmenter: Augmenter) -> None:
    """Raises now what loading the augmenter's model would raise later."""
    if augmenter.engine in TRAINED and not augmenter.recipe:
        load_rewriter(EngineChoice(augmenter.engine, augmenter.model), TransferSettings())


def trained(augmenter: Augmenter, store: Path, on_step: Callable[[int, int], None]) -> Augmenter:
    """The augmenter with the model that its recipe gives."""
    if not augmenter.recipe:
        return augmenter
    from augment.config import config_path
    from augment.recipes.recipe import read_recipe
    from augment.recipes.train import train_model, uses_lexicon

    path, lexicon = config_path(augmenter.recipe, "recipes"), Lexicon.load()
    recipe = read_recipe(path)
    settings = recipe.settings.model_dump_json(exclude_defaults=True)
    if recipe.method.engine.name != "sc2" or not recipe.legal:
        settings += f"{recipe.method.engine.name} {recipe.legal}"
    if uses_lexicon(recipe, list(augmenter.corpus), has_pairs=False):
        settings += lexicon.digest + recipe.teacher.model_dump_json()
    digest = hashlib.sha256(settings.encode())
    for style, files in augmenter.corpus.items():
        for record in (record for file in files for record in read_records(file)):
            digest.update(ascii((style, record.text)).encode())
    folder, steps = store / f"{path.stem}-{digest.hexdigest()[:16]}", recipe.settings.training.steps
    # The model card is written last.
    if not (folder / "README.md").exists():
        train_model(recipe, augmenter.corpus, folder, ReadOptions(), lexicon, lambda step, _: on_step(step, steps))
    return augmenter.model_copy(update={"model": folder})


def augmented(
    augmenter: Augmenter,
    facts: Sequence[Record],
    seed: int,
    store: Path,
    workers: int,
    on_facts: Callable[[int, int], None],
) -> Pairs:
    """Each added text after its source."""
    seed = seed if augmenter.seed is None else augmenter.seed
    if augmenter.hint:
        hinted = [_hinted(fact) for fact in facts]
        sources = {id(one): fact for one, fact in zip(hinted, facts, strict=True)}
        pairs = augmented(augmenter.model_copy(update={"hint": False}), hinted, seed, store, workers, on_facts)
        return [(sources[id(one)], text) for one, text in pairs]
    if augmenter.engine == "duplicate":
        return [(fact, fact) for fact in facts]
    if augmenter.engine == "eda":
        return [
            (fact, fact.model_copy(update={"text": eda(fact.text, random.Random(f"{seed} {variant} {fact.text}"))}))
            for fact in facts
            for variant in range(augmenter.variants)
        ]
    choice = EngineChoice(augmenter.engine, augmenter.model)
    return rewritten(facts, choice, TransferSettings(variants=augmenter.variants, seed=seed), store, workers, on_facts)


def _hinted(fact: Record) -> Record:
    """The hint goes first, where no cut of an evidence list takes it along."""
    return fact.model_copy(update={"text": f"被告人涉嫌{'、'.join(fact.charges)}。{fact.text}"})
