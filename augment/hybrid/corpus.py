"""A hybrid corpus: court facts, lay examples, rewrites and glossary rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from augment.glossary import Entry, glossary_rows
from augment.hybrid.selection import Selection, select
from augment.transfer.provenance import Sources
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError


@dataclass(frozen=True)
class Mix:
    """What goes into a hybrid corpus. `labels` of None keeps every charge, and `per_charge` of None every fact."""

    labels: Collection[str] | None = None
    per_charge: int | None = None
    lay_weight: float = 5.0
    glossary: Mapping[str, Entry] = field(default_factory=dict)
    glossary_weight: float = 3.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.lay_weight < float("inf") and 0 <= self.glossary_weight < float("inf")):
            raise InputError("a weight must be a number, 0 or more")


@dataclass(frozen=True)
class Hybrid:
    """`sources` holds the source of each rewrite, or None where the court facts did not include it."""

    plls: list[Record]
    lay: list[Record]
    transferred: list[Record]
    glossary: list[Record]
    sources: list[Record | None]
    left_out: dict[str, Counter[str]]
    charges_left_out: set[str]

    @property
    def parts(self) -> dict[str, list[Record]]:
        return {"plls": self.plls, "lay": self.lay, "transferred": self.transferred, "glossary": self.glossary}

    @property
    def records(self) -> list[Record]:
        return [record for part in self.parts.values() for record in part]

    def conditions(self) -> dict[str, list[Record]]:
        """The corpus and its controls. `hybrid` differs from `duplicate` in the rewrites' texts alone."""
        baseline = self.plls + self.lay
        copies = [
            (source or rewrite).model_copy(update={"id": rewrite.id, "weight": rewrite.weight})
            for source, rewrite in zip(self.sources, self.transferred, strict=True)
        ]
        glossary = {"glossary": baseline + self.glossary} if self.glossary else {}
        return {
            "baseline": baseline,
            **glossary,
            "duplicate": baseline + copies + self.glossary,
            "hybrid": self.records,
        }


def build_hybrid(plls: Iterable[Record], lay: Iterable[Record], rewrites: Sequence[Record], mix: Mix) -> Hybrid:
    """Caps the court facts, those with a rewrite first. A rewrite stays or goes with its source."""
    if not rewrites:
        return assemble(select(plls, mix.labels, mix.per_charge, mix.seed), lay, [], mix)
    facts = list(plls)
    index = Sources(facts)
    pairs = [(index.of(rewrite), rewrite) for rewrite in rewrites]
    rewritten = {source.text for source, _ in pairs if source}
    court = select(facts, mix.labels, mix.per_charge, mix.seed, lambda record: record.text in rewritten)
    return assemble(court, lay, pairs, mix)


def assemble(
    court: Selection, lay: Iterable[Record], pairs: Sequence[tuple[Record | None, Record]], mix: Mix
) -> Hybrid:
    """Joins facts that are already chosen with the rest. A fact's variants share one weight between them."""
    examples = select(lay, mix.labels)
    chosen = {(record.text, *record.charges) for record in court.records}
    followers = [rewrite for source, rewrite in pairs if source and (source.text, *source.charges) in chosen]
    strays = [rewrite for source, rewrite in pairs if not source]
    # A rewrite without a source has no fact to count against the cap, so it counts itself.
    kept, kept_strays = select(followers), select(strays, mix.labels, mix.per_charge, mix.seed)
    without_fact = Counter({"source left out": len(pairs) - len(followers) - len(strays)})

    source_of = {id(rewrite): source for source, rewrite in pairs}
    rewrites = kept.records + kept_strays.records
    sources = [source_of[id(rewrite)] for rewrite in rewrites]
    variants = Counter(id(source) for source in sources)
    charges = {charge for record in court.records + examples.records + rewrites for charge in record.charges}
    if not charges:
        raise InputError("no text has one of the charges that --labels asks for")
    return Hybrid(
        plls=court.records,
        lay=[_weighted(record, mix.lay_weight) for record in examples.records],
        transferred=[_weighted(r, 1 / variants[id(s)] if s else 1) for s, r in zip(sources, rewrites, strict=True)],
        glossary=[_weighted(row, mix.glossary_weight) for row in glossary_rows(mix.glossary, charges)],
        sources=sources,
        left_out={
            "plls": court.left_out,
            "lay": examples.left_out,
            "transferred": kept.left_out + kept_strays.left_out + without_fact,
        },
        charges_left_out=court.charges_left_out | examples.charges_left_out,
    )


def _weighted(record: Record, factor: float) -> Record:
    return record.model_copy(update={"weight": record.weight * factor})
