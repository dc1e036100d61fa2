"""Rewrites batches on a Ray cluster, with Ray Data.

The input stays with the driver, which puts a few batches at a time into a feed. The dataset's rows are the batches'
numbers, so one pool of actors serves an input of any length, and no node needs to see a file.
"""

import logging
import os
import pickle
import socket
import tempfile
import threading
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Datasource, ReadTask, read_datasource
from ray.data.block import BlockMetadata
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from augment.transfer.engines import TRAINED, EngineChoice, load_rewriter
from augment.transfer.identity import Identity, differences, identify, model_files
from augment.transfer.rewriter import Rewriter, TransferSettings
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from sc2_core.errors import StyleTransferError

_TRIES = 3
# Batches in the feed for each actor: enough that none waits while a slow one holds up the order.
_AHEAD = 4


def on_cluster(
    batches: Iterable[list[Record]], engine: EngineChoice, settings: TransferSettings, address: str, most: int | None
) -> Generator[list[Record], None, None]:
    """The rewrites of each batch, in order, by at most `most` actors."""
    parcel = _Parcel.of(engine, settings)
    with _connected(address):
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        feed: Any = ray.remote(_Feed).options(num_cpus=0, max_concurrency=8, scheduling_strategy=here).remote()
        shipped, waiting = ray.put(parcel), iter(batches)
        sent = done = failures = 0

        def top_up(actors: int) -> None:
            nonlocal sent
            wanted = max(0, done + _AHEAD * actors - sent)
            new = list(islice(waiting, wanted))
            ray.get(feed.update.remote(done, dict(enumerate(new, sent)), len(new) < wanted))
            sent += len(new)

        # Ray would wait for ever for a lost node's actors to come back, so we make a new pool on what is left.
        while True:
            try:
                actors, gpus = pool_for(ray.cluster_resources(), engine, most)
                top_up(actors)
                if done == sent:
                    return
                for answer in _answers(feed, shipped, done, actors, gpus):
                    if isinstance(answer, Exception):
                        raise answer
                    yield answer
                    done, failures = done + 1, 0
                    top_up(actors)
            except RayError as error:
                failures += 1
                if failures == _TRIES:
                    cause = str(error).strip().splitlines()[-1]
                    raise ChildProcessError(f"the cluster failed {_TRIES} times on one batch: {cause}") from error


def pool_for(resources: dict[str, float], engine: EngineChoice, most: int | None) -> tuple[int, int]:
    """How many actors, and the GPUs of each: one actor a GPU where the engine can use them, else one a CPU."""
    gpus = int(resources.get("GPU", 0)) if engine.engine in TRAINED and engine.device != "cpu" else 0
    cpus = int(resources.get("CPU", 0))
    return max(1, min(gpus or cpus, cpus, most or cpus)), min(gpus, 1)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    host, _, port = address.rpartition(":")
    # Ray reads other words as a wish to find a cluster or to start one.
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"--ray {address!r}: write the HOST:PORT that `ray start --head` printed")
    try:
        # Ray itself keeps trying for many minutes.
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ray {address}: no cluster answers there ({error})") from None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(f"--ray {address}: cannot join the cluster: {' '.join(str(error).split())}") from None
    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        # `max_restarts` has no other spelling yet; the extra stops short of the release that drops this one.
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        context = DataContext.get_current()
        context.enable_progress_bars = False
        context.execution_options.preserve_order = True
        # Each row is a block of its own, passed on at once.
        context.target_max_block_size = context.target_min_block_size = 1
        yield
    finally:
        ray.shutdown()


def _answers(feed: Any, parcel: Any, first: int, actors: int, gpus: int) -> Iterator[list[Record] | Exception]:
    dataset = read_datasource(_Numbers(feed, first), num_cpus=0, override_num_blocks=1).map_batches(
        _Actor,
        fn_constructor_args=(feed, [parcel]),
        compute=ActorPoolStrategy(size=actors),
        batch_size=1,
        batch_format="pyarrow",
        num_cpus=1,
        num_gpus=gpus,
        max_restarts=0,
    )
    tables = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
    for number, row in enumerate((row for table in tables for row in table.to_pylist()), first):
        if row["number"] != number:
            raise RayError(f"batch {row['number']} came in place of {number}")
        # Our own actors' objects, pickled as Ray does any value.
        yield pickle.loads(row["answer"])


@dataclass(frozen=True)
class _Parcel:
    """An engine with the content of its files."""

    engine: EngineChoice
    settings: TransferSettings
    identity: Identity
    model: dict[str, bytes]
    phrases: list[bytes]

    @classmethod
    def of(cls, engine: EngineChoice, settings: TransferSettings) -> Self:
        model = {path.name: path.read_bytes() for path in model_files(engine)}
        phrases = [Path(path).read_bytes() for path in engine.phrases]
        return cls(engine, settings, identify(engine, settings, {}), model, phrases)

    def load(self) -> Rewriter:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            phrases = {f"{number}.tsv": content for number, content in enumerate(self.phrases)}
            for name, content in (self.model | phrases).items():
                (folder / name).write_bytes(content)
            engine = replace(self.engine, model=folder if self.model else None, phrases=[folder / n for n in phrases])
            if changed := differences(identify(engine, self.settings, {}), self.identity):
                cause = f"the node {socket.gethostname()} differs from this one in {changed}"
                raise InputError(f"{cause}; install the same release on every node")
            return load_rewriter(engine, self.settings)


class _Feed:
    """Keeps a batch until the driver has its rewrites, so that it can be asked for again."""

    def __init__(self) -> None:
        self._batches: dict[int, list[Record]] = {}
        self._sent, self._ended = 0, False
        self._changed = threading.Condition()

    def update(self, done: int, new: dict[int, list[Record]], ended: bool) -> None:
        with self._changed:
            self._batches = {number: batch for number, batch in self._batches.items() if number >= done} | new
            self._sent += len(new)
            self._ended |= ended
            self._changed.notify_all()

    def has(self, number: int) -> bool:
        """Waits until the batch comes or the input ends."""
        with self._changed:
            self._changed.wait_for(lambda: number < self._sent or self._ended)
            return number < self._sent

    def get(self, number: int) -> list[Record]:
        return self._batches[number]


class _Numbers(Datasource):
    def __init__(self, feed: Any, first: int) -> None:
        super().__init__()
        self._read = partial(_numbers, feed, first)

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *args: Any, **kwargs: Any) -> list[ReadTask]:
        return [ReadTask(self._read, BlockMetadata(num_rows=None, size_bytes=None, exec_stats=None))]


def _numbers(feed: Any, first: int) -> Iterator[pa.Table]:
    for number in count(first):
        if not ray.get(feed.has.remote(number)):
            return
        yield pa.table({"number": [number]})


class _Actor:
    def __init__(self, feed: Any, parcel: list[Any]) -> None:
        """The parcel's reference comes in a list, where Ray leaves it unresolved."""
        self._feed, self._parcel = feed, parcel[0]
        self._rewriter: Rewriter | None = None

    def __call__(self, row: pa.Table) -> pa.Table:
        batch = ray.get(self._feed.get.remote(row["number"][0].as_py()))
        answer: list[Record] | Exception
        try:
            self._rewriter = self._rewriter or ray.get(self._parcel).load()
            answer = self._rewriter.rewrite(batch)
        except (InputError, StyleTransferError) as error:  # for the user to mend, so not worth another try
            answer = error
        return row.append_column("answer", [[pickle.dumps(answer)]])
