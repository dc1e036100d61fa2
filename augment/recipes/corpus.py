"""Turns the texts of one style into passages to train and to validate on."""

from collections.abc import Iterable

from augment.facts.boilerplate import cut, find_boilerplate
from augment.facts.find import find_facts
from augment.recipes.holdout import is_held_out
from augment.recipes.recipe import Recipe
from charge_prediction.errors import InputError
from sc2_core.engine import Passage
from sc2_core.text.passages import split_passages
from sc2_core.training.data import Corpus


def prepare(texts: Iterable[str], style: str, recipe: Recipe) -> Corpus:
    """Passages as `augment transfer` would cut them. The held-out tenth only gives the log's validation losses."""
    passages: dict[bool, list[Passage]] = {False: [], True: []}
    for text in dict.fromkeys(texts):
        kept = cut(text, find_boilerplate(text)) if recipe.legal and style == "plls" else text
        document = split_passages(kept, find_facts(kept) if recipe.legal else (), recipe.settings.model.passage_length)
        passages[is_held_out(text)] += document.passages
    if not passages[False]:
        raise InputError(f"the style {style!r} has no text outside the held-out tenth; give it more texts")
    # A corpus of a few texts may have none in the tenth.
    return Corpus(passages[False], passages[True] or passages[False])
