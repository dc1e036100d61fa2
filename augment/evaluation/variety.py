"""Whether rewrites differ from their sources, and a fact's variants from one another."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from augment.evaluation.pairs import Pair
from augment.evaluation.wording import letters
from sc2_core.metrics.bootstrap import Ratio, ratio
from sc2_core.metrics.diversity import diversity

NEAR_COPY = 0.05


def measure_copying(pairs: Sequence[Pair]) -> dict[str, Ratio]:
    copies, near_copies = [], []
    for pair in pairs:
        rewrite = letters(pair.rewrite.text)
        forms = {letters(text) for text in {pair.control, pair.given, pair.source.text}}
        copies.append(rewrite in forms)
        near_copies.append(any(diversity([rewrite, form]) <= NEAR_COPY for form in forms))
    groups = [pair.group for pair in pairs]
    origins = [pair.rewrite.origin for pair in pairs]
    counts = [
        (one.fallbacks, one.passages) if one.passages and one.fallbacks is not None else (0, 0) for one in origins
    ]
    return {
        "fallbacks": ratio([fallbacks for fallbacks, _ in counts], [passages for _, passages in counts], groups),
        "copies": ratio(copies, [1] * len(pairs), groups),
        "near_copies": ratio(near_copies, [1] * len(pairs), groups),
    }


def measure_variants(pairs: Sequence[Pair]) -> dict[str, Any] | None:
    """Over the facts that have several variants; None if there is none."""
    # By id too: a text that stands twice in the input has two sets of variants.
    variants: dict[tuple[int, str | None], list[str]] = {}
    for pair in pairs:
        variants.setdefault((pair.group, pair.rewrite.origin.source_id), []).append(letters(pair.rewrite.text))
    sets = [texts for texts in variants.values() if len(texts) > 1]
    if not sets:
        return None
    return {
        "facts": len(sets),
        "distinct": ratio([len(set(texts)) for texts in sets], [len(texts) for texts in sets], range(len(sets))),
        "diversity": fmean(map(diversity, sets)),
    }
