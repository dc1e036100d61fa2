"""Stores rewrites as they are made, so that a model rewrites a fact once for each seed."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from augment.transfer.engines import BUNDLED_MODEL, EngineChoice, load_rewriter
from augment.transfer.lexicon import Lexicon
from augment.transfer.provenance import digest
from augment.transfer.rewriter import TransferSettings
from augment.transfer.stream import transfer
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import write_records

_FACTS_A_FILE = 200


def rewritten(
    facts: Sequence[Record],
    choice: EngineChoice,
    settings: TransferSettings,
    store: Path,
    workers: int,
    on_facts: Callable[[int, int], None],
) -> list[tuple[Record, Record]]:
    """Each rewrite after its source. `on_facts` hears how many of the missing facts are done."""
    folder = store / f"{choice.engine}-seed{settings.seed}-{_maker(choice, settings)}"
    known = _stored(folder)
    missing = list({fact.text: fact for fact in facts if digest(fact.text) not in known}.values())
    if missing:
        on_facts(0, len(missing))
        rewrites, done = transfer(missing, choice, settings, workers), 0
        while some := list(islice(rewrites, _FACTS_A_FILE * settings.variants)):
            write_records(folder / f"{digest(missing[done].text)}.jsonl", some)
            done += len(some) // settings.variants
            on_facts(done, len(missing))
        known = _stored(folder)
    return [(fact, _of(fact, rewrite, n)) for fact in facts for n, rewrite in enumerate(known[digest(fact.text)], 1)]


def _maker(choice: EngineChoice, settings: TransferSettings) -> str:
    weights = load_rewriter(choice, settings).engine.model
    # A model's config holds its sampling settings. The lexicon is part of the guard, whichever the engine.
    config = b"" if choice.engine == "rules" else ((choice.model or BUNDLED_MODEL) / "config.json").read_bytes()
    made_by = weights, config, Lexicon.load().digest, settings.variants
    return hashlib.sha256(ascii(made_by).encode()).hexdigest()[:16]


def _stored(folder: Path) -> dict[str, list[Record]]:
    """The variants of each fact, by the digest of its text."""
    known: dict[str, list[Record]] = {}
    for path in sorted(folder.glob("*.jsonl")):
        found = defaultdict(list)
        for rewrite in read_records(path):
            found[getattr(rewrite.origin, "source_digest", "")].append(rewrite)
        # Two runs at once may both have stored a fact.
        known |= found
    return known


def _of(fact: Record, rewrite: Record, variant: int) -> Record:
    """The stored text may have been made for a record with another id or charge."""
    origin = rewrite.origin.model_copy(update={"source_id": fact.id})
    return fact.model_copy(
        update={"id": f"{fact.id}#{variant}", "text": rewrite.text, "style": rewrite.style, "origin": origin}
    )
