"""The public `build_hybrid`."""

import warnings
from collections.abc import Iterable

from augment.glossary import load_glossary
from augment.hybrid import corpus, summary
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError


def build_hybrid(
    plls: Iterable[Record],
    *,
    lay: Iterable[Record] = (),
    rewrites: Iterable[Record] = (),
    per_charge: int | None = None,
    lay_weight: float = corpus.Mix.lay_weight,
    glossary: bool = True,
    glossary_weight: float = corpus.Mix.glossary_weight,
    seed: int = 0,
) -> list[Record]:
    """Court facts, lay examples, rewrites and glossary rows as one weighted corpus. Warns of what it leaves out."""
    if per_charge is not None and per_charge < 0:
        raise InputError("per_charge must be 0 or more")
    facts = _labelled(plls, "plls")
    if not facts:
        raise InputError("plls holds no records")
    mix = corpus.Mix(
        per_charge=per_charge,
        lay_weight=lay_weight,
        glossary=load_glossary() if glossary else {},
        glossary_weight=glossary_weight,
        seed=seed,
    )
    hybrid = corpus.build_hybrid(facts, _labelled(lay, "lay"), _labelled(rewrites, "rewrites"), mix)
    for note in summary.notes(hybrid, mix):
        warnings.warn(note.removeprefix("warning: ").replace("--plls", "plls"), stacklevel=2)
    return hybrid.records


def _labelled(given: Iterable[Record], name: str) -> list[Record]:
    records = list(given) if isinstance(given, Iterable) else [given]
    for record in records:
        if not isinstance(record, Record):
            raise InputError(f"{name} must hold records, as read_records gives them, not this {type(given).__name__}")
        if not record.charges:
            raise InputError(f"the record {record.id!r} of {name} has no charge")
    return records
