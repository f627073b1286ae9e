"""CSV and TSV. Every cell is text, so that 007 and 1.50 stay as they are."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from simp_core.corpus.readers.reader import Dialect, Survey, same_name
from simp_core.corpus.readers.text import TextReader, in_batches
from simp_core.errors import UnreadableError

_SEPARATORS = ",;\t|"
# A file of one column has no separator, so its commas are text. Lines never hold a NUL.
_NO_SEPARATOR = "\0"
_HEAD_ROWS = 30
_LONGEST_CELL = 1 << 26


class _QuotingError(UnreadableError):
    pass


class DelimitedReader(TextReader):
    def detect(self, column: str, encoding: str | None) -> Dialect:
        dialect = super().detect(column, encoding)
        lines = list(islice(self.lines(dialect), _HEAD_ROWS))
        tables = {separator: _head(lines, separator) for separator in _SEPARATORS}
        headers = [
            (-_width(row), index, separator)
            for separator, table in tables.items()
            for index, row in enumerate(table)
            # A row of data may hold the column's name too, but only a title is narrower than the header.
            if any(same_name(cell, column) for cell in row)
            and all(_width(above) < max(2, _width(row)) for above in table[:index])
        ]
        if not headers:
            rows = [row for same_line in zip(*tables.values(), strict=False) for row in same_line]
            if widest := [cell for cell in max(rows[: 5 * len(tables)], key=_width, default=[]) if cell]:
                self.find_column([cell.strip()[:40] for cell in widest], column)
                raise UnreadableError(
                    f"{self.path}: the rows above the header are as wide as it; remove them"
                )
            return replace(dialect, separator=_NO_SEPARATOR)
        _, index, separator = min(headers)
        header = tables[separator][index]
        return replace(
            dialect,
            column=self.find_column([cell.strip() for cell in header], column),
            separator=separator if len(header) > 1 else _NO_SEPARATOR,
            spaced=len(header) > 1 and all(cell.startswith(" ") for cell in header[1:]),
            title_rows=index,
        )

    def survey(self, dialect: Dialect) -> Survey:
        try:
            return super().survey(dialect)
        except _QuotingError:
            if dialect.separator != "\t" and ".csv" in self.path.lower().rpartition("/")[2]:
                raise
            # Spreadsheets quote the cells of TSV, but most other programs leave quotes as they are.
            return super().survey(replace(dialect, quoted=False))

    def parse(self, dialect: Dialect) -> Iterator[pa.RecordBatch]:
        records = islice(self._records(dialect), dialect.title_rows, None)
        _, header = next(records, (0, []))
        names = _names(header)
        for group in in_batches(self._rows(records, len(names), dialect), _length):
            yield pa.record_batch([pa.array(cells, pa.string()) for cells in zip(*group, strict=True)], names)

    def _records(self, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
        """Each record with the line on which it starts."""
        csv.field_size_limit(_LONGEST_CELL)
        reader = csv.reader(
            self.lines(dialect),
            delimiter=dialect.separator,
            quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
            skipinitialspace=dialect.spaced,
            strict=True,
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise _QuotingError(
                f"{self.path}, line {line}: a cell starts with a quote but does not end with it; "
                "quote the whole cell, and double the quotes inside"
            ) from None

    def _rows(
        self, records: Iterable[tuple[int, list[str]]], width: int, dialect: Dialect
    ) -> Iterator[list[str | None]]:
        for line, cells in records:
            if _width(cells[width:]):
                raise UnreadableError(
                    f"{self.path}, line {line}: has {len(cells)} cells, and the header has {width}; "
                    f"quote each cell that holds {dialect.separator!r}"
                )
            if _width(cells):
                yield [*cells[:width], *[None] * (width - len(cells))]


def _head(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=separator))
    return rows


def _width(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _length(cells: list[str | None]) -> int:
    return sum(len(cell) for cell in cells if cell)


def _names(header: list[str]) -> list[str]:
    """Blank cells after the last name are padding. Before it, they head a column such as a row index."""
    last = max((place for place, cell in enumerate(header, 1) if cell.strip()), default=0)
    return [cell.strip() or f"column_{place}" for place, cell in enumerate(header[:last], 1)]
