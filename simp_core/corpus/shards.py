"""Cuts a corpus into shards, and reads and writes one."""

import hashlib
import io
import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from simp_core import storage
from simp_core.corpus.inputs import Corpus, InputFile
from simp_core.errors import InputError, JobError

_COUNTS_KEY = b"simp.counts"
# By default a corpus gives this many shards, within these bounds on each one's text and rows.
_SHARDS = 256
_TEXT_BYTES = (64_000, 8_000_000)
_MOST_ROWS = 100_000


class Piece(NamedTuple):
    """The rows of a file from `start` up to `stop`."""

    file: InputFile
    start: int
    stop: int


class Shard(NamedTuple):
    """Its name sorts in input order, and ends in a hash of everything that decides its content."""

    name: str
    pieces: list[Piece]

    @property
    def rows(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)


@dataclass(frozen=True)
class Counts:
    """Of the `sentences` in these rows, this run `decoded` some, and took the rest from earlier work."""

    rows: int = 0
    sentences: int = 0
    decoded: int = 0
    statuses: dict[str, int] = field(default_factory=dict)

    def __add__(self, other: Self) -> "Counts":
        statuses = dict(sorted((Counter(self.statuses) + Counter(other.statuses)).items()))
        return Counts(
            self.rows + other.rows, self.sentences + other.sentences, self.decoded + other.decoded, statuses
        )


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=asdict).encode()).hexdigest()


def plan_shards(corpus: Corpus, shard_rows: int | None, salt: str) -> list[Shard]:
    """`salt` stands for the model, the settings and the schema."""
    groups = _cut(corpus.files, shard_rows or _default_rows(corpus))
    return [
        Shard(f"part-{i:08d}-{digest(salt, pieces)[:16]}.parquet", pieces) for i, pieces in enumerate(groups)
    ]


def _default_rows(corpus: Corpus) -> int:
    text_bytes = max(1, sum(file.text_bytes for file in corpus.files))
    least, most = _TEXT_BYTES
    target = min(max(text_bytes / _SHARDS, least), most)
    return min(math.ceil(corpus.rows * target / text_bytes), _MOST_ROWS)


def _cut(files: list[InputFile], rows: int) -> Iterator[list[Piece]]:
    pieces: list[Piece] = []
    room = rows
    for file in files:
        start = 0
        while start < file.rows:
            stop = min(file.rows, start + room)
            pieces.append(Piece(file, start, stop))
            room, start = room - (stop - start), stop
            if not room:
                yield pieces
                pieces, room = [], rows
    if pieces:
        yield pieces


def read_shard(shard: Shard, schema: pa.Schema) -> pa.Table:
    return pa.concat_tables(table for piece in shard.pieces for table in _read_piece(piece, schema))


def _read_piece(piece: Piece, schema: pa.Schema) -> Iterator[pa.Table]:
    path = piece.file.path
    with storage.open_parquet(path) as parquet:
        if parquet.metadata.num_rows != piece.file.rows:
            raise JobError(f"{path}: changed during the run; run the same command again")
        position = 0
        for group in range(parquet.num_row_groups):
            end = position + parquet.metadata.row_group(group).num_rows
            batches = parquet.iter_batches(1024, row_groups=[group]) if end > piece.start else ()
            for batch in batches:
                first, last = max(0, piece.start - position), min(len(batch), piece.stop - position)
                if first < last:
                    yield _conform(batch.slice(first, last - first), piece.file, schema)
                position += len(batch)
                if position >= piece.stop:
                    return
            position = end


def _conform(batch: pa.RecordBatch, file: InputFile, schema: pa.Schema) -> pa.Table:
    columns = []
    for column in schema:
        if column.name in batch.schema.names:
            values = batch[column.name]
        else:
            values = pa.array([file.keys.get(column.name)] * len(batch))
        try:
            values.validate(full=True)
            columns.append(values.cast(column.type))
        except pa.ArrowException as error:
            raise InputError(
                f"{file.path}: column '{column.name}' cannot be read as {column.type}: {error}"
            ) from None
    return pa.table(columns, schema=schema)


def write_shard(path: str, table: pa.Table, counts: Counts) -> None:
    """One atomic write, with the counts in the footer: a shard that exists is whole."""
    buffer = io.BytesIO()
    with pq.ParquetWriter(buffer, table.schema, compression="zstd") as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_COUNTS_KEY: json.dumps({**asdict(counts), "decoded": 0})})
    storage.write_bytes(path, buffer.getvalue())


def read_counts(path: str) -> Counts | None:
    """None for a damaged shard, which is then written again."""
    try:
        with storage.open_parquet(path) as parquet:
            return Counts(**json.loads(parquet.metadata.metadata[_COUNTS_KEY]))
    except (InputError, KeyError):
        return None
