"""The model card that training leaves beside the weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from augment.recipes.recipe import Recipe
from sc2_core.training.data import Corpus

_CARD = """# {title} style transfer model

{about}

Use it with `augment transfer INPUT --out FILE --model FOLDER`. It has {parameters:,} parameters.

## What it learned from

| Style | Files | Passages | Characters |
|---|---|---|---|
{corpora}

A tenth of each file, chosen by a hash of the text, was held out of training and of the vocabulary.
{teacher}
| Stage | Objectives | Steps | Batch |
|---|---|---|---|
{stages}

## Limits

It rewrites passages of up to {length} characters, one at a time, and sees no charge. It can change the meaning of a
passage in ways that the fact guard does not see. A rewrite is training data, not an account of a case.
"""


def model_card(
    recipe: Recipe,
    files: Mapping[str, Sequence[Path]],
    corpora: Mapping[str, Corpus],
    parameters: int,
    teacher: str | None,
) -> str:
    rows = [
        (style, ", ".join(f"`{path.name}`" for path in files[style]), [len(p.text) for p in corpus.training])
        for style, corpus in corpora.items()
    ]
    return _CARD.format(
        title=recipe.method.engine.title,
        about=recipe.about.strip(),
        parameters=parameters,
        corpora="\n".join(f"| {style} | {names} | {len(sizes):,} | {sum(sizes):,} |" for style, names, sizes in rows),
        teacher=f"The objective `{recipe.settings.TAUGHT}` learned from {teacher}.\n" if teacher else "",
        stages="\n".join(
            f"| {stage.name} | {', '.join(f'{name} × {weight:g}' for name, weight in stage.objectives.items())} "
            f"| {stage.steps:,} | {stage.batch_size} |"
            for stage in recipe.settings.training.stages
        ),
        length=recipe.settings.model.passage_length,
    )
