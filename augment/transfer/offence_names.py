"""The clauses by which a rewrite names an offence that its source only describes, such as ，涉嫌纵火."""

import re
from collections.abc import Collection, Iterable

from augment.transfer.lexicon import Lexicon
from sc2_core.engine import Passage

_CLAUSE = re.compile("，涉嫌[^，。；,;]*")


def clauses_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(clause for text in texts for clause in _CLAUSE.findall(text))


def without_added_clauses(passage: Passage, rewrite: str, warranted_by: Lexicon | None = None) -> str:
    """Keeps only the names that the lexicon's conditions allow in this passage.

    Where the source speaks of a suspicion itself all stay, since the rewrite's may then be a rewording.
    """
    if "涉嫌" in passage.text or not _CLAUSE.search(rewrite):
        return rewrite
    kept: Collection[str] = ()
    if warranted_by:
        kept = clauses_in(wording for match in warranted_by.matches(passage) for wording in match.wordings)
    return _CLAUSE.sub(lambda clause: clause[0] if clause[0] in kept else "", rewrite)
