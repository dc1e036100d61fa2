"""Finds and cuts the court's formulas: openers, lists of evidence and closing requests."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from augment.facts import formulas
from augment.facts.mentions import read

Place = tuple[int, int]

# A mark inside brackets, a quotation or a number (36，564元, 10:30) ends no clause.
_CLAUSE = re.compile(
    r"(?P<words>(?:[^，,；;：:。！？\r\n（(《“]++|[（(][^（()）。\r\n]{0,80}[）)]|《[^《》\r\n]{0,80}》"
    r"|“[^“”\r\n]{0,200}(?:(?<![。！？])”|(?=[。！？]”))|[（(《“]"
    r"|(?<=\d)[,，](?=\d{3}(?!\d))|(?<=\d)[:：](?=\d))*+)(?P<mark>(?:[，,；;：:。！？]++”?)?)(?P<gap>\s*+)"
)
_LINE_BREAK = re.compile(r"[\r\n]")
_ITEM_NUMBER = re.compile(r"[（(]?[\d一二三四五六七八九十]{1,2}[、.．）)]")
_LONGEST_FORMULA = 120
_LONGEST_BARE_ITEM = 12


class _Clause(NamedTuple):
    """Its words run from `start` to `stop`, its marks on to `marked`, and white space on to `end`."""

    start: int
    stop: int
    marked: int
    end: int
    words: str
    mark: str


def find_boilerplate(text: str) -> list[Place]:
    """Sorted, disjoint spans, drawn so that what lies between them is well formed.

    None holds the only mention of a sum. A text that is nothing but boilerplate has no spans.
    """
    spans: list[Place] = []
    listing = False
    for sentence in _sentences(text):
        goes, listing = _judge(sentence, listing)
        spans += _spans(sentence, goes)
    spans = _with_emptied_lines(text, _merged(_sparing_sums(text, spans)))
    return spans if any(map(str.isalnum, cut(text, spans))) else []


def cut(text: str, spans: Iterable[Place]) -> str:
    """`text` without `spans`, which must be sorted and disjoint."""
    pieces, position = [], 0
    for start, end in spans:
        if not position <= start <= end <= len(text):
            raise ValueError(f"the span ({start}, {end}) is out of order or outside a text of {len(text)} characters")
        pieces.append(text[position:start])
        position = end
    return "".join([*pieces, text[position:]])


def _sentences(text: str) -> Iterator[list[_Clause]]:
    sentence = []
    for match in _CLAUSE.finditer(text):
        gap = match["gap"]
        line_break = _LINE_BREAK.search(gap)
        end = match.start("gap") + line_break.start() if line_break else match.end()
        if match["words"].strip() or match["mark"]:
            sentence.append(
                _Clause(*match.span("words"), match.end("mark"), end, match["words"].strip(), match["mark"])
            )
        if sentence and (line_break or match.end() == len(text) or set(match["mark"]) & set("。！？")):
            yield sentence
            sentence = []


def _is(pattern: re.Pattern[str], words: str) -> bool:
    return len(words) <= _LONGEST_FORMULA and bool(pattern.fullmatch(words))


def _judge(sentence: list[_Clause], listing: bool) -> tuple[list[bool], bool]:
    """Which clauses go, and whether a list of evidence runs on into the next sentence."""
    words = [clause.words for clause in sentence]
    goes = [_is(formulas.OPENER, one) or _is(formulas.CLOSING, one[_opener_size(one) :]) or not one for one in words]
    if any(goes) and not any(words):
        return [False] * len(words), False
    last_end = max((index for index, one in enumerate(words) if formulas.EVIDENCE_END.search(one[-20:])), default=-1)
    listing = listing and bool(_ITEM_NUMBER.match(words[0]))
    index, open_list = 0, False
    while index < len(words):
        one = words[index]
        if (
            (listing and index == 0)
            or (formulas.EVIDENCE_LEAD.fullmatch(one[:_LONGEST_FORMULA]) and not _is(formulas.OPENER, one))
            or (index <= last_end and formulas.EVIDENCE_HAS.match(one) and formulas.EVIDENCE_ITEM.search(one))
            or (one.startswith(("上述证据", "以上证据", "上列证据", "这些证据")) and _is(formulas.EVIDENCE_REMARK, one))
        ):
            stop, whole = _list_end(words, goes, index, last_end, announced=not (listing and index == 0))
            if whole:
                goes[index:stop] = [True] * (stop - index)
                open_list = stop == len(words) and last_end < index
            index = max(index, stop - 1)
        index += 1
    _judge_remnants(words, goes)
    return goes, open_list


def _judge_remnants(words: list[str], goes: list[bool]) -> None:
    """Adds to `goes` the arguments and requests, then whatever would be left hanging without them."""
    last_amends = max((index for index, one in enumerate(words) if formulas.AMENDS.search(one)), default=-1)
    arguing = False
    for index, one in enumerate(words):
        if _is(formulas.OPENER, one) and index and not formulas.COUNSEL.match(words[index - 1][:_LONGEST_FORMULA]):
            arguing = False
        arguing = arguing or (index > last_amends and bool(formulas.COUNSEL.match(one[:_LONGEST_FORMULA])))
        goes[index] |= (
            arguing
            or (_is(formulas.VERDICT, one) and not formulas.AMENDS.search(one))
            or (index > 0 and goes[index - 1] and _is(formulas.SEQUEL, one))
        )
    for index in reversed(range(len(words))):
        if not (goes[index] or (_is(formulas.PROCEDURE, words[index]) and not formulas.AMENDS.search(words[index]))):
            break
        goes[index] = True
    for index in reversed(range(len(words) - 1)):
        goes[index] |= goes[index + 1] and _is(formulas.LINK, words[index])
    last = max((index for index, going in enumerate(goes) if not going), default=len(words))
    if last < len(words) - 1 and formulas.UNFINISHED.search(words[last][-20:]):
        goes[last + 1] = False


def _list_end(words: list[str], goes: list[bool], first: int, last_end: int, announced: bool) -> tuple[int, bool]:
    """Where the list of evidence that opens at `first` ends, and whether it can go without leaving a stump."""
    stop = first
    for index in range(first, len(words)):
        one = words[index]
        if formulas.TELLING.search(one) and not goes[index]:
            return index + 1, False
        # Past the list's closing words, a formula or an opinion shows that the clauses since the last item were story.
        if index > max(first, last_end) and (("认为" in one and not goes[index]) or (goes[index] and stop < index)):
            break
        if (
            goes[index]
            or (announced and index == first)
            or formulas.EVIDENCE_ITEM.search(one)
            or _is(formulas.EVIDENCE_REMARK, one)
            or _is(formulas.EVIDENCE_LEAD, one)
        ):
            stop = index + 1
            # What follows 公诉机关认为 is the story again, whatever papers it names.
            if index > first and _is(formulas.OPENER, one):
                break
        elif (index > last_end and len(one) > _LONGEST_BARE_ITEM) or len(one) > 4 * _LONGEST_BARE_ITEM:
            break
        if index >= last_end >= first and stop <= index:
            break
    return stop, stop > last_end or last_end < first


def _opener_size(words: str) -> int:
    match = formulas.RUN_ON_OPENER.match(words[:_LONGEST_FORMULA])
    return match.end() if match else 0


def _spans(sentence: list[_Clause], goes: list[bool]) -> Iterator[Place]:
    for going, group in groupby(range(len(sentence)), goes.__getitem__):
        indices = list(group)
        first, last = sentence[indices[0]], sentence[indices[-1]]
        if not going:
            for index in indices:
                words = sentence[index].words
                # After a clause of the story, 认为 tells what one of its people thought.
                bare = formulas.BARE_OPINION.match(words) if index == 0 or goes[index - 1] else None
                if size := _opener_size(words) or (bare.end() if bare else 0):
                    start = sentence[index].stop - len(sentence[index].words)
                    yield start, start + size
        elif first is sentence[0] or last is not sentence[-1]:
            yield first.start, last.end
        elif not last.mark.startswith(("：", ":", "，", ",")):
            # The sentence keeps its own full stop and gives up the comma before the formula.
            yield sentence[indices[0] - 1].stop, last.stop


def _sparing_sums(text: str, spans: list[Place]) -> list[Place]:
    sums = [{fact.value for fact in read(text[start:end]) if fact.kind == "money"} for start, end in spans]
    if not any(sums):
        return spans
    told = {fact.value for fact in read(cut(text, spans))}
    going = []
    for span, values in zip(spans, sums, strict=True):
        if values <= told:
            going.append(span)
        told |= values
    return going


def _merged(spans: list[Place]) -> list[Place]:
    merged: list[Place] = []
    for start, end in spans:
        merged.append((merged.pop()[0] if merged and merged[-1][1] >= start else start, end))
    return merged


def _with_emptied_lines(text: str, spans: list[Place]) -> list[Place]:
    """A paragraph that goes whole takes its line break with it, so that no blank line is left."""
    widened = []
    for start, end in spans:
        head = start
        while head and text[head - 1] in " \t\u3000":
            head -= 1
        if (head == 0 or text[head - 1] in "\r\n") and text[end : end + 1] in ("\r", "\n"):
            start = head
            while text[end : end + 1] in ("\r", "\n"):
                end += 1
        widened.append((start, end))
    return _merged(widened)
