"""Formats without a footer, which are surveyed by reading them through. The simplest is plain text."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import pyarrow as pa

from simp_core.corpus.readers.reader import BATCH_BYTES, BATCH_ROWS, Dialect, Reader, Survey
from simp_core.corpus.schemas import SchemaUnion
from simp_core.io import storage

_Row = TypeVar("_Row")


class TextReader(Reader):
    def detect(self, column: str, encoding: str | None) -> Dialect:
        return Dialect(column, encoding or storage.detect_encoding(self.path))

    def lines(self, dialect: Dialect) -> Iterator[str]:
        return storage.stream_lines(self.path, dialect.encoding, advice=", or give --encoding")

    @abstractmethod
    def parse(self, dialect: Dialect) -> Iterator[pa.RecordBatch]: ...

    def survey(self, dialect: Dialect) -> Survey:
        union = SchemaUnion()
        rows = text_bytes = total_bytes = 0
        for batch in self.parse(dialect):
            union.add(batch.schema, self.path)
            rows, total_bytes = rows + len(batch), total_bytes + batch.nbytes
            text_bytes += batch[dialect.column].nbytes if dialect.column in batch.schema.names else 0
        if rows:
            self.find_column(union.schema().names, dialect.column)
        return Survey(dialect, union.schema(), rows, text_bytes, total_bytes)

    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        position = 0
        for batch in self.parse(dialect):
            yield position, batch
            position += len(batch)


class PlainTextReader(TextReader):
    """Every line is a row, a blank one too."""

    def parse(self, dialect: Dialect) -> Iterator[pa.RecordBatch]:
        lines = (line.rstrip("\r\n") for line in self.lines(dialect))
        for group in in_batches(lines, len):
            yield pa.record_batch({dialect.column: group})


def in_batches(rows: Iterable[_Row], size: Callable[[_Row], int]) -> Iterator[list[_Row]]:
    batch: list[_Row] = []
    used = 0
    for row in rows:
        batch.append(row)
        used += size(row)
        if len(batch) == BATCH_ROWS or used >= BATCH_BYTES:
            yield batch
            batch, used = [], 0
    if batch:
        yield batch
