"""The guided recipe's teacher: the rules engine and the model-written pairs. Ours, not the paper's.

It sees text only, never a charge.
"""

import hashlib
import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from augment.facts.find import find_facts
from augment.recipes.pairs import aligned
from augment.recipes.recipe import TeacherSettings
from augment.transfer.lexicon import Lexicon
from augment.transfer.offence_names import clauses_in
from augment.transfer.rules import RulesEngine
from sc2_core.engine import Passage, Span
from sc2_core.text.passages import excerpt
from sc2_core.text.sentences import unit_ends
from sc2_core.training.data import Corpus, GivenPairs, Pair
from sc2_core.training.sampling import ByLength

_PAIRS = Path(__file__).parent.parent / "assets" / "pairs.tsv"
_FLATTENING = 0.3
_SPLICED_LENGTH = 80
_KEPT, _KEPT_FOR_A_NAME = 0.5, 0.85


class _Place(NamedTuple):
    """A passage's clauses, and which of them holds a phrase."""

    clauses: list[Passage]
    number: int

    def thinned(self, kept: float, rng: random.Random) -> list[Passage]:
        return [clause for n, clause in enumerate(self.clauses) if n == self.number or rng.random() < kept]


class _Flattened:
    """Groups of places. A group is drawn in proportion to a power of its size, so rare ones are learned soon."""

    def __init__(self, groups: Iterable[list[_Place]]) -> None:
        self.groups = list(groups)
        self._weights = list(accumulate(len(group) ** _FLATTENING for group in self.groups))

    def draw(self, rng: random.Random) -> _Place:
        return rng.choice(rng.choices(self.groups, cum_weights=self._weights)[0])


class LexiconTeacher:
    source, target = "plls", "lay"

    def __init__(
        self, court: Corpus, lexicon: Lexicon, settings: TeacherSettings, given: GivenPairs | None = None
    ) -> None:
        self._lexicon, self._rules, self._settings, self._given = lexicon, RulesEngine(lexicon), settings, given
        self._training = ByLength(court.training, lambda passage: len(passage.text))
        self._validation = ByLength(court.validation, lambda passage: len(passage.text))
        self._written = ByLength(_written_pairs(), lambda pair: len(pair[0].text))
        pairs = hashlib.sha256(ascii(self._written.items).encode()).hexdigest()[:12]
        self.identity = f"{lexicon.digest} {pairs} {settings.model_dump_json(exclude={'given'})}"
        self.summary = f"the rules engine ({self._rules.model}) and {len(self._written.items):,} model-written pairs"
        if given:
            self.identity += f" {given.identity} {settings.given}"
            self.summary += f", and in {settings.given:.0%} of its batches from {given.summary}"

    def pairs(self, rng: random.Random, count: int, held_out: bool) -> list[Pair]:
        if self._given and rng.random() < self._settings.given:
            return self._given.pairs(rng, count, held_out)
        luck = rng.random()
        if held_out:
            passages = self._validation.draw(rng, count)
        elif luck < self._settings.written:
            return self._written.draw(rng, count)
        elif luck < self._settings.written + self._settings.spliced and self._rewordings.groups:
            passages = [self._spliced(rng) for _ in range(count)]
        elif luck > 1 - self._settings.naming and self._namings.groups:
            passages = [self._naming(rng) for _ in range(count)]
        else:
            passages = self._training.draw(rng, count)
        return [(passage, aligned(passage, self._rules.apply(passage, rng)) or passage) for passage in passages]

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[_Place]]:
        """For each rewording, the places where training passages call for it."""
        by_rewording: dict[tuple[str, str], list[_Place]] = defaultdict(list)
        for passage in self._training.items:
            ends = unit_ends(passage.text, passage.protected, "clause")
            clauses = [excerpt(passage.text, passage.protected, *span) for span in pairwise([0, *ends])]
            for match in self._lexicon.matches(passage):
                # One phrase has several entries, told apart by their wordings unless these hold a fact.
                key = match.phrase, "" if "{" in match.phrase else match.wordings[0]
                by_rewording[key].append(_Place(clauses, bisect_right(ends, match.start)))
        return by_rewording

    @cached_property
    def _rewordings(self) -> _Flattened:
        return _Flattened(self._places.values())

    @cached_property
    def _namings(self) -> _Flattened:
        return _Flattened(places for (_, wording), places in self._places.items() if clauses_in([wording]))

    def _spliced(self, rng: random.Random) -> Passage:
        """A passage with some clauses taken out and others put in, so that a rare rule is met in many settings.

        The rules reword the result, so the pair is still a true one.
        """
        clauses = self._rewordings.draw(rng).thinned(_KEPT, rng)
        for clause in self._fillers(clauses, rng):
            clauses.insert(rng.randrange(len(clauses)), clause)
        return _joined(clauses)

    def _naming(self, rng: random.Random) -> Passage:
        """As `_spliced`, around an offence name. Its signs lie in several clauses, so fewer go and none is parted."""
        place = self._namings.draw(rng)
        clauses = _Place(place.clauses[: place.number + 1], place.number).thinned(_KEPT_FOR_A_NAME, rng)
        cut = rng.randrange(2) if clauses[-1].text.endswith("。") else 0
        fillers = self._fillers(clauses, rng)
        return _joined([*fillers[cut:], *clauses, *fillers[:cut]])

    def _fillers(self, clauses: Sequence[Passage], rng: random.Random) -> list[Passage]:
        """Clauses with rewordings of their own, as many as there is room for."""
        fillers: list[Passage] = []
        for other in (self._rewordings.draw(rng) for _ in range(5)):
            clause = other.clauses[other.number]
            if sum(len(part.text) for part in (*clauses, *fillers, clause)) <= _SPLICED_LENGTH:
                fillers.append(clause)
        return fillers


def _joined(clauses: Sequence[Passage]) -> Passage:
    starts = accumulate((len(clause.text) for clause in clauses), initial=0)
    spans = [
        Span(span.start + start, span.end + start, span.kind)
        for clause, start in zip(clauses, starts, strict=False)
        for span in clause.protected
    ]
    return Passage("".join(clause.text for clause in clauses), tuple(spans))


def _written_pairs() -> list[Pair]:
    lines = [line.split("\t") for line in _PAIRS.read_text("utf-8").splitlines() if line and line[0] != "#"]
    sources = [Passage(court, tuple(find_facts(court))) for court, _ in lines]
    return [(source, aligned(source, lay) or source) for source, (_, lay) in zip(sources, lines, strict=True)]
