"""Trains on a stream of records, and stops reading when the classifier could not hold them."""

from collections.abc import Callable, Iterable, Iterator

import psutil

from charge_prediction.classifiers.protocol import Classifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

# The growth of the peak on CAIL's facts. A neural classifier is counted for its texts alone.
_BYTES_A_CHARACTER = {"linear": 120, "blend": 120}
_BYTES_OF_TEXT, _BYTES_A_RECORD = 2, 2_000
# A container may allow far less than the machine has, and kills without a word.
_MUCH = 2 * 10**9
_ADVICE = "train with --classifier streaming, or cap the corpus with `augment build-hybrid --per-charge N`"


def fit_within_memory(
    model: Classifier, name: str, records: Iterable[Record], unlabelled: Iterable[Record], warn: Callable[[str], None]
) -> int:
    """`name` is the model's in the registry. Gives the number of records."""
    memory, rate = psutil.virtual_memory().total, _BYTES_A_CHARACTER.get(name, _BYTES_OF_TEXT)
    count = 0

    def watched() -> Iterator[Record]:
        nonlocal count
        needed = 0
        for count, record in enumerate(records, 1):
            before = needed
            if name != "streaming":
                needed += _BYTES_A_RECORD + rate * len(record.text) * len(record.charges)
            if needed > memory:
                limit = f"this machine's {memory / 1e9:.1f} GB of memory"
                raise InputError(f"for the first {count:,} records {name!r} needs more than {limit}; {_ADVICE}")
            if before <= _MUCH < needed:
                need = f"about {_MUCH / 1e9:g} GB of memory for every {count:,} records"
                warn(f"warning: {name!r} needs {need}; if that is too much, {_ADVICE}")
            yield record

    try:
        model.fit(watched(), unlabelled)
    except MemoryError:
        raise InputError("the memory ran out" + ("" if name == "streaming" else f"; {_ADVICE}")) from None
    return count
