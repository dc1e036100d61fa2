"""A hybrid corpus: court facts, lay examples, rewrites and glossary rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain

from augment.glossary import Entry, glossary_rows
from augment.hybrid.selection import Selection, Selector, select
from augment.hybrid.weights import GLOSSARY_WEIGHT, LAY_WEIGHT
from augment.transfer.provenance import Sources, digest
from charge_prediction.data.record import Record
from charge_prediction.data.scratch import DiskDict, DiskRecords, Scratch, open_scratch
from charge_prediction.errors import InputError


@dataclass(frozen=True)
class Mix:
    """What goes into a hybrid corpus. `labels` of None keeps every charge, and `per_charge` of None every fact."""

    labels: Collection[str] | None = None
    per_charge: int | None = None
    lay_weight: float = LAY_WEIGHT
    glossary: Mapping[str, Entry] = field(default_factory=dict)
    glossary_weight: float = GLOSSARY_WEIGHT
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.lay_weight < float("inf") and 0 <= self.glossary_weight < float("inf")):
            raise InputError("a weight must be a number, 0 or more")


@dataclass(frozen=True)
class Hybrid:
    """The parts are lists, except from `streamed_hybrid`. `sizes` and `by_charge` count the texts of each part.

    `sources` holds the source of each rewrite, or None for the `strays`, whose source is not among the court facts.
    """

    plls: Iterable[Record]
    lay: Iterable[Record]
    transferred: Iterable[Record]
    glossary: Iterable[Record]
    sources: Iterable[Record | None]
    sizes: dict[str, int]
    by_charge: dict[str, Counter[str]]
    strays: int
    left_out: dict[str, Counter[str]]
    charges_left_out: set[str]

    @property
    def records(self) -> list[Record]:
        return [*self.plls, *self.lay, *self.transferred, *self.glossary]

    def conditions(self) -> dict[str, list[Record]]:
        """The corpus and its controls. `hybrid` differs from `duplicate` in the rewrites' texts alone."""
        baseline = [*self.plls, *self.lay]
        copies = [
            (source or rewrite).model_copy(update={"id": rewrite.id, "weight": rewrite.weight})
            for source, rewrite in zip(self.sources, self.transferred, strict=True)
        ]
        glossary = {"glossary": [*baseline, *self.glossary]} if self.glossary else {}
        return {
            "baseline": baseline,
            **glossary,
            "duplicate": [*baseline, *copies, *self.glossary],
            "hybrid": self.records,
        }


@dataclass(frozen=True)
class _Court:
    """The chosen facts, by their numbers in `records`."""

    records: Mapping[int, Record]
    chosen: Collection[int]
    left_out: Counter[str]
    charges_left_out: set[str]


@dataclass(frozen=True)
class _Rewrites:
    """`ties` has, under each rewrite's number, that of its source in `sources`, or None."""

    records: Mapping[int, Record]
    ties: Mapping[int, int | None]
    sources: Mapping[int, Record]


def build_hybrid(plls: Iterable[Record], lay: Iterable[Record], rewrites: Iterable[Record], mix: Mix) -> Hybrid:
    """Caps the court facts, those with a rewrite first. A rewrite stays or goes with its source."""
    with open_scratch() as scratch:
        return _in_memory(_joined(scratch, *_tied(scratch, plls, rewrites, mix, {}, {}), lay, mix))


@contextmanager
def streamed_hybrid(
    plls: Iterable[Record], lay: Iterable[Record], rewrites: Iterable[Record], mix: Mix
) -> Iterator[Hybrid]:
    """`build_hybrid` with the facts and rewrites on disk. Its parts can be read once, within the block."""
    with open_scratch() as scratch:
        court, tied = _tied(scratch, plls, rewrites, mix, DiskRecords(scratch), DiskRecords(scratch))
        yield _joined(scratch, court, tied, lay, mix)


def assemble(
    court: Selection, lay: Iterable[Record], pairs: Sequence[tuple[Record | None, Record]], mix: Mix
) -> Hybrid:
    """Joins facts that are already chosen with the rest."""
    facts = dict(enumerate(court.records))
    rewrites = _Rewrites(
        records={number: rewrite for number, (_, rewrite) in enumerate(pairs)},
        ties={number: id(source) if source else None for number, (source, _) in enumerate(pairs)},
        sources={id(source): source for source, _ in pairs if source},
    )
    with open_scratch() as scratch:
        return _in_memory(
            _joined(scratch, _Court(facts, facts, court.left_out, court.charges_left_out), rewrites, lay, mix)
        )


def _tied(
    scratch: Scratch,
    plls: Iterable[Record],
    rewrites: Iterable[Record],
    mix: Mix,
    facts: MutableMapping[int, Record],
    rewritten: MutableMapping[int, Record],
) -> tuple[_Court, _Rewrites]:
    """Reads each input once, as it may be a pipe, into the empty `facts` and `rewritten`."""
    rewritten.update(enumerate(rewrites))
    selector, ties = Selector(scratch, mix.labels, mix.per_charge, mix.seed), DiskDict(scratch)
    if rewritten:
        index, preferred = Sources(scratch), DiskDict(scratch)
        for number, fact in enumerate(plls):
            facts[number] = fact
            index.add(number, fact)
        for number, rewrite in rewritten.items():
            ties[number] = source = index.of(rewrite)
            if mix.per_charge and source is not None:
                preferred.add(digest(facts[source].text))
        for number, fact in facts.items():
            selector.offer(number, fact, bool(mix.per_charge) and digest(fact.text) in preferred)
    else:
        selector.hold(plls, facts)
    chosen = selector.choose()
    return _Court(facts, chosen, selector.left_out, selector.charges_left_out), _Rewrites(rewritten, ties, facts)


def _joined(scratch: Scratch, court: _Court, rewrites: _Rewrites, lay: Iterable[Record], mix: Mix) -> Hybrid:
    """A fact's variants share one weight between them."""
    examples = select(lay, mix.labels)
    by_charge: dict[str, Counter[str]] = {name: Counter() for name in ("plls", "lay", "transferred", "glossary")}
    by_charge["lay"].update(charge for record in examples.records for charge in record.charges)
    in_corpus = DiskDict(scratch)
    for fact in map(court.records.__getitem__, court.chosen):
        in_corpus.add(_identity(fact))
        by_charge["plls"].update(fact.charges)

    followers, strays, left_out = _kept_rewrites(scratch, rewrites, in_corpus, mix)
    variants = DiskDict(scratch)
    for number in chain(followers, strays):
        by_charge["transferred"].update(rewrites.records[number].charges)
        if (source := rewrites.ties[number]) is not None:
            variants[source] = variants.get(source, 0) + 1

    def shared(number: int) -> Record:
        source = rewrites.ties[number]
        return _weighted(rewrites.records[number], 1 if source is None else 1 / variants[source])

    if not (charges := set().union(*by_charge.values())):
        raise InputError("no text has one of the charges that --labels asks for")
    glossary = [_weighted(row, mix.glossary_weight) for row in glossary_rows(mix.glossary, charges)]
    by_charge["glossary"].update(charge for row in glossary for charge in row.charges)
    sizes = len(court.chosen), len(examples.records), len(followers) + len(strays), len(glossary)
    ties = map(rewrites.ties.__getitem__, chain(followers, strays))
    return Hybrid(
        plls=map(court.records.__getitem__, court.chosen),
        lay=[_weighted(record, mix.lay_weight) for record in examples.records],
        transferred=map(shared, chain(followers, strays)),
        glossary=glossary,
        sources=(None if source is None else rewrites.sources[source] for source in ties),
        sizes=dict(zip(by_charge, sizes, strict=True)),
        by_charge=by_charge,
        strays=len(strays),
        left_out={"plls": court.left_out, "lay": examples.left_out, "transferred": left_out},
        charges_left_out=court.charges_left_out | examples.charges_left_out,
    )


def _kept_rewrites(
    scratch: Scratch, rewrites: _Rewrites, in_corpus: Collection[str], mix: Mix
) -> tuple[Collection[int], Collection[int], Counter[str]]:
    """The numbers of those that follow a fact of the corpus, those of the strays, and why the others are left out."""
    # A rewrite without a source has no fact to count against the cap, so it counts itself.
    followers, strays = Selector(scratch), Selector(scratch, mix.labels, mix.per_charge, mix.seed)
    without_fact: Counter[str] = Counter()
    for number, source in rewrites.ties.items():
        if source is None:
            strays.offer(number, rewrites.records[number])
        elif _identity(rewrites.sources[source]) in in_corpus:
            followers.offer(number, rewrites.records[number])
        else:
            without_fact["source left out"] += 1
    kept = followers.choose(), strays.choose()
    return *kept, followers.left_out + strays.left_out + without_fact


def _in_memory(hybrid: Hybrid) -> Hybrid:
    return replace(hybrid, plls=list(hybrid.plls), transferred=list(hybrid.transferred), sources=list(hybrid.sources))


def _identity(fact: Record) -> str:
    return digest(fact.text) + digest(ascii(fact.charges))


def _weighted(record: Record, factor: float) -> Record:
    return record.model_copy(update={"weight": record.weight * factor})
