"""Damage that a model learns to undo."""

import random

from sc2_core.text.tokenizer import Encoded, SpecialIds

_LONGEST_SPAN = 3


def corrupt(text: Encoded, donor: Encoded, rate: float, special: SpecialIds, rng: random.Random) -> Encoded:
    """Starts an edit at `rate` of the tokens: a short span is deleted, added from `donor`, or replaced from it.

    With a donor in another style, undoing the damage is a first lesson in transfer. Slots and the end stay.
    It stands in for pretraining, and is ours.
    """
    spare = [token for token in donor.ids[:-1] if token < special.first_slot]
    kept: list[tuple[int, int]] = []
    skipping = 0
    for token, unit in zip(text.ids[:-1], text.units, strict=False):
        if not skipping and rng.random() < rate:
            skipping = rng.randint(0, _LONGEST_SPAN)
            start = rng.randrange(len(spare) + 1)
            kept += [(added, unit) for added in spare[start : start + rng.randint(0, _LONGEST_SPAN)]]
        if token >= special.first_slot or not skipping:
            kept.append((token, unit))
        skipping = max(0, skipping - 1)
    kept.append((special.end, kept[-1][1] if kept else 0))
    # A sentence may have lost all its tokens.
    renumbered = {unit: number for number, unit in enumerate(dict.fromkeys(unit for _, unit in kept))}
    return Encoded([token for token, _ in kept], [renumbered[unit] for _, unit in kept], text.slots)


def drop_and_blank(text: Encoded, drop: float, blank: float, special: SpecialIds, rng: random.Random) -> Encoded:
    """Drops a share of the tokens, and puts `<SEN>` as a blank for a share of the rest. Slots and the end stay."""
    ids = []
    for token in text.ids:
        if token >= special.first_slot or token == special.end:
            ids.append(token)
        elif rng.random() >= drop:
            ids.append(special.sentence if rng.random() < blank else token)
    return Encoded(ids, [0] * len(ids), text.slots)
