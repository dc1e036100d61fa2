"""Streams records through a rewriter, in batches, on one process or several."""

from collections.abc import Iterable, Iterator

from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import TransferSettings
from augment.transfer.workers import on_workers
from charge_prediction.data.record import Record

# Enough for the engine to group passages of like length.
_BATCH_CHARACTERS = 100_000
# An LLM is slow and may cost money, so less is lost when its run stops.
_LLM_BATCH_CHARACTERS = 10_000
_BUNDLED, _DEFAULTS = EngineChoice(), TransferSettings()


def transfer(
    records: Iterable[Record], engine: EngineChoice = _BUNDLED, settings: TransferSettings = _DEFAULTS, workers: int = 1
) -> Iterator[Record]:
    """The rewrites of each record, in order. Only a few batches are in memory at a time."""
    # Loaded here even when workers do the work, so that a wrong model or style fails before any is started.
    rewriter = load_rewriter(engine, settings)
    batches = in_batches(records, settings, engine)
    results = on_workers(batches, engine, settings, workers) if workers > 1 else map(rewriter.rewrite, batches)
    return (rewrite for rewrites in results for rewrite in rewrites)


def in_batches(
    records: Iterable[Record], settings: TransferSettings, engine: EngineChoice = _BUNDLED
) -> Iterator[list[Record]]:
    """The borders depend on the records and the settings alone, so a resumed run finds the same ones."""
    batch, size, limit = [], 0, _LLM_BATCH_CHARACTERS if engine.llm else _BATCH_CHARACTERS
    for record in records:
        batch.append(record)
        size += len(record.text)
        if size >= limit // settings.variants:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
