"""A corpus run from start to end: what is left to do, doing it, and publishing the result."""

import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from simp_core.corpus.changes import find_changes
from simp_core.corpus.columns import output_schema
from simp_core.corpus.counts import Changes, Counts, Tally
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.exchange import Batches
from simp_core.corpus.inputs import Corpus, open_corpus
from simp_core.corpus.lease import Lease, hold_lease
from simp_core.corpus.listing import select
from simp_core.corpus.manifest import counts_of
from simp_core.corpus.output import MARKS_FOLDER, UNREADABLE, Output
from simp_core.corpus.plan import Shard, digest, plan_shards, shard_name
from simp_core.corpus.readers.reader import BadRow
from simp_core.corpus.records import RECORD
from simp_core.corpus.request import Request
from simp_core.corpus.reuse import Reuse
from simp_core.corpus.setup import Setup
from simp_core.corpus.shards import Stored, encode_parquet
from simp_core.corpus.tasks import Item, Mapper, Value, in_turn
from simp_core.corpus.texts import KNOWN_TEXT, Answer, ShardTexts, simplify_shard
from simp_core.corpus.unreadable import encode_rows, name_some, rows_of
from simp_core.corpus.worker import Outcome, ShardTask, Work
from simp_core.errors import InputError, JobError
from simp_core.io import storage
from simp_core.results import Result, Status

__all__ = ["Job", "Request", "Scheduler", "Summary"]

# Raise this with any change to the rows that a file is read as, so that older shards are written again.
_READING_VERSION = 3

Progress = Callable[[int, int], None]
_log = logging.getLogger(__name__)


class Scheduler(Protocol):
    def map(self, function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]: ...

    def simplify(
        self, setup: Setup, work: Work, tasks: Sequence[ShardTask]
    ) -> Generator[Outcome, None, None]:
        """Has a Worker run each task, in order of their numbers, and again if its process dies."""


class Summary(NamedTuple):
    """`written` and `retired` are the names of shards. A dry run does not know the `changes`."""

    counts: Counts
    written: list[str]
    retired: list[str]
    changes: Changes | None = None


class _Plan(NamedTuple):
    """`schema` is the output's, `run` its description, and `finished` counts what needs no work."""

    corpus: Corpus
    schema: pa.Schema
    run: dict[str, Any]
    names: list[str]
    pending: list[Shard]
    finished: Counts

    @property
    def input_rows(self) -> int:
        return self.corpus.rows + len(self.corpus.bad_rows)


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
                output.clear_work(lease, keep_results=True)
                output.check_published(scheduler.map, lease)
                if summary := self._unchanged(setup, output):
                    output.record_unchanged(setup.description, lease)
                else:
                    plan = self._plan(setup, output, scheduler.map, lease)
                    counts, shards = self._write_shards(plan, setup, output, lease, scheduler, on_progress)
                    summary = self._publish(plan, counts, shards, output, lease, scheduler.map)
                output.clear_work(lease, keep_results=False)
                return summary
        finally:
            if not existed:
                storage.remove_if_empty(self.output)

    def preview(self, setup: Setup, on_progress: Progress = lambda *_: None) -> Summary:
        """What `run` would do. This process reads the corpus, and writes only to a temporary folder."""
        output = Output(self.output)
        output.check_published(in_turn, None)
        if summary := self._unchanged(setup, output):
            return summary._replace(changes=None)
        plan = self._plan(setup, output, in_turn, None)
        corpus, counts = plan.corpus, plan.finished
        unreadable, bad_rows = list(corpus.unreadable), list(corpus.bad_rows)
        cursor = Cursor(corpus.schema, corpus.columns)
        usage: Counter[str] = Counter()

        def leave(sentences: Sequence[str]) -> list[Answer]:
            usage.update(setup.estimate_usage(sentences))
            return [Answer(Result(sentence, Status.UNCHANGED)) for sentence in sentences]

        with tempfile.TemporaryDirectory() as folder:
            reuse = Reuse(corpus, plan.pending, setup, f"{folder}/", in_turn)
            matches = reuse.find(list(output.stored().values()), output.saved(setup.rewriter))
            for number, shard in enumerate(plan.pending):
                rows = cursor.rows(shard)
                texts = ShardTexts(rows, corpus.columns, setup.layout)
                known = matches.texts.read(number, KNOWN_TEXT), matches.sentences.read(number, RECORD)
                counts += simplify_shard(texts, *known, setup.recorder(), leave).counts
                counts += Counts(unreadable=len(rows.bad_rows))
                unreadable += rows.unreadable
                bad_rows += rows.bad_rows
                on_progress(counts.rows, corpus.rows)
        if unreadable:
            raise InputError(name_some(sorted(unreadable)))
        self._request.refuse_unreadable(counts.unreadable, plan.input_rows, bad_rows)
        counts = replace(counts, statuses={}, usage=dict(usage))
        return Summary(counts, _names(plan.pending), output.retiring(plan.names))

    def _fingerprints(self, setup: Setup) -> dict[str, str]:
        request = self._request
        reading = request.columns, request.id_column, request.sheet, request.encoding, request.shard_rows
        return {"input": digest(self._files, reading, _READING_VERSION), **setup.fingerprints}

    def _unchanged(self, setup: Setup, output: Output) -> Summary | None:
        """The summary of a run that has nothing to do, found from the manifest alone."""
        counts = counts_of(output.manifest).as_stored()
        if not output.is_current(self._fingerprints(setup)) or counts.failed or not counts.rows:
            return None
        if counts.unreadable:
            kept = f"see {storage.join(self.output, UNREADABLE)}"
            self._request.refuse_unreadable(counts.unreadable, counts.rows + counts.unreadable, [kept])
            _log.warning("%s rows cannot be read and are left out; %s", counts.unreadable, kept)
        self._request.refuse_unsafe(counts)
        return Summary(counts, [], [], Changes())

    def _plan(self, setup: Setup, output: Output, map_: Mapper, lease: Lease | None) -> _Plan:
        """Refuses what can be refused before any work, and finds the shards that are not done."""
        request = self._request
        # A mistake in a list is reported before the corpus is read.
        setup.recorder()
        corpus = open_corpus(
            self._files,
            request.columns,
            request.encoding,
            map_,
            sheet=request.sheet,
            markup=setup.layout.markup,
        )
        bad_rows = corpus.bad_rows
        self._refuse_loss(corpus.rows, [*sorted(corpus.unreadable), *bad_rows], output)
        request.refuse_unreadable(len(bad_rows), corpus.rows + len(bad_rows), bad_rows)
        schema = output_schema(request.input, corpus.schema, corpus.columns)
        encode_parquet(corpus.schema.empty_table(), {})
        run = {
            "input": storage.absolute(request.input),
            "column": corpus.columns[0],
            "columns": list(corpus.columns),
            "id_column": request.find_id_column(corpus),
            "sheet": request.sheet,
            **setup.description,
        }
        reading = corpus.columns, run["id_column"], request.sheet, _READING_VERSION
        shards = plan_shards(corpus, request.shard_rows, digest(_digest(corpus), setup.fingerprints, reading))
        output.check_all(map_, lease)
        stored = output.stored()
        finished, pending = Counts(unreadable=len(bad_rows)), []
        for shard in shards:
            counts = stored[shard.name].footer.counts if shard.name in stored else None
            if counts and counts.rows + counts.unreadable == shard.rows and not counts.failed:
                finished += counts
            else:
                pending.append(shard)
        return _Plan(corpus, schema, run, _names(shards), pending, finished)

    def _refuse_loss(self, rows: int, faults: Sequence[str | BadRow], output: Output) -> None:
        self._request.refuse_loss(rows, output.last_rows, faults, has_files=bool(self._files))

    def _write_shards(
        self,
        plan: _Plan,
        setup: Setup,
        output: Output,
        lease: Lease,
        scheduler: Scheduler,
        on_progress: Progress,
    ) -> tuple[Counts, dict[str, Stored]]:
        """Has the pending shards written. Gives the counts of all the shards, and each by its name."""
        corpus, stored = plan.corpus, output.stored()
        fingerprints = {**self._fingerprints(setup), "schema": _digest(corpus)}
        place = output.begin(plan.run | {"fingerprints": fingerprints}, plan.names, lease)
        scratch = _scratch(output, lease)
        reuse = Reuse(corpus, plan.pending, setup, scratch, scheduler.map)
        work = Work(
            input_schema=corpus.schema,
            output_schema=plan.schema,
            columns=corpus.columns,
            layout=setup.layout,
            recorder=setup.recorder(),
            decoder=setup.decoder,
            rewriter=setup.rewriter,
            run=plan.run,
            matches=reuse.find(list(stored.values()), output.saved(setup.rewriter)),
            lease=lease,
            scratch=scratch,
        )
        paths = {name: storage.join(output.path, place.format(name)) for name in _names(plan.pending)}
        tasks = [ShardTask(number, shard, paths[shard.name]) for number, shard in enumerate(plan.pending)]
        with closing(scheduler.simplify(setup, work, tasks)) as outcomes:
            counts = self._follow(outcomes, plan, output, on_progress)
        stored |= output.written(paths)
        return counts, {name: stored[name] for name in plan.names}

    def _follow(
        self, outcomes: Generator[Outcome, None, None], plan: _Plan, output: Output, on_progress: Progress
    ) -> Counts:
        """Adds up the workers' outcomes, and raises if they must not be published."""
        corpus, counts, unreadable = plan.corpus, plan.finished, list(plan.corpus.unreadable)
        failure = wrapped = None
        on_progress(counts.rows, corpus.rows)
        for outcome in outcomes:
            counts += outcome.counts
            failure, wrapped = failure or outcome.failure, wrapped or outcome.wrapped
            unreadable += outcome.unreadable
            self._request.refuse_failures(counts, plan.input_rows, failure)
            on_progress(counts.rows, corpus.rows)
        if unreadable:
            self._refuse_loss(counts.rows, sorted(unreadable), output)
            kept = ", and wait: no output was replaced" if output.whole else ""
            raise InputError(
                f"{name_some(sorted(unreadable))}. The other {counts.rows:,} rows are written{kept}"
            )
        if counts.rows + counts.unreadable != plan.input_rows:
            raise JobError(f"{counts.rows} of {corpus.rows} rows were written; run the same command again")
        self._request.refuse_unsafe(counts)
        if counts.failed:
            _log.warning(
                "%s rows failed and were passed through, the first because %s", counts.failed, failure
            )
        if wrapped:
            _log.warning(
                "%s: its lines look hard-wrapped, and each was read as a text of its own; "
                "give --markup markdown to read it by paragraph",
                wrapped,
            )
        return counts

    def _publish(
        self,
        plan: _Plan,
        counts: Counts,
        shards: Mapping[str, Stored],
        output: Output,
        lease: Lease,
        map_: Mapper,
    ) -> Summary:
        bad_rows = [*plan.corpus.bad_rows, *(row for shard in shards.values() for row in rows_of(shard))]
        self._request.refuse_unreadable(len(bad_rows), plan.input_rows, bad_rows)
        changes = output.interrupted(plan.names) or _compare(plan, counts, shards, output, lease, map_)
        output.publish(shards, counts, changes, encode_rows(bad_rows), lease)
        if bad_rows:
            _log.warning(
                "%s rows cannot be read and are left out. Their bytes are in %s. %s",
                *(len(bad_rows), storage.join(output.path, UNREADABLE), name_some(bad_rows)),
            )
        return Summary(counts, _names(plan.pending), output.retiring(plan.names), changes[0])


def _compare(
    plan: _Plan, counts: Counts, shards: Mapping[str, Stored], output: Output, lease: Lease, map_: Mapper
) -> tuple[Changes, Batches]:
    if not output.was_published or not (last := output.last(shards)):
        return Changes(Tally(new=counts.rows), Tally(new=counts.sentences), first=True), Batches()
    id_column = plan.run["id_column"]
    if id_column and id_column not in last[0].column_names():
        id_column = None
    prefix = storage.join(output.path, MARKS_FOLDER, f"{lease.token}-")
    return find_changes(last, list(shards.values()), id_column, _scratch(output, lease), prefix, map_)


def _scratch(output: Output, lease: Lease) -> str:
    return storage.join(output.work, f"{lease.token}-")


def _digest(corpus: Corpus) -> str:
    return digest(corpus.schema.serialize().to_pybytes().hex())


def _names(shards: Sequence[Shard]) -> list[str]:
    return [shard.name for shard in shards]
