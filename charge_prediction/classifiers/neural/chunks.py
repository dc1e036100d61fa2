"""Cuts a text into chunks of whole clauses, the unit that encoders give a state for."""

import re

_SHORTEST, _LONGEST = 24, 96
_CHUNK = re.compile(rf".{{{_SHORTEST - 1},{_LONGEST - 1}}}?[，。；！？：,;!?\n]|.{{1,{_LONGEST}}}", re.DOTALL)


def chunks_of(text: str) -> list[str]:
    """Joined, they are the text. There is always one."""
    return _CHUNK.findall(text) or [""]
