"""Hash joins through files, so that no process holds more than a part of a corpus.

Tasks spread their rows into parts by hash, and one task for each part then works on all the rows of a hash.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simp_core.corpus.shards import Stored
from simp_core.corpus.tasks import Item, Mapper, in_threads
from simp_core.io import storage

HASH = "hash"
HASH_TYPE = pa.binary(16)
ROWS_PER_PART = 250_000
_STORED_BYTES_PER_PART = 32_000_000


def hash_text(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def hash_texts(texts: Iterable[str]) -> pa.Array:
    return pa.array([hash_text(text) for text in texts], HASH_TYPE)


def share_of_a_part(shard: Stored) -> float:
    counts = shard.footer.counts
    rows = max(counts.rows * len(shard.footer.columns), counts.sentences)
    return max(shard.file.size / _STORED_BYTES_PER_PART, rows / ROWS_PER_PART)


@dataclass(frozen=True)
class Batches:
    """Arrow files with the same number of batches, of which the n-th belong together."""

    paths: Sequence[str] = ()

    def read(self, number: int, schema: pa.Schema) -> pa.Table:
        def read_batch(path: str) -> pa.RecordBatch:
            with storage.open_binary(path, read_ahead=1 << 14) as file:
                options = pa.ipc.IpcReadOptions(use_threads=False)
                return pa.ipc.open_file(file, options=options).get_batch(number)

        return pa.Table.from_batches(in_threads(read_batch, self.paths), schema)


def spread(
    read: Callable[[Item], pa.Table], items: Sequence[Item], parts: int, prefix: str, map_: Mapper
) -> Batches:
    """Has a task `read` each item, and files the rows into parts by their hash."""
    paths = map_(partial(_spread_one, read, parts, prefix), list(enumerate(items)))
    return Batches([path for path in paths if path])


def _spread_one(
    read: Callable[[Item], pa.Table], parts: int, prefix: str, task: tuple[int, Item]
) -> str | None:
    number, item = task
    table = read(item)
    if not len(table):
        return None
    starts = pc.binary_slice(table[HASH], 0, 4).combine_chunks()
    return scatter(f"{prefix}-{number}", table, np.asarray(starts.view(pa.uint32())) % parts, parts)


def scatter(path: str, table: pa.Table, batches: NDArray[np.integer], count: int) -> str | None:
    """Writes a file of `count` batches, with each row in the one that `batches` names, if there is a row."""
    if not len(table):
        return None
    order = np.argsort(batches, kind="stable")
    bounds = np.searchsorted(batches[order], np.arange(count + 1))
    rows = pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        for start, stop in pairwise(bounds):
            writer.write_batch(rows.take(order[start:stop]))
    storage.write_bytes(path, sink.getvalue().to_pybytes())
    return path
