"""Does one shard: reads its rows, simplifies what has no earlier result, and writes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from simp_core.corpus.changes import content_digest
from simp_core.corpus.counts import Counts
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.isolation import Isolator
from simp_core.corpus.lease import Lease
from simp_core.corpus.output import SAVED
from simp_core.corpus.plan import Shard
from simp_core.corpus.readers import PlainTextReader, reader_for
from simp_core.corpus.records import RECORD, Record, Recorder, records_table
from simp_core.corpus.reuse import Matches
from simp_core.corpus.shards import Footer, encode_shard, encode_table
from simp_core.corpus.texts import KNOWN_TEXT, Answer, ShardTexts, simplify_shard
from simp_core.corpus.unreadable import with_rows
from simp_core.documents.wrapping import looks_wrapped
from simp_core.errors import SimpError
from simp_core.io import storage
from simp_core.pipeline.texts import Layout
from simp_core.results import Result, Rewriter, Status

_LINES_LOOKED_AT = 300


class ShardTask(NamedTuple):
    """The `number`-th pending shard, and the `path` to write it to."""

    number: int
    shard: Shard
    path: str


class Outcome(NamedTuple):
    """What became of a shard.

    `unreadable` has a message for each file that could not be read. `failure` is the first cause of a failed
    row, and `wrapped` the first text file whose lines look hard-wrapped.
    """

    counts: Counts
    unreadable: list[str]
    failure: str | None = None
    wrapped: str | None = None


@dataclass(frozen=True)
class Work:
    """What all of a run's workers need besides the model. `scratch` starts the paths of their journals.

    `decoder`, `rewriter` and `run` go into the footers.
    """

    input_schema: pa.Schema
    output_schema: pa.Schema
    columns: tuple[str, ...]
    layout: Layout
    recorder: Recorder
    decoder: str
    rewriter: str
    run: dict[str, Any]
    matches: Matches
    lease: Lease
    scratch: str


class Worker:
    def __init__(self, work: Work, make_rewriter: Callable[[], Rewriter]) -> None:
        self._work = work
        self._cursor = Cursor(work.input_schema, work.columns)
        # Made during a shard, so that a crash while loading counts as an attempt.
        self._rewriter = cache(make_rewriter)

    def run(self, task: ShardTask) -> Outcome:
        work = self._work
        work.lease.check()
        journal = f"{work.scratch}journal-{task.number}"
        isolator = Isolator(journal, task.shard.name)
        rows = self._cursor.rows(task.shard)
        texts = ShardTexts(rows, work.columns, work.layout)
        known_texts = work.matches.texts.read(task.number, KNOWN_TEXT)
        known_records = work.matches.sentences.read(task.number, RECORD)
        decode = partial(self._decode, isolator, task)
        added, ledger, counts = simplify_shard(texts, known_texts, known_records, work.recorder, decode)
        counts += Counts(unreadable=len(rows.bad_rows), usage=self._take_usage() if counts.decoded else {})
        columns = list(rows.table.columns)
        for place in range(len(work.columns)):
            columns += added.slice(place * texts.rows, texts.rows).columns
        table = pa.table(columns, schema=work.output_schema)
        footer = Footer(
            decoder=work.decoder,
            rewriter=work.rewriter,
            columns=work.columns,
            counts=counts,
            run=work.run,
            content=content_digest(table, work.columns, work.run["id_column"]),
        )
        content = encode_shard(table, with_rows(ledger, rows.bad_rows), footer)
        storage.write_bytes(task.path, content, work.lease.check)
        storage.delete(journal)
        failure = next(iter([*isolator.errors, *map(str, rows.bad_rows)]), None)
        return Outcome(counts, rows.unreadable, failure, _wrapped_file(task.shard, texts))

    def _decode(self, isolator: Isolator, task: ShardTask, sentences: list[str]) -> list[Answer]:
        """If the rewriter stops the attempt, what it has decoded is saved for the next run."""
        work = self._work
        with isolator.noting_a_stop():
            recording = _Recording(self._rewriter(), work.recorder)
        try:
            results = isolator.rewrite(recording, sentences)
        except SimpError:
            if recording.records:
                content = encode_table(records_table(list(recording.records.values())))
                path = f"{work.scratch}{task.number}-{work.rewriter}{SAVED}"
                storage.write_bytes(path, content, work.lease.check)
            raise
        if cause := getattr(self._rewriter(), "last_failure", None):
            isolator.errors += [cause for result in results if result.status == Status.FAILED]
        return [Answer(r, recording.records.get(s)) for s, r in zip(sentences, results, strict=True)]

    def _take_usage(self) -> dict[str, int]:
        take_usage = getattr(self._rewriter(), "take_usage", None)
        return dict(take_usage()) if take_usage else {}


class _Recording:
    """A rewriter that keeps a record of each result of another."""

    def __init__(self, rewriter: Rewriter, recorder: Recorder) -> None:
        self._rewriter, self._recorder = rewriter, recorder
        self._considered = getattr(rewriter, "considered", lambda _: ())
        self.records: dict[str, Record] = {}

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        size = getattr(self._rewriter, "sentences_at_once", None) or len(sentences) or 1
        groups = (sentences[start : start + size] for start in range(0, len(sentences), size))
        return [result for group in groups for result in self._rewrite(group)]

    def _rewrite(self, sentences: Sequence[str]) -> list[Result]:
        results = self._rewriter.rewrite(sentences)
        for sentence, result in zip(sentences, results, strict=True):
            if result.status != Status.FAILED:
                self.records[sentence] = self._recorder.record(sentence, result, self._considered(sentence))
        return results


def _wrapped_file(shard: Shard, texts: ShardTexts) -> str | None:
    """Looks at the first lines of each text file that is read line by line."""
    place = 0
    for file, start, stop in shard.pieces:
        lines = texts.texts[place : place + min(stop - start, _LINES_LOOKED_AT)]
        is_by_line = reader_for(file.path) is PlainTextReader and not file.dialect.markup
        if start == 0 and is_by_line and looks_wrapped([line or "" for line in lines]):
            return file.path
        place += stop - start
    return None
