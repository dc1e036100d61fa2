"""Streams records through a rewriter, in batches, on one process or several."""

import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache

from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import Rewriter, TransferSettings
from charge_prediction.data.record import Record

# Enough for the engine to group passages of like length.
_BATCH_CHARACTERS = 100_000
_BUNDLED, _DEFAULTS = EngineChoice(), TransferSettings()


def transfer(
    records: Iterable[Record], engine: EngineChoice = _BUNDLED, settings: TransferSettings = _DEFAULTS, workers: int = 1
) -> Iterator[Record]:
    """The rewrites of each record, in order. Only a few batches are in memory at a time."""
    # Loaded here even when workers do the work, so that a wrong model or style fails before any is started.
    rewriter = load_rewriter(engine, settings)
    batches = _batches(records, _BATCH_CHARACTERS // settings.variants)
    if workers > 1:
        return _in_parallel(batches, engine, settings, workers)
    return (rewrite for batch in batches for rewrite in rewriter.rewrite(batch))


def _batches(records: Iterable[Record], characters: int) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.text)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_parallel(
    batches: Iterator[list[Record]], engine: EngineChoice, settings: TransferSettings, workers: int
) -> Iterator[Record]:
    hashable = EngineChoice(engine.engine, engine.model, tuple(engine.phrases), engine.bundled_phrases)
    threads = max(1, (os.cpu_count() or 1) // workers)
    # Spawned, since torch's threads do not survive a fork.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _limit_threads, (threads,)) as pool:
        running: deque[Future[list[Record]]] = deque()
        for batch in batches:
            running.append(pool.submit(_rewrite, hashable, settings, batch))
            if len(running) > workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()


def _limit_threads(threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)


def _rewrite(engine: EngineChoice, settings: TransferSettings, batch: list[Record]) -> list[Record]:
    return _workers_rewriter(engine, settings).rewrite(batch)


@cache
def _workers_rewriter(engine: EngineChoice, settings: TransferSettings) -> Rewriter:
    return load_rewriter(engine, settings)
