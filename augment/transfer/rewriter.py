"""Rewrites whole records: cut boilerplate, split into passages, rewrite, verify, try again, and put together."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from augment.facts.boilerplate import cut, find_boilerplate
from augment.facts.find import find_facts
from augment.facts.verify import Equivalents, verify
from augment.transfer.lexicon import Lexicon
from augment.transfer.offence_names import without_added_clauses
from augment.transfer.provenance import digest
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError
from sc2_core.engine import Engine, Passage, Request
from sc2_core.text.passages import Document, split_passages

_TRIES = 3
# How often a variant that equals an earlier one is drawn again.
_REDRAWS = 4


@dataclass(frozen=True)
class TransferSettings:
    """`source` is the style to rewrite from; by default, the first of the engine's that is not `to`.

    Without `guard`, no fact is protected or checked.
    """

    to: str = "lay"
    source: str | None = None
    variants: int = 1
    seed: int = 0
    keep_boilerplate: bool = False
    offence_names: bool = True
    guard: bool = True


@dataclass
class _Draft:
    """One variant of one record. A passage's text is None until a rewrite of it has passed the guard."""

    record: Record
    document: Document
    dropped: list[tuple[int, int]]
    variant: int
    texts: list[str | None] = field(default_factory=list)

    @property
    def text(self) -> str:
        pairs = zip(self.texts, self.document.passages, strict=True)
        return self.document.join([text or passage.text for text, passage in pairs])

    def aligned(self) -> list[list[int]]:
        """Each rewritten passage's start and end in the source as cut, and then in the rewrite."""
        places, old, new = [], 0, 0
        for gap, passage, text in zip(self.document.gaps, self.document.passages, self.texts, strict=False):
            old, new = old + len(gap), new + len(gap)
            if text:
                places.append([old, old + len(passage.text), new, new + len(text)])
            old, new = old + len(passage.text), new + len(text or passage.text)
        return places


class Rewriter:
    """A record's rewrites depend on its text and the seed, not on its id, its charges or its neighbours."""

    def __init__(
        self,
        engine: Engine,
        equivalents: Equivalents,
        settings: TransferSettings,
        names: Lexicon | None = None,
        aligned: bool = False,
    ) -> None:
        """`names` decides which offences a passage warrants naming; None allows any. `aligned` adds to `origin`."""
        self.engine, self.settings, self._equivalents, self._names = engine, settings, equivalents, names
        self._aligned = aligned
        self.source = settings.source or next(style for style in engine.styles if style != settings.to)
        for style in (settings.to, self.source):
            if style not in engine.styles:
                raise InputError(f"the style {style!r} is unknown; this model knows {', '.join(engine.styles)}")
        if settings.variants < 1:
            raise InputError("the number of variants must be at least 1")

    def rewrite(self, records: Sequence[Record]) -> list[Record]:
        """The variants of each record in turn."""
        groups = [self._drafts(record) for record in records]
        pending = [draft for group in groups for draft in group]
        for draw in range(1 + _REDRAWS):
            self._fill(pending, draw)
            pending = [draft for group in groups for draft in _repeats(group)]
        return [self._record(draft) for group in groups for draft in group]

    def split(self, text: str) -> tuple[Document, list[tuple[int, int]]]:
        """The passages that the engine is given, and the boilerplate that was cut before."""
        cutting = self.source == "plls" and not self.settings.keep_boilerplate
        dropped = find_boilerplate(text) if cutting else []
        return passages_of(cut(text, dropped), self.engine, self.settings), dropped

    def _drafts(self, record: Record) -> list[_Draft]:
        document, dropped = self.split(record.text)
        return [_Draft(record, document, dropped, variant) for variant in range(self.settings.variants)]

    def _fill(self, drafts: Sequence[_Draft], draw: int) -> None:
        """Rewrites every passage of the drafts. One that fails each try keeps the text that it had."""
        for draft in drafts:
            draft.texts = draft.texts or [None] * len(draft.document.passages)
        jobs = [(draft, place, passage) for draft in drafts for place, passage in enumerate(draft.document.passages)]
        for attempt in range(draw * _TRIES, (draw + 1) * _TRIES):
            if not jobs:
                return
            requests = [Request(passage, self._seed(passage, d.variant, attempt), attempt) for d, _, passage in jobs]
            rewrites = self._verified(list(dict.fromkeys(requests)))
            failed = []
            for (draft, place, passage), request in zip(jobs, requests, strict=True):
                if (text := rewrites.get(request)) is None:
                    failed.append((draft, place, passage))
                else:
                    draft.texts[place] = text
            jobs = failed

    def _verified(self, requests: Sequence[Request]) -> dict[Request, str]:
        """The rewrites that pass the guard."""
        passed = {}
        for request, text in zip(requests, self.engine.rewrite(requests, self.source, self.settings.to), strict=True):
            source = request.passage.text
            if text is None or not text.strip():
                continue
            if not self.settings.offence_names:
                text = without_added_clauses(request.passage, text)
            elif self._names and self.settings.guard:
                text = without_added_clauses(request.passage, text, self._names)
            if not self.settings.guard or not verify(source, text, self._equivalents):
                passed[request] = text
        return passed

    def _seed(self, passage: Passage, variant: int, attempt: int) -> int:
        key = ascii((self.settings.seed, variant, attempt, passage.text))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8])

    def _record(self, draft: _Draft) -> Record:
        source = draft.record
        origin = {
            "kind": "transferred",
            "source_id": source.id,
            "engine": self.engine.name,
            "model": self.engine.model,
            "seed": self.settings.seed,
            "passages": len(draft.texts),
            "fallbacks": draft.texts.count(None),
            "dropped": draft.dropped,
            "source_digest": digest(source.text),
        }
        if self._aligned:
            origin["aligned"] = draft.aligned()
        if not self.settings.guard:
            origin["guard"] = False
        changes = {"id": f"{source.id}#{draft.variant + 1}", "text": draft.text, "style": self.settings.to}
        return source.model_copy(update=changes | {"origin": Origin.model_validate(origin)}, deep=True)


def passages_of(text: str, engine: Engine, settings: TransferSettings) -> Document:
    return split_passages(text, find_facts(text) if settings.guard else (), engine.passage_length)


def _repeats(variants: Sequence[_Draft]) -> list[_Draft]:
    first: dict[str, _Draft] = {}
    return [draft for draft in variants if first.setdefault(draft.text, draft) is not draft]
