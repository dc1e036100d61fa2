"""Finds the parties, sums, quantities, times and other numbers of a text."""

import re
from bisect import bisect_right

from augment.facts import names, numerals
from sc2_core.engine import Span

KINDS = ("party", "money", "quantity", "time", "number")

_FACT = re.compile(
    f"(?<=[{names.ROLE_ENDS}])(?:(?P<role>{names.ROLE_NAME})|(?P<full>{names.FULL_NAME}))"
    f"|(?=[{names.FIRST}].?.?[某{numerals.MASKS}])(?P<party>{names.MASKED_NAME})"
    f"|(?=[{numerals.FIRST}])(?:(?P<item>{numerals.LIST_NUMBER})|(?P<time>{numerals.TIME})|(?P<money>{numerals.MONEY})"
    f"|(?P<quantity>{numerals.QUANTITY})|(?P<number>{numerals.NUMBER}))"
)
_KIND_OF_GROUP = {"role": "party", "full": "party", "item": "number"} | {kind: kind for kind in KINDS}


def find_facts(text: str) -> list[Span]:
    """The spans that a rewrite must repeat, in order and disjoint. Every ASCII or full-width digit lies in one.

    A name or a number and the digits that touch it are one span, since nothing tells where 黄某22.55万元 divides.
    """
    spans: list[Span] = []
    for span in find_parts(text):
        if (
            spans
            and spans[-1].end == span.start
            and spans[-1].kind in ("party", "number")
            and text[span.start].isdigit()
        ):
            last = spans.pop()
            span = Span(last.start, span.end, "party" if last.kind == "party" and span.kind != "money" else span.kind)
        spans.append(span)
    return spans


def find_parts(text: str) -> list[Span]:
    """As `find_facts`, but a name and the sum that touches it stay apart."""
    spans: list[Span] = []
    full_names = set()
    for match in _FACT.finditer(text):
        start, end = match.span()
        group = str(match.lastgroup)
        if group == "full":
            full_names.add(match[0])
        elif group == "number":
            floor = spans[-1].end if spans else 0
            while start > floor and text[start - 1] in numerals.MASKS:
                start -= 1
        spans.append(Span(start, end, _KIND_OF_GROUP[group]))
    return _with_mentions(text, spans, full_names) if full_names else spans


def _with_mentions(text: str, spans: list[Span], full_names: set[str]) -> list[Span]:
    """Adds the other mentions of names that a role word vouches for."""
    ends = [span.end for span in spans]
    mentions: list[Span] = []
    for match in re.finditer(f"[{''.join(sorted({name[0] for name in full_names}))}]", text):
        start = match.start()
        name = next((name for size in (4, 3, 2) if (name := text[start : start + size]) in full_names), None)
        if name is None or (mentions and start < mentions[-1].end):
            continue
        following = bisect_right(ends, start)
        if following == len(spans) or spans[following].start >= start + len(name):
            mentions.append(Span(start, start + len(name), "party"))
    return sorted(spans + mentions)
