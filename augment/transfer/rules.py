"""The rules engine: rewords a passage with the phrase lexicon, and no model."""

import random
import re
from collections.abc import Iterator, Sequence

from augment.transfer.lexicon import Lexicon, Match
from sc2_core.engine import Passage, Request
from sc2_core.errors import StyleTransferError

# Most characters may stand twice in a row (公安局局长); these may not.
_NEVER_DOUBLED = frozenset("了的地在把被就也都还又和与后时到给向从是他她着说用上里来去，、。；：")
_LONGEST_WORD = 4
# Two wordings this close are heard together.
_NEAR = 8
# Without the word between them these would read as one name or number (胡某3人民币5万元).
_RUN_TOGETHER = re.compile(r"[\dA-Za-z×]\d")


class RulesEngine:
    """Rewrites court language (`plls`) in lay style by replacing the lexicon's phrases."""

    name = "rules"
    styles = ("plls", "lay")
    passage_length = 96

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    @property
    def model(self) -> str:
        """Identifies the lexicon."""
        return f"lexicon-{self._lexicon.digest}"

    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        """One rewrite per request, the same again for the same seed."""
        if (source, target) != self.styles:
            raise StyleTransferError(f"the rules engine rewrites plls as lay, not {source} as {target}")
        return [self.apply(request.passage, random.Random(request.seed)) for request in requests]

    def apply(self, passage: Passage, rng: random.Random) -> str:
        """The passage with one of its wordings, drawn from `rng`, in place of each phrase."""
        parts: list[str] = []
        at = 0
        for match, wording in self._edits(passage, rng):
            parts += passage.text[at : match.start], wording
            at = match.end
        return "".join(parts) + passage.text[at:] or passage.text

    def _edits(self, passage: Passage, rng: random.Random) -> Iterator[tuple[Match, str]]:
        text = passage.text
        tail = previous = ""
        at = 0
        for match in self._lexicon.matches(passage):
            tail = (tail + text[at : match.start])[-_LONGEST_WORD:]
            ahead = text[match.end : match.end + _LONGEST_WORD]
            original = text[match.start : match.end]
            # A repeat that the source has too is not ours to avoid.
            allowed = _stutters(text[max(0, match.start - _LONGEST_WORD) : match.start], original, ahead)
            clear = [wording for wording in match.wordings if wording or not _RUN_TOGETHER.match(tail[-1:] + ahead[:1])]
            fluent = [wording for wording in clear if _stutters(tail, wording, ahead) <= allowed]
            fresh = [wording for wording in fluent if match.start - at > _NEAR or not _share_word(previous, wording)]
            previous = rng.choice(fresh or fluent or [original])
            yield match, previous
            tail += previous
            at = match.end


def _stutters(left: str, wording: str, right: str) -> int:
    """How many of the wording's seams say a word twice."""
    return _repeats(left, wording) + _repeats(wording, right) if wording else _repeats(left, right)


def _repeats(left: str, right: str) -> bool:
    if not left or not right or left[-1] not in right[:_LONGEST_WORD]:
        return False
    if left[-1] == right[0] and right[0] in _NEVER_DOUBLED:
        return True
    return any(left.endswith(right[:size]) for size in range(2, min(len(right), _LONGEST_WORD) + 1))


def _share_word(first: str, second: str) -> bool:
    return any(first[index : index + 2] in second for index in range(len(first) - 1))
