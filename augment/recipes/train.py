"""Trains an SC2 or StoryTrans model by a recipe."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from accelerate import PartialState

from augment.facts.find import KINDS
from augment.recipes.card import model_card
from augment.recipes.corpus import prepare
from augment.recipes.recipe import AnyRecipe, Recipe
from augment.recipes.teacher import LexiconTeacher
from augment.transfer.lexicon import Lexicon
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.errors import InputError
from sc2_core.baselines.storytrans.trainee import StoryTransTrainee
from sc2_core.sc2.trainee import Sc2Trainee
from sc2_core.training.loop import CHECKPOINT, LOG, Report, train


def train_model(
    recipe: AnyRecipe,
    files: Mapping[str, Sequence[Path]],
    out: Path,
    options: ReadOptions,
    lexicon: Lexicon,
    on_step: Callable[[int, Report | None], None],
) -> None:
    """`files` holds the corpora of each style. A run that `out` already holds goes on from its checkpoint."""
    _check_folder(out)
    guided = recipe.training.uses("distil")
    if guided and not {LexiconTeacher.source, LexiconTeacher.target} <= files.keys():
        raise InputError("this recipe's teacher rewrites plls as lay; give --corpus plls=FILE and --corpus lay=FILE")
    corpora = {
        style: prepare((record.text for path in paths for record in read_records(path, options)), style, recipe)
        for style, paths in files.items()
    }
    slot_kinds, teacher = KINDS if recipe.legal else (), None
    trainee: Sc2Trainee | StoryTransTrainee
    if isinstance(recipe, Recipe):
        teacher = LexiconTeacher(corpora[LexiconTeacher.source], lexicon, recipe.teacher) if guided else None
        trainee = Sc2Trainee(recipe, corpora, slot_kinds, teacher)
    else:
        trainee = StoryTransTrainee(recipe, corpora, slot_kinds)
    train(trainee, recipe.training, out, on_step)
    if not PartialState().is_main_process:
        return
    parameters = sum(parameter.numel() for parameter in trainee.engine.network.parameters())
    card = model_card(recipe, files, corpora, parameters, teacher.summary if teacher else None)
    (out / "README.md").write_text(card, encoding="utf-8")


def _check_folder(out: Path) -> None:
    if out.is_file():
        raise InputError("this is a file; name a folder to write", out)
    names = {entry.name for entry in out.iterdir()} if out.exists() else set()
    # A run that was killed before its first checkpoint has left only its log, and perhaps a part of that checkpoint.
    if CHECKPOINT not in names and any(name != LOG and Path(CHECKPOINT).stem not in name for name in names):
        raise InputError("the folder holds other files and no run to resume; name a new or empty one", out)
