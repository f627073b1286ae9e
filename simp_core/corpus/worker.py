"""Does one shard: reads its rows, simplifies those that have no earlier result, and writes it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simp_core.corpus.columns import ADDED, STATUS, results_table
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.isolation import Isolator
from simp_core.corpus.lease import Lease
from simp_core.corpus.plan import Shard
from simp_core.corpus.reuse import HASH, Matches, hash_texts
from simp_core.corpus.shards import Counts, Footer, encode_shard
from simp_core.io import storage
from simp_core.pipeline.texts import Rewrite, count_sentences, simplify_texts
from simp_core.results import Rewriter


class ShardTask(NamedTuple):
    """The `number`-th pending shard, and the `path` to write it to."""

    number: int
    shard: Shard
    path: str


class Outcome(NamedTuple):
    """With a message for each file that was `unreadable`, and the first cause of a failed row."""

    counts: Counts
    unreadable: list[str]
    failure: str | None = None


@dataclass(frozen=True)
class Work:
    """What all of a run's workers need besides the model. `scratch` starts the paths of their journals."""

    schema: pa.Schema
    column: str
    decoder: str
    matches: Matches
    lease: Lease
    scratch: str


class Worker:
    def __init__(self, work: Work, make_rewriter: Callable[[], Rewriter]) -> None:
        self._work = work
        self._cursor = Cursor(work.schema, work.column)
        # Made during a shard, so that a crash while loading counts as an attempt.
        self._rewriter = cache(make_rewriter)

    def run(self, task: ShardTask) -> Outcome:
        work = self._work
        work.lease.check()
        journal = f"{work.scratch}journal-{task.number}"
        isolator = Isolator(journal, task.shard.name)
        table, unreadable = self._cursor.read(task.shard)
        rewrite = partial(isolator.rewrite, self._rewriter())
        added, counts = simplify_rows(table[work.column], work.matches.read(task.number), rewrite)
        table = pa.table([*table.columns, *added.columns], schema=pa.schema([*work.schema, *ADDED]))
        footer = Footer(decoder=work.decoder, column=work.column, counts=counts)
        storage.write_bytes(task.path, encode_shard(table, footer), work.lease.check)
        storage.delete(journal)
        return Outcome(counts, unreadable, next(iter(isolator.errors), None))


def simplify_rows(column: pa.ChunkedArray, known: pa.Table, rewrite: Rewrite) -> tuple[pa.Table, Counts]:
    """The columns that a run adds, taken from `known` for each text whose hash is there."""
    texts = column.to_pylist()
    places = pc.index_in(hash_texts(texts), known[HASH]).fill_null(-1).to_numpy().astype(np.int64)
    new = places < 0
    results, sentences, decoded = simplify_texts(rewrite, list(compress(texts, new)))
    places[new] = len(known) + np.arange(len(results))
    added = pa.concat_tables([known.select(ADDED.names), results_table(results)]).take(places)
    sentences += count_sentences(compress(texts, ~new))
    return added, Counts(len(texts), sentences, decoded, dict(Counter(added[STATUS].to_pylist())))
