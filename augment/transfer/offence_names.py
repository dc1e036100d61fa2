"""The clauses by which a rewrite names an offence that its source only describes, such as ，涉嫌纵火."""

import re
from collections.abc import Iterable

_CLAUSE = re.compile("，涉嫌[^，。；,;]*")


def clauses_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(clause for text in texts for clause in _CLAUSE.findall(text))


def added_clauses(source: str, rewrite: str) -> frozenset[str]:
    """None where the source speaks of a suspicion itself, since the rewrite's may then be a rewording."""
    return frozenset() if "涉嫌" in source else clauses_in([rewrite])


def without_added_clauses(source: str, rewrite: str) -> str:
    return _CLAUSE.sub("", rewrite) if added_clauses(source, rewrite) else rewrite
