"""Reads the input rows of shards."""

from collections.abc import Generator, Iterator

import pyarrow as pa

from simp_core.corpus.inputs import InputFile
from simp_core.corpus.plan import Piece, Shard
from simp_core.corpus.readers import reader_for
from simp_core.corpus.schemas import conform
from simp_core.corpus.tasks import in_threads
from simp_core.errors import UnreadableError
from simp_core.io import storage

_NO_BATCH = pa.record_batch({})


class Cursor:
    """Keeps its place in the last file, since a row group or a compressed file can only be read from its
    start. Shards are handed out in order, so a worker passes through such a file once."""

    def __init__(self, schema: pa.Schema, column: str) -> None:
        self._schema, self._column = schema, column
        self._open: _OpenFile | None = None

    def read(self, shard: Shard) -> tuple[pa.Table, list[str]]:
        """The shard's rows without those that cannot be read, and a message for each such file."""
        kept, self._open = self._open, None
        files = [
            kept if kept and kept.can_read(piece) else _OpenFile(piece.file, self._schema, self._column)
            for piece in shard.pieces
        ]
        parts = in_threads(lambda pair: pair[0].read(pair[1]), list(zip(files, shard.pieces, strict=True)))
        if parts and not isinstance(parts[-1], str):
            self._open = files[-1]
        tables = [part for part in parts if not isinstance(part, str)] or [self._schema.empty_table()]
        return pa.concat_tables(tables), [part for part in parts if isinstance(part, str)]


class _OpenFile:
    def __init__(self, file: InputFile, schema: pa.Schema, column: str) -> None:
        self._file, self._schema, self._column = file, schema, column
        self._needed = 0
        self._batches = self._read_batches()
        self._position, self._batch = 0, _NO_BATCH

    def can_read(self, piece: Piece) -> bool:
        return piece.file == self._file and self._needed <= piece.start

    def read(self, piece: Piece) -> pa.Table | str:
        try:
            return pa.concat_tables(self._slices(piece))
        except UnreadableError as error:
            return str(error)
        finally:
            if self._needed == self._file.rows:
                self._batches.close()

    def _slices(self, piece: Piece) -> Iterator[pa.Table]:
        self._needed = piece.start
        while self._needed < piece.stop:
            while self._position + len(self._batch) <= self._needed:
                self._position, self._batch = next(self._batches)
            rows = self._batch.slice(self._needed - self._position, piece.stop - self._needed)
            self._needed += len(rows)
            names = [
                self._column if name == self._file.dialect.column else name for name in rows.column_names
            ]
            yield conform(rows.rename_columns(names), self._schema, self._file.keys, self._file.path)

    def _read_batches(self) -> Generator[tuple[int, pa.RecordBatch], None, None]:
        path = self._file.path
        if [file.version for file in storage.list_files(path)] == [self._file.version]:
            yield from reader_for(path)(path).batches(self._file.dialect, lambda: self._needed)
        raise UnreadableError(f"{path}: changed during the run; run the same command again")
