"""Checks for what a failing decoder writes: special tokens and loops."""

import re
from collections import Counter
from collections.abc import Iterator

from augment.facts.numerals import MASKS
from augment.facts.violation import Violation

_TOKEN = re.compile(
    r"<[/|]?[A-Za-z][A-Za-z0-9_|/]{0,30}>|\[(?:[A-Z]{3,8}|unused\d{1,4})\]|\{(?:party|money|quantity|time|number)\}"
    "|[\x00-\x08\x0e-\x1f\x7f▁\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]"
)
# Twice is ordinary for one character (偷偷), and for a few verbs (商量商量).
_DOUBLED_VERB = "(?:商量|考虑|了解|打听|教训|休息|活动|收拾|研究|吓唬)"
_ECHO = re.compile(rf"(.{{1,2}}?)\1{{2,}}+|(.{{3,40}}?|(?!{_DOUBLED_VERB})[一-鿿]{{2}})\2++", re.DOTALL)
_NO_WORDS = re.compile(f"[\\d\\s,，.…{MASKS}]+")
_LONG = 12


def check_noise(source: str, rewrite: str) -> Iterator[Violation]:
    if tokens := _TOKEN.findall(rewrite):
        for token in Counter(tokens) - Counter(_TOKEN.findall(source)):
            yield Violation("token", f"the special token {token!a} is not in the source")
    if echoes := [echo for echo in _echoes(rewrite) if echo[0] not in source]:
        # The source's own echo may be reworded, but may not grow.
        spare = Counter(_turns(echo) for echo in _echoes(source) if echo[0] not in rewrite)
        for echo in echoes:
            spare[_turns(echo)] -= 1
            if spare[_turns(echo)] < 0:
                yield Violation("loop", f"{echo[1] or echo[2]} stands {_turns(echo)} times in a row")
                return
    if (repeated := _repeated(rewrite)) > _LONG and repeated > _LONG + 2 * _repeated(source, _LONG // 2):
        yield Violation("loop", "the rewrite repeats long stretches that the source does not")


def _echoes(text: str) -> list[re.Match[str]]:
    return [echo for echo in _ECHO.finditer(text) if not _NO_WORDS.fullmatch(echo[0])]


def _turns(echo: re.Match[str]) -> int:
    return len(echo[0]) // len(echo[1] or echo[2])


def _repeated(text: str, size: int = _LONG) -> int:
    """How many stretches of `size` characters stand earlier in the text too."""
    stretches = [text[start : start + size] for start in range(len(text) - size + 1)]
    return len(stretches) - len(set(stretches))
