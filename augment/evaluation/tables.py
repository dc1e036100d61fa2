"""An evaluation as a table for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from charge_prediction.console import printable

Figures = Mapping[str, Any]

_FACTS = {
    "numbers_invented": "Number altered or invented",
    "digits_invented": "Digits that the source lacks",
    "parties_invented": "Party altered or invented",
    "swapped": "Facts swapped",
    "money_kept": "Sums of money kept",
    "parties_kept": "Parties kept",
}
_COPYING = {"fallbacks": "Passages that fell back", "copies": "Copies", "near_copies": "Copies and near copies"}


def render_evaluation(figures: Figures) -> Group:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Measure", overflow="fold")
    for heading in ("Rewrites", "Control"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in _rows(figures):
        table.add_row(*map(Text, row))
    return Group(table, *(Text(printable(note)) for note in _notes(figures)))


def describe_judge(cards: Figures) -> str:
    court, lay = (
        f"{_percent(card['documents_right']['value'])} of documents and {_percent(card['sentences_right']['value'])} "
        "of sentences"
        for card in (cards["plls"], cards["lay"])
    )
    return (
        f"On held-out real texts the judge is right for {court} in court style, and {lay} in lay style, "
        f"whose perplexity is {_number(cards['lay']['perplexity'])}."
    )


def _rows(figures: Figures) -> Iterator[tuple[str, ...]]:
    sides, content = ("rewrites", "control"), figures["content"]
    for unit in ("documents", "sentences"):
        yield f"{unit.title()} judged lay", *(_share(figures["style"][side][unit]) for side in sides)
    yield "Perplexity under news", *(_number(figures["perplexity"][side]) for side in sides)
    for label, names in (
        ("BLEU-1 / BLEU-2", ("bleu_1", "bleu_2")),
        ("  against the whole source", ("whole_source_bleu_1", "whole_source_bleu_2")),
        ("G-BL", ("g_bl",)),
        ("BERTScore / G-BS", ("bertscore", "g_bs")),
    ):
        if content[names[0]] is not None:
            yield label, " / ".join(_number(100 * content[name]) for name in names)
    for name, label in _FACTS.items():
        share = figures["facts"][name]
        yield label, _share(share) if name.endswith("kept") else f"{share['count']:,} of {share['total']:,}"
    for name, label in _COPYING.items():
        yield label, _share(figures["copying"][name])
    if variants := figures["variants"]:
        yield "Distinct variants", _share(variants["distinct"])
        yield "Diversity among variants", f"{variants['diversity']:.3f}"
    if charge := figures["charge"]:
        yield "Charge found", *(_share(charge[side]) for side in sides)
        yield "  in the whole source", "", _share(charge["sources"])
        yield "  relative to the whole source", _share(charge["relative"])


def _notes(figures: Figures) -> Iterator[str]:
    yield (
        f"{figures['rewrites']:,} rewrites of {figures['sources']:,} sources. The control is the source with its "
        "boilerplate cut. Brackets hold 95% bootstrap intervals."
    )
    yield describe_judge(figures["judge"])
    if outside := figures["sources"] - figures["held_out_sources"]:
        yield f"Sources outside the held-out tenth, which the judge and the model may have trained on: {outside:,}."
    for missing, note in (
        (figures["content"]["bertscore"] is None, "BERTScore and G-BS were not measured; add --bertscore."),
        (figures["charge"] is None, "Whether the charge is still found was not measured; add --train FILE."),
        (figures["variants"] is None, "Diversity was not measured: no fact has several variants."),
    ):
        if missing:
            yield note
    yield f"Signature: {figures['signature']}"


def _share(share: Figures) -> str:
    if share["value"] is None:
        return "n/a"
    low, high = share["interval"]
    return f"{share['value']:.1%} [{100 * low:.1f}, {100 * high:.1f}]"


def _percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1f}"
