"""Reads the input rows of shards."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from simp_core.corpus.inputs import InputFile
from simp_core.corpus.plan import Piece, Shard
from simp_core.corpus.readers import reader_for
from simp_core.corpus.readers.parquet import without_bad_text
from simp_core.corpus.readers.reader import BadRow
from simp_core.corpus.schemas import conform
from simp_core.corpus.tasks import in_threads
from simp_core.errors import UnreadableError
from simp_core.io import storage

_NO_BATCH = pa.record_batch({})


class Rows(NamedTuple):
    """A shard's rows without those that cannot be read, and the markup that each row's file sets.

    `unreadable` has a message for each file that could not be read. `bad_rows` has the rows of Parquet
    files whose text is not UTF-8, which their footers could not show.
    """

    table: pa.Table
    unreadable: list[str]
    markups: list[str | None]
    bad_rows: list[BadRow]


class Cursor:
    """Keeps its place in the last file, since a row group or a compressed file can only be read from its
    start. Shards are handed out in order, so a worker passes through such a file once."""

    def __init__(self, schema: pa.Schema, columns: str | Sequence[str]) -> None:
        """The schema may be a part of the corpus's. `columns` are its text columns, in their order."""
        self._schema = schema
        self._columns = (columns,) if isinstance(columns, str) else tuple(columns)
        self._open: _OpenFile | None = None

    def rows(self, shard: Shard) -> Rows:
        kept, self._open = self._open, None
        files = [
            kept if kept and kept.can_read(piece) else _OpenFile(piece.file, self._schema, self._columns)
            for piece in shard.pieces
        ]
        parts = in_threads(lambda pair: pair[0].read(pair[1]), list(zip(files, shard.pieces, strict=True)))
        if parts and not parts[-1].unreadable:
            self._open = files[-1]
        return Rows(
            pa.concat_tables([part.table for part in parts] or [self._schema.empty_table()]),
            [message for part in parts for message in part.unreadable],
            [markup for part in parts for markup in part.markups],
            [row for part in parts for row in part.bad_rows],
        )


class _OpenFile:
    def __init__(self, file: InputFile, schema: pa.Schema, columns: Sequence[str]) -> None:
        self._file, self._schema = file, schema
        self._names = dict(zip(file.dialect.columns, columns, strict=False))
        self._needed = 0
        self._batches = self._read_batches()
        self._position, self._batch = 0, _NO_BATCH

    def can_read(self, piece: Piece) -> bool:
        return piece.file == self._file and self._needed <= piece.start

    def read(self, piece: Piece) -> Rows:
        bad_rows: list[BadRow] = []
        try:
            table = pa.concat_tables(self._slices(piece, bad_rows))
            return Rows(table, [], [self._file.dialect.markup] * len(table), bad_rows)
        except UnreadableError as error:
            return Rows(self._schema.empty_table(), [str(error)], [], [])
        finally:
            if self._needed == self._file.rows:
                self._batches.close()

    def _slices(self, piece: Piece, bad_rows: list[BadRow]) -> Iterator[pa.Table]:
        self._needed = piece.start
        while self._needed < piece.stop:
            while self._position + len(self._batch) <= self._needed:
                self._position, self._batch = next(self._batches)
            first = self._needed
            rows = self._batch.slice(first - self._position, piece.stop - first)
            self._needed += len(rows)
            rows, bad = without_bad_text(rows, self._file.path, first)
            bad_rows += bad
            names = [self._names.get(name, name) for name in rows.column_names]
            yield conform(rows.rename_columns(names), self._schema, self._file.keys, self._file.path)

    def _read_batches(self) -> Generator[tuple[int, pa.RecordBatch], None, None]:
        path = self._file.path
        if [file.version for file in storage.list_files(path)] == [self._file.version]:
            reader = reader_for(path)(path, self._file.name)
            yield from reader.batches(self._file.dialect, lambda: self._needed)
        raise UnreadableError(f"{path}: changed during the run; run the same command again")
