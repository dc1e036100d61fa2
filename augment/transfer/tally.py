"""Counts what a transfer did, as its rewrites go by."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from augment.transfer.provenance import digest
from charge_prediction.data.record import Record


@dataclass
class Tally:
    """`repeats` counts the variants that equal an earlier one of the same fact, `unchanged` those that equal it."""

    facts: int = 0
    rewrites: int = 0
    passages: int = 0
    fallbacks: int = 0
    repeats: int = 0
    unchanged: int = 0

    def watch(self, rewrites: Iterable[Record], on_fact: Callable[[int], None]) -> Iterator[Record]:
        variants: set[str] = set()
        for rewrite in rewrites:
            if rewrite.id.endswith("#1"):
                variants.clear()
                self.facts += 1
                on_fact(self.facts)
            self.rewrites += 1
            self.passages += rewrite.origin.passages or 0
            self.fallbacks += rewrite.origin.fallbacks or 0
            self.repeats += rewrite.text in variants
            self.unchanged += digest(rewrite.text) == getattr(rewrite.origin, "source_digest", None)
            variants.add(rewrite.text)
            yield rewrite

    def summary(self) -> str:
        text = (
            f"{self.rewrites:,} rewrites of {self.facts:,} facts. Fallbacks: {self.fallbacks:,} of {self.passages:,} "
            f"passages ({self.fallbacks / max(1, self.passages):.1%}) got no usable rewrite and were kept as they came."
        )
        if self.repeats:
            text += f" {self.repeats:,} variants repeat an earlier one: the engine found no other wording."
        if self.unchanged:
            text += f" {self.unchanged:,} rewrites are the same as their source."
        return text
