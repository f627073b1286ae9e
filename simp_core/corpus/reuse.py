"""Finds the earlier result of each text, wherever in the old shards it lies.

An export may shuffle every row, so this is a hash join, through files. Tasks spread the old results and the
new shards' text hashes into parts by hash; one task for each part matches them, and files the results by
new shard. No process holds more than a part.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simp_core.corpus.columns import ADDED, STATUS
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import Corpus
from simp_core.corpus.output import Stored
from simp_core.corpus.plan import Shard
from simp_core.corpus.tasks import Mapper, in_groups, in_threads
from simp_core.errors import UnreadableError
from simp_core.io import storage
from simp_core.results import Status

HASH = "hash"
_HASH_TYPE = pa.binary(16)
_KNOWN = pa.schema([(HASH, _HASH_TYPE), *ADDED])
ROWS_PER_PART = 250_000
_STORED_BYTES_PER_PART = 16_000_000
# Each of these tasks may have to read a file from its start.
_MOST_HASHING_TASKS = 32


def hash_texts(texts: Iterable[str | None]) -> pa.Array:
    digests = [
        bytes(16) if text is None else hashlib.blake2b(text.encode(), digest_size=16).digest()
        for text in texts
    ]
    return pa.array(digests, _HASH_TYPE)


@dataclass(frozen=True)
class Matches:
    """Files whose n-th batch has earlier results for the n-th pending shard."""

    paths: Sequence[str] = ()

    def read(self, number: int) -> pa.Table:
        """A text's hash and the columns that a run adds."""
        return pa.concat_tables([_KNOWN.empty_table(), *_gather(self.paths, number)])


def find_matches(
    stored: Sequence[Stored], pending: Sequence[Shard], corpus: Corpus, prefix: str, map_: Mapper
) -> Matches:
    """The paths of the files that it writes start with `prefix`."""
    if not stored or not pending:
        return Matches()
    old = in_groups(stored, _share_of_a_part, _STORED_BYTES_PER_PART)
    rows = sum(shard.rows for shard in pending)
    limit = max(ROWS_PER_PART, rows / _MOST_HASHING_TASKS)
    new = in_groups(list(enumerate(pending)), lambda numbered: numbered[1].rows, limit)
    parts = max(len(old), math.ceil(rows / ROWS_PER_PART / 8))
    join = _Join(prefix, parts, len(pending), pa.schema([corpus.schema.field(corpus.column)]))
    known, wanted = map_(join.spread_old, list(enumerate(old))), map_(join.spread_new, list(enumerate(new)))
    return Matches(map_(partial(join.match, known, wanted), range(parts)))


def _share_of_a_part(shard: Stored) -> int:
    return max(shard.file.size, shard.footer.counts.rows * _STORED_BYTES_PER_PART // ROWS_PER_PART)


@dataclass(frozen=True)
class _Join:
    prefix: str
    parts: int
    shards: int
    text_schema: pa.Schema

    def spread_old(self, task: tuple[int, list[Stored]]) -> str:
        table = pa.concat_tables([_read_results(shard) for shard in task[1]])
        table = table.filter(pc.field(STATUS) != Status.FAILED.value)
        table = table.take(pc.index_in(pc.unique(table[HASH]), table[HASH]))
        return _scatter(f"{self.prefix}old-{task[0]}", table, self._parts(table), self.parts)

    def spread_new(self, task: tuple[int, list[tuple[int, Shard]]]) -> str:
        [column] = self.text_schema.names
        cursor, tables = Cursor(self.text_schema, column), []
        for number, shard in task[1]:
            hashes = hash_texts(cursor.read(shard)[0][column].to_pylist()).unique()
            tables.append(pa.table({HASH: hashes, "shard": np.full(len(hashes), number, np.int32)}))
        table = pa.concat_tables(tables)
        return _scatter(f"{self.prefix}new-{task[0]}", table, self._parts(table), self.parts)

    def match(self, old_paths: list[str], new_paths: list[str], part: int) -> str:
        known, wanted = (pa.concat_tables(_gather(paths, part)) for paths in (old_paths, new_paths))
        places = pc.index_in(wanted[HASH], known[HASH])
        shards = wanted["shard"].filter(places.is_valid()).to_numpy()
        return _scatter(f"{self.prefix}matched-{part}", known.take(places.drop_null()), shards, self.shards)

    def _parts(self, table: pa.Table) -> NDArray[np.integer]:
        starts = pc.binary_slice(table[HASH], 0, 4).combine_chunks()
        return np.asarray(np.asarray(starts.view(pa.uint32())) % self.parts, np.uint32)


def _read_results(shard: Stored) -> pa.Table:
    """Nothing of a damaged shard."""
    with suppress(UnreadableError), storage.open_parquet(shard.file.path) as parquet:
        table = parquet.read([shard.footer.column, *ADDED.names], use_threads=False)
        hashes = hash_texts(table[shard.footer.column].to_pylist())
        return table.select(ADDED.names).add_column(0, HASH, hashes).cast(_KNOWN)
    return _KNOWN.empty_table()


def _scatter(path: str, table: pa.Table, batches: NDArray[np.integer], count: int) -> str:
    """Writes an Arrow file of `count` batches, with each row in the one that `batches` names."""
    order = np.argsort(batches, kind="stable")
    bounds = np.searchsorted(batches[order], np.arange(count + 1))
    rows = pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        for start, stop in pairwise(bounds):
            writer.write_batch(rows.take(order[start:stop]))
    storage.write_bytes(path, sink.getvalue().to_pybytes())
    return path


def _gather(paths: Sequence[str], batch: int) -> list[pa.Table]:
    def read(path: str) -> pa.Table:
        with storage.open_binary(path, read_ahead=1 << 14) as file:
            options = pa.ipc.IpcReadOptions(use_threads=False)
            return pa.Table.from_batches([pa.ipc.open_file(file, options=options).get_batch(batch)])

    return in_threads(read, paths)
