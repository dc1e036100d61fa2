"""A transfer to a file, which goes on after the batches that an earlier run finished."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.identity import differences, identify
from augment.transfer.journal import Journal, journal_of
from augment.transfer.provenance import digest
from augment.transfer.rewriter import Rewriter, TransferSettings
from augment.transfer.stream import in_batches
from augment.transfer.tally import Tally
from augment.transfer.workers import on_workers
from charge_prediction.data.record import Record
from charge_prediction.data.writers import is_stream, write_records
from charge_prediction.errors import InputError

_PIPE = "note: a pipe cannot be resumed; if this run stops, it starts over"


@dataclass(frozen=True)
class Job:
    """`options` are those that shape the records read, by name. `cluster` is the address of a Ray cluster."""

    input: Path
    out: Path
    format: str
    engine: EngineChoice
    settings: TransferSettings
    options: Mapping[str, Any]
    workers: int = 1
    cluster: str | None = None
    restart: bool = False


class Run:
    """`tell` is given the notes that a user should see. There is no journal when the output is a pipe."""

    def __init__(self, job: Job, journal: Journal | None, tell: Callable[[str], None]) -> None:
        self._job, self._journal, self._tell = job, journal, tell
        self._rewriter = load_rewriter(job.engine, job.settings)
        piped = job.input == Path("-") or any(is_stream(Path(path)) for path in (job.input, *job.engine.phrases))
        options = {"format": job.format, **job.options}
        self._identity = identify(job.engine, job.settings, options) if journal and not piped else None
        if journal and job.restart:
            journal.rewind()
        elif journal and journal.identity:
            if not self._identity:
                raise self._refusal("read files, and a pipe cannot resume it")
            if changed := differences(journal.identity, self._identity):
                raise self._refusal(f"differs from this one in {changed}")

    def sweep_after_a_kill(self, temporary: Path) -> None:
        if self._journal:
            self._journal.sweep_after_a_kill(temporary)

    def transfer(self, records: Iterable[Record], show: Callable[[str, int], None]) -> Tally:
        """`records` are all of the input. Those already rewritten are read again, to see that they are the same."""
        job, journal = self._job, self._journal
        batches = in_batches(records, job.settings, job.engine)
        if not journal:
            tally = Tally()
            with closing(self._rewritten(batches)) as results:
                rewrites = (rewrite for _, batch in results for rewrite in batch)
                write_records(job.out, tally.watch(rewrites, lambda done: show("rewriting", done)), job.format)
            return tally
        self._skip_saved(journal, batches, show)
        with self._saying_what_is_saved(journal), closing(self._rewritten(batches)) as results:
            for source, batch in results:
                journal.add(self._identity, source, batch)
                show("rewriting", journal.tally.facts)
            show("writing", journal.tally.facts)
            journal.finish()
        return journal.tally

    def _skip_saved(self, journal: Journal, batches: Iterator[list[Record]], show: Callable[[str, int], None]) -> None:
        checked = 0
        for source, facts in journal.saved():
            if _digest(next(batches, [])) != source:
                changed = f"the name of {self._job.input} or one of its facts {checked + 1:,} to {facts:,} has changed"
                raise self._refusal(f"read another input: {changed}")
            checked = facts
            show("checking the saved facts", checked)
        if checked:
            self._tell(f"Resuming after {checked:,} facts.")

    def _rewritten(self, batches: Iterator[list[Record]]) -> Generator[tuple[str, list[Record]], None, None]:
        """Each batch's digest and rewrites. A bad record is raised only after the batches that were under way."""
        sources: deque[str] = deque()
        bad: list[InputError] = []

        def noted() -> Iterator[list[Record]]:
            try:
                for number, batch in enumerate(batches):
                    if number == 1 and not self._identity:  # a shorter run has nothing to lose
                        self._tell(_PIPE)
                    sources.append(_digest(batch))
                    yield batch
            except InputError as error:
                bad.append(error)

        with closing(_spread(noted(), self._rewriter, self._job)) as results:
            for rewrites in results:
                yield sources.popleft(), rewrites
        if bad:
            raise bad[0]

    def _refusal(self, cause: str) -> InputError:
        assert self._journal
        ways = f"run it as before to go on, or add --restart to drop its {self._journal.tally.facts:,} facts"
        return InputError(f"the unfinished run of this output {cause}; {ways}", self._job.out)

    @contextmanager
    def _saying_what_is_saved(self, journal: Journal) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError, KeyboardInterrupt) as error:
            if not (journal.identity and journal.tally.facts):
                raise
            saved = f"{journal.tally.facts:,} facts are saved in {journal.folder.name}, and the next run goes on there"
            if isinstance(error, InputError):
                raise InputError(f"{error.cause} ({saved})", error.path, error.line) from error
            if isinstance(error, OSError):
                raise OSError(error.errno, f"{error.strerror or error} ({saved})", str(self._job.out)) from error
            self._tell(f"Stopped: {saved}.")
            raise


@contextmanager
def resuming(job: Job, tell: Callable[[str], None]) -> Iterator[Run]:
    """Holds the output's lock. The output takes its name last of all, when the block has ended well."""
    if is_stream(job.out):
        yield Run(job, None, tell)
        return
    with journal_of(job.out, job.format) as journal:
        yield Run(job, journal, tell)


def _spread(batches: Iterator[list[Record]], rewriter: Rewriter, job: Job) -> Generator[list[Record], None, None]:
    if job.cluster is not None:
        try:
            from augment.transfer.cluster import on_cluster
        except ImportError as error:
            raise InputError(f"--ray needs the extra ray ({error}): pip install 'legal-augment[ray]'") from None
        return on_cluster(batches, job.engine, job.settings, job.cluster, job.workers if job.workers > 1 else None)
    if job.workers > 1:
        return on_workers(batches, job.engine, job.settings, job.workers)
    return (rewriter.rewrite(batch) for batch in batches)


def _digest(batch: list[Record]) -> str:
    return digest("\n".join(record.model_dump_json() for record in batch))
