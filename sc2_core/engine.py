"""What a style transfer engine is given, and the protocol that every engine meets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sc2_core.errors import StyleTransferError


class Span(NamedTuple):
    """`text[start:end]`, which a rewrite must repeat to the letter."""

    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Passage:
    """A few sentences on one line. Its protected spans are in order and do not overlap."""

    text: str
    protected: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Request:
    """One try at one passage. `seed` fixes every random choice; an engine may grow bolder as `attempt` rises."""

    passage: Passage
    seed: int = 0
    attempt: int = 0


class Engine(Protocol):
    """Rewrites passages from one style into another."""

    @property
    def name(self) -> str:
        """The kind of engine, such as `sc2`."""

    @property
    def model(self) -> str:
        """Identifies the weights or rules in use."""

    @property
    def styles(self) -> Sequence[str]:
        """The styles that it can write."""

    @property
    def passage_length(self) -> int:
        """The most characters that it should be given at once."""

    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        """One rewrite per request, in order; None where the engine could not finish one."""


def check_styles(engine: Engine, *styles: str) -> None:
    for style in styles:
        if style not in engine.styles:
            raise StyleTransferError(f"unknown style {style!r}: this model knows {', '.join(engine.styles)}")
