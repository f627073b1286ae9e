"""A corpus run from start to end: what is left to do, the refusals, and publishing the result."""

import logging
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import Corpus, open_corpus
from simp_core.corpus.lease import Lease, hold_lease
from simp_core.corpus.listing import select
from simp_core.corpus.output import Output, Stored
from simp_core.corpus.plan import Shard, digest, plan_shards, shard_name
from simp_core.corpus.reuse import find_matches
from simp_core.corpus.setup import Setup
from simp_core.corpus.shards import Counts
from simp_core.corpus.tasks import Item, Mapper, Value, in_turn
from simp_core.corpus.worker import Outcome, ShardTask, Work, simplify_rows
from simp_core.errors import InputError, JobError
from simp_core.io import storage
from simp_core.results import Result, Status

# Raise this with any change to the rows that a file is read as, so that older shards are written again.
_READING_VERSION = 1
_FILES_NAMED = 20

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Request:
    """`max_failed` is the share of rows that may fail."""

    input: str
    output: str
    column: str = "text"
    encoding: str | None = None
    shard_rows: int | None = None
    allow_shrink: bool = False
    max_failed: float = 0.01


class Scheduler(Protocol):
    def map(self, function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]: ...

    def simplify(
        self, setup: Setup, work: Work, tasks: Sequence[ShardTask]
    ) -> Generator[Outcome, None, None]:
        """Has a Worker run each task, in order of their numbers, and again if its process dies."""


class Summary(NamedTuple):
    """`written` and `retired` are the names of shards."""

    counts: Counts
    written: list[str]
    retired: list[str]


class _Plan(NamedTuple):
    corpus: Corpus
    schema: str
    names: list[str]
    pending: list[Shard]
    finished: Counts
    reusable: list[Stored]


class Job:
    def __init__(self, request: Request) -> None:
        """Checks the paths, and writes nothing."""
        self._request = request
        selection = select(request.input)
        if selection.overlaps(storage.join(request.output, shard_name(0, digest()))):
            raise InputError(
                f"the output {request.output} overlaps the input {request.input}; choose another folder"
            )
        self._files = selection.files()
        self.output = Output(request.output).path

    def run(self, setup: Setup, scheduler: Scheduler, on_progress: Progress = lambda *_: None) -> Summary:
        existed = storage.is_folder(self.output)
        try:
            with hold_lease(self.output) as lease:
                output = Output(self.output)
                stored = output.stored()
                summary = self._unchanged(setup, output, stored)
                output.clear_work(lease, keep_shards=True)
                if summary is None:
                    plan = self._plan(setup, output, stored, scheduler.map)
                    summary = self._carry_out(plan, setup, output, lease, scheduler, on_progress)
                    output.clear_work(lease, keep_shards=False)
                return summary
        finally:
            if not existed:
                storage.remove_if_empty(self.output)

    def preview(self, setup: Setup, on_progress: Progress = lambda *_: None) -> Summary:
        """What `run` would do. This process reads the corpus, and writes only to a temporary folder."""
        output = Output(self.output)
        stored = output.stored()
        if summary := self._unchanged(setup, output, stored):
            return summary
        plan = self._plan(setup, output, stored, in_turn)
        corpus, counts, unreadable = plan.corpus, plan.finished, list(plan.corpus.unreadable)
        cursor = Cursor(corpus.schema, corpus.column)
        with tempfile.TemporaryDirectory() as folder:
            matches = find_matches(plan.reusable, plan.pending, corpus, f"{folder}/", in_turn)
            for number, shard in enumerate(plan.pending):
                table, messages = cursor.read(shard)
                counts += simplify_rows(table[corpus.column], matches.read(number), _leave)[1]
                unreadable += messages
                on_progress(counts.rows, corpus.rows)
        if unreadable:
            raise InputError(_name_files(unreadable))
        return Summary(replace(counts, statuses={}), _names(plan.pending), output.retiring(plan.names))

    def _fingerprints(self, setup: Setup) -> dict[str, str]:
        request = self._request
        reading = request.column, request.encoding, request.shard_rows, _READING_VERSION
        return {"input": digest(self._files, reading), **setup.fingerprints}

    def _unchanged(self, setup: Setup, output: Output, stored: dict[str, Stored]) -> Summary | None:
        """The summary of a run that has nothing to do, found without opening any input file."""
        if not output.is_current(self._fingerprints(setup)) or set(stored) != set(output.manifest["shards"]):
            return None
        counts = sum((shard.footer.counts for shard in stored.values()), Counts())
        return None if counts.failed or not counts.rows else Summary(counts, [], [])

    def _plan(self, setup: Setup, output: Output, stored: dict[str, Stored], map_: Mapper) -> _Plan:
        request = self._request
        corpus = open_corpus(self._files, request.column, request.encoding, map_)
        self._refuse_loss(corpus.rows, corpus.unreadable, output)
        schema = digest(corpus.schema.serialize().to_pybytes().hex())
        salt = digest(schema, setup.fingerprints, corpus.column, _READING_VERSION)
        shards = plan_shards(corpus, request.shard_rows, salt)
        finished, pending = Counts(), []
        for shard in shards:
            counts = stored[shard.name].footer.counts if shard.name in stored else None
            if counts and counts.rows == shard.rows and not counts.failed:
                finished += counts
            else:
                pending.append(shard)
        same_setup = digest(setup.fingerprints)
        reusable = [shard for shard in stored.values() if shard.footer.decoder == same_setup]
        return _Plan(corpus, schema, _names(shards), pending, finished, reusable)

    def _refuse_loss(self, rows: int, unreadable: list[str], output: Output) -> None:
        path = self._request.input
        if not rows and unreadable:
            raise InputError(_name_files(unreadable))
        if self._request.allow_shrink or (rows and 2 * rows >= output.last_rows):
            return
        found = f"has {rows:,} rows, and had {output.last_rows:,}" if rows else "has no rows"
        cause = f". {_name_files(unreadable)}" if unreadable else ""
        raise InputError(
            f"{path}: {found if self._files else 'no files found'}, so the output is left alone; "
            f"give --allow-shrink if that is meant{cause}"
        )

    def _carry_out(
        self,
        plan: _Plan,
        setup: Setup,
        output: Output,
        lease: Lease,
        scheduler: Scheduler,
        on_progress: Progress,
    ) -> Summary:
        corpus, counts, unreadable = plan.corpus, plan.finished, list(plan.corpus.unreadable)
        run = {
            "input": storage.absolute(self._request.input),
            "column": corpus.column,
            **setup.description,
            "fingerprints": {**self._fingerprints(setup), "schema": plan.schema},
        }
        place = output.begin(run, plan.names, lease)
        scratch = storage.join(output.work, f"{lease.token}-")
        matches = find_matches(plan.reusable, plan.pending, corpus, scratch, scheduler.map)
        work = Work(corpus.schema, corpus.column, digest(setup.fingerprints), matches, lease, scratch)
        tasks = [
            ShardTask(number, shard, storage.join(output.path, place.format(shard.name)))
            for number, shard in enumerate(plan.pending)
        ]
        failure = None
        on_progress(counts.rows, corpus.rows)
        with closing(scheduler.simplify(setup, work, tasks)) as outcomes:
            for outcome in outcomes:
                counts, failure = counts + outcome.counts, failure or outcome.failure
                unreadable += outcome.unreadable
                self._refuse_failures(counts.failed, corpus.rows, failure)
                on_progress(counts.rows, corpus.rows)
        if unreadable:
            self._refuse_loss(counts.rows, unreadable, output)
        elif counts.rows != corpus.rows:
            raise JobError(f"{counts.rows} of {corpus.rows} rows were written; run the same command again")
        output.publish(counts, lease, whole=not unreadable)
        if unreadable:
            raise InputError(f"{_name_files(unreadable)}. The other {counts.rows:,} rows are written")
        if counts.failed:
            logging.getLogger(__name__).warning(
                "%s rows failed and were passed through, the first because %s", counts.failed, failure
            )
        return Summary(counts, _names(plan.pending), output.retiring(plan.names))

    def _refuse_failures(self, failed: int, rows: int, cause: str | None) -> None:
        if failed > self._request.max_failed * rows:
            raise JobError(
                f"{failed:,} of {rows:,} rows failed, more than --max-failed {self._request.max_failed:g} "
                f"allows, so no output was replaced. The first cause: {cause}"
            )


def _names(shards: Sequence[Shard]) -> list[str]:
    return [shard.name for shard in shards]


def _leave(sentences: Sequence[str]) -> list[Result]:
    return [Result(sentence, Status.UNCHANGED) for sentence in sentences]


def _name_files(messages: Sequence[str]) -> str:
    distinct = sorted(set(messages))
    more = f"; and {len(distinct) - _FILES_NAMED:,} more" if len(distinct) > _FILES_NAMED else ""
    return "; ".join(distinct[:_FILES_NAMED]) + more
