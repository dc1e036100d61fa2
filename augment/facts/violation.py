"""What the fact check reports."""

from typing import Literal, NamedTuple


class Violation(NamedTuple):
    """One way in which a rewrite departs from its source. An altered value is one `lost` and one `invented`."""

    kind: Literal["empty", "token", "loop", "invented", "lost", "swapped", "negation", "intent"]
    detail: str
