"""What rewrites keep of their sources' facts, and what they make up."""

import re
import unicodedata
from collections.abc import Sequence

from augment.evaluation.pairs import Pair
from augment.facts.verify import kept, verify
from sc2_core.metrics.bootstrap import Ratio, ratio

_DIGITS = re.compile(r"\d+(?:\.\d+)?")


def measure_facts(pairs: Sequence[Pair]) -> dict[str, Ratio]:
    groups = [pair.group for pair in pairs]
    faults = [_faults(pair) for pair in pairs]
    figures = {name: ratio([one[name] for one in faults], [1] * len(pairs), groups) for name in faults[0]}
    for name, kind in (("money_kept", "money"), ("parties_kept", "party")):
        # Against the whole source, so that what was cut as boilerplate counts as lost.
        counts, totals = zip(*(kept(pair.source.text, pair.rewrite.text, kind) for pair in pairs), strict=True)
        figures[name] = ratio(counts, totals, groups)
    return figures


def _faults(pair: Pair) -> dict[str, bool]:
    violations = verify(pair.given, pair.rewrite.text)
    is_name = [one.detail.startswith("the party ") for one in violations if one.kind == "invented"]
    return {
        "numbers_invented": not all(is_name),
        # This one owes nothing to the guard's fact finder, and so does not share its blind spots.
        "digits_invented": not _digits(pair.rewrite.text) <= _digits(pair.source.text),
        "parties_invented": any(is_name),
        "swapped": any(one.kind == "swapped" for one in violations),
    }


def _digits(text: str) -> set[str]:
    return set(_DIGITS.findall(unicodedata.normalize("NFKC", text)))
