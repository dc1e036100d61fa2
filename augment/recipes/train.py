"""Trains a model by a recipe."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from accelerate import PartialState

from augment.facts.find import KINDS
from augment.recipes.card import model_card
from augment.recipes.corpus import prepare
from augment.recipes.pairs import read_pairs
from augment.recipes.recipe import Recipe
from augment.recipes.teacher import LexiconTeacher
from augment.transfer.lexicon import Lexicon
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.errors import InputError
from sc2_core.training.data import Teacher
from sc2_core.training.loop import CHECKPOINT, LOG, Report, train


def train_model(
    recipe: Recipe,
    files: Mapping[str, Sequence[Path]],
    out: Path,
    options: ReadOptions,
    lexicon: Lexicon,
    on_step: Callable[[int, Report | None], None],
    pairs: Sequence[Path] = (),
) -> str | None:
    """`files` holds the corpora of each style. A run that `out` already holds goes on from its checkpoint.

    Gives what the teacher was made of, if there was one.
    """
    _check_folder(out)
    settings, by_lexicon = recipe.settings, uses_lexicon(recipe, list(files), bool(pairs))
    texts = {style: [r.text for path in paths for r in read_records(path, options)] for style, paths in files.items()}
    source, target = (LexiconTeacher.source, LexiconTeacher.target) if by_lexicon else [*files, ""][:2]
    given = read_pairs(pairs, source, target, texts[source], options, recipe.legal) if pairs and target else None
    corpora = {style: prepare(texts.pop(style), style, recipe) for style in files}
    teacher: Teacher | None = LexiconTeacher(corpora[source], lexicon, recipe.teacher, given) if by_lexicon else given
    trainee = recipe.method.trainee(settings, corpora, KINDS if recipe.legal else (), teacher)
    train(trainee, settings.training, out, on_step)
    summary = teacher.summary if teacher else None
    if PartialState().is_main_process:
        parameters = sum(parameter.numel() for parameter in trainee.engine.network.parameters())
        (out / "README.md").write_text(model_card(recipe, files, corpora, parameters, summary), encoding="utf-8")
    return summary


def uses_lexicon(recipe: Recipe, styles: Sequence[str], has_pairs: bool) -> bool:
    """Whether the lexicon is the teacher, or a part of it. Raises if the recipe and its inputs do not go together."""
    if not recipe.settings.needs_teacher:
        if has_pairs:
            raise InputError("this recipe learns nothing from pairs; leave out --pairs, or choose a guided recipe")
        return False
    by_lexicon = {LexiconTeacher.source, LexiconTeacher.target} <= set(styles)
    if not by_lexicon and not has_pairs:
        raise InputError("this recipe needs a teacher; give --pairs FILE, or --corpus plls=FILE and --corpus lay=FILE")
    return by_lexicon


def _check_folder(out: Path) -> None:
    if out.is_file():
        raise InputError("this is a file; name a folder to write", out)
    names = {entry.name for entry in out.iterdir()} if out.exists() else set()
    # A run that was killed before its first checkpoint has left only its log, and perhaps a part of that checkpoint.
    if CHECKPOINT not in names and any(name != LOG and Path(CHECKPOINT).stem not in name for name in names):
        raise InputError("the folder holds other files and no run to resume; name a new or empty one", out)
