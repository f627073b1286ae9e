"""Formats without a footer, which are surveyed by reading them through. The simplest is plain text."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from simp_core.corpus.readers.reader import (
    BATCH_BYTES,
    BATCH_ROWS,
    LONGEST_ROW,
    BadRow,
    Dialect,
    Reader,
    Survey,
)
from simp_core.corpus.schemas import SchemaUnion
from simp_core.errors import UnreadableError
from simp_core.io import storage

# Bad rows travel to the driver, so a file with more than this is given up whole.
MOST_BAD_ROWS = 10_000
_MOST_BAD_BYTES = 1 << 28
ENCODING_ADVICE = ", or give --encoding, such as --encoding cp932 for Japanese Excel"
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")

_Row = TypeVar("_Row")
Reject = Callable[[BadRow], None]


class TextReader(Reader):
    def detect(self, asked: Dialect) -> Dialect:
        return Dialect(asked.columns, asked.encoding or storage.detect_encoding(self.path))

    def lines(self, dialect: Dialect) -> Iterator[str]:
        return storage.stream_any_lines(self.path, dialect.encoding)

    @abstractmethod
    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        """Gives the good rows, and hands each of the others to `reject`."""

    def survey(self, dialect: Dialect) -> Survey:
        union, bad_rows = SchemaUnion(), _BadRows()
        rows = text_bytes = total_bytes = 0
        for batch in self.parse(dialect, bad_rows.add):
            union.add(batch.schema, self.path)
            rows, total_bytes = rows + len(batch), total_bytes + batch.nbytes
            text_bytes += sum(batch[name].nbytes for name in dialect.columns if name in batch.schema.names)
        if rows:
            dialect = replace(dialect, columns=self.find_columns(union.schema().names, dialect.columns))
        elif bad_rows.found:
            raise UnreadableError(str(bad_rows.found[0]))
        found = sorted(bad_rows.found)
        return Survey(dialect, union.schema(), rows, text_bytes, total_bytes, found)

    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        position = 0
        for batch in self.parse(dialect, lambda row: None):
            yield position, batch
            position += len(batch)

    def bad_row(self, line: int, cause: str, text: str, dialect: Dialect) -> BadRow:
        return BadRow(self.path, line, cause, storage.bytes_of(text, dialect.encoding))


class _BadRows:
    def __init__(self) -> None:
        self.found: list[BadRow] = []
        self._bytes = 0

    def add(self, row: BadRow) -> None:
        self.found.append(row)
        self._bytes += len(row.content)
        if len(self.found) > MOST_BAD_ROWS or self._bytes > _MOST_BAD_BYTES:
            raise UnreadableError(
                f"{self.found[0]} (and too many other rows are bad to go on with this file)"
            )


def text_fault(text: str, dialect: Dialect) -> str | None:
    """Says why the text of a row cannot be taken in any format, if it cannot."""
    if len(text) > LONGEST_ROW:
        return f"the row has {len(text):,} characters, and the limit is {LONGEST_ROW:,}; split it"
    fault = storage.encoding_fault(text, dialect.encoding)
    return fault and fault + ENCODING_ADVICE


class PlainTextReader(TextReader):
    """Every line is a row, a blank one too. Read as Markdown, the lines of a paragraph are one row.

    Either way, the rows with a line end after each are the file.
    """

    def detect(self, asked: Dialect) -> Dialect:
        self.only_column(asked)
        return replace(super().detect(asked), markup="markdown" if asked.markup == "markdown" else None)

    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        for group in in_batches(self._texts(dialect, reject), len):
            yield pa.record_batch({dialect.columns[0]: group})

    def _texts(self, dialect: Dialect, reject: Reject) -> Iterator[str]:
        lines = self.lines(dialect)
        for number, text in _paragraphs(lines) if dialect.markup else enumerate(lines, 1):
            if fault := text_fault(text, dialect):
                reject(self.bad_row(number, fault, text, dialect))
            else:
                yield text.rstrip("\r\n")


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Gives each paragraph and each blank line with its number. A blank line ends no fenced code."""
    held: list[str] = []
    fence, size, number = "", 0, 0
    for number, line in enumerate(lines, 1):
        if found := _FENCE.match(line):
            if not fence and "`" not in line[found.end() :]:
                fence = found[1]
            elif fence and found[1].startswith(fence) and not line[found.end() :].strip():
                fence = ""
        apart = line.isspace() and not fence
        if held and (apart or size > BATCH_BYTES):
            yield number - len(held), "".join(held)
            held, size = [], 0
        if apart:
            yield number, line
        else:
            held.append(line)
            size += len(line)
    if held:
        yield number + 1 - len(held), "".join(held)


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
