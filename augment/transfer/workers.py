"""Rewrites batches on several processes of this machine.

Each worker has a pipe of its own. The standard pools share one, and wait for ever if a worker dies while writing to it.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait

from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import TransferSettings
from charge_prediction.data.record import Record

# Spawned, since torch's threads do not survive a fork.
_SPAWN = multiprocessing.get_context("spawn")
_TRIES = 3


@dataclass
class _Task:
    number: int
    records: list[Record]
    deaths: int = 0


class _Worker:
    def __init__(self, engine: EngineChoice, settings: TransferSettings, threads: int) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_serve, args=(theirs, engine, settings, threads), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def on_workers(
    batches: Iterable[list[Record]], engine: EngineChoice, settings: TransferSettings, count: int
) -> Generator[list[Record], None, None]:
    """The rewrites of each batch, in order. A worker that dies is replaced, and its batch is done again."""
    threads = max(1, (os.cpu_count() or 1) // count)
    tasks = (_Task(number, batch) for number, batch in enumerate(batches))
    workers: list[_Worker] = []
    busy: dict[_Worker, _Task] = {}
    again: list[_Task] = []
    done: dict[int, list[Record]] = {}
    wanted = 0
    try:
        while True:
            # The others may run only so far ahead of a slow batch, which keeps memory flat.
            room = min(count, 3 * count - len(done)) - len(busy) - len(again)
            ready, again = [*again, *islice(tasks, room)], []
            while len(workers) < len(busy) + len(ready):
                workers.append(_Worker(engine, settings, threads))
            for task, worker in zip(ready, [each for each in workers if each not in busy], strict=False):
                busy[worker] = task
                with suppress(ConnectionError):  # its death shows when we read
                    worker.pipe.send(task.records)
            if not busy:
                return
            answered = wait([worker.pipe for worker in busy])
            for worker in [each for each in busy if each.pipe in answered]:
                task = busy.pop(worker)
                if (rewrites := _answer(worker, task)) is not None:
                    done[task.number] = rewrites
                    continue
                worker.stop()
                workers.remove(worker)
                again.append(task)
            while wanted in done:
                yield done.pop(wanted)
                wanted += 1
    finally:
        for worker in workers:
            worker.stop()


def _answer(worker: _Worker, task: _Task) -> list[Record] | None:
    """None if the worker died."""
    try:
        answer = worker.pipe.recv()
    except (EOFError, OSError):
        task.deaths += 1
        if task.deaths < _TRIES:
            return None
        cause = f"{_TRIES} workers died on the batch that starts at {task.records[0].id!r}"
        raise ChildProcessError(f"{cause}; if memory ran out, lower --workers") from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve(pipe: Connection, engine: EngineChoice, settings: TransferSettings, threads: int) -> None:
    # Ctrl-C reaches every process of the terminal, and the parent answers for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.environ["OMP_NUM_THREADS"] = str(threads)
    rewriter = None
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            batch = pipe.recv()
            answer: list[Record] | Exception
            try:
                rewriter = rewriter or load_rewriter(engine, settings)
                answer = rewriter.rewrite(batch)
            except Exception as error:
                error.add_note(f"In the worker:\n{traceback.format_exc()}")
                answer = error
            pipe.send(answer)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
