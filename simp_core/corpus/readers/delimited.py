"""CSV and TSV."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from simp_core.corpus.readers.cells import cell_batches, column_names, holding
from simp_core.corpus.readers.reader import Dialect, Survey
from simp_core.corpus.readers.text import Reject, TextReader, text_fault
from simp_core.errors import UnreadableError
from simp_core.io import delimited
from simp_core.io.delimited import Record, Style, width


class DelimitedReader(TextReader):
    _doubts_quoting = False

    def detect(self, asked: Dialect) -> Dialect:
        dialect = super().detect(asked)
        lines = list(islice(self.lines(dialect), delimited.HEAD_LINES))
        header = delimited.find_header(lines, holding(dialect.columns[0]))
        for number, line in enumerate(lines[: header.titles + 1 if header else None], 1):
            if fault := text_fault(line, dialect):
                raise UnreadableError(f"{self.path}, line {number}: {fault}")
        if not header:
            self._explain_missing_header(lines, dialect)
            return dialect
        columns = self.find_columns([cell.strip() for cell in header.cells], dialect.columns)
        return replace(dialect, columns=columns, style=header.style, title_rows=header.titles)

    def _explain_missing_header(self, lines: list[str], dialect: Dialect) -> None:
        tables = [delimited.head_rows(lines, separator)[:5] for separator in delimited.SEPARATORS]
        rows = [row for same_line in zip(*tables, strict=False) for row in same_line]
        if widest := [cell.strip() for cell in max(rows, key=width, default=[]) if cell.strip()]:
            self.find_columns(widest, dialect.columns)
            raise UnreadableError(f"{self.path}: the rows above the header are as wide as it; remove them")

    def survey(self, dialect: Dialect) -> Survey:
        """Most files give no reason to doubt the usual quoting, and are read only once."""
        survey, style = None, dialect.style or Style()
        with suppress(UnreadableError):
            survey = super().survey(dialect)
        if survey and not self._doubts_quoting:
            return survey
        columns = len(self._header(self._records(dialect), dialect))
        right = delimited.with_right_quoting(lambda: self.lines(dialect), style, columns, self.path)
        return survey if survey and right == style else super().survey(replace(dialect, style=right))

    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        records = self._records(dialect)
        header = self._header(records, dialect)
        names = column_names(header)
        yield from cell_batches(self._rows(records, len(names), dialect, reject), names)

    def _records(self, dialect: Dialect) -> Iterator[Record]:
        return delimited.records(self.lines(dialect), dialect.style or Style(), self.path)

    def _header(self, records: Iterator[Record], dialect: Dialect) -> list[str]:
        header = next(islice(records, dialect.title_rows, None), None)
        if not header:
            return []
        if fault := text_fault("".join(header.lines), dialect):
            raise UnreadableError(f"{self.path}, line {header.line}: {fault}")
        if header.cells is None:
            raise UnreadableError(f"{self.path}, line {header.line}: {delimited.QUOTE_FAULT}")
        return header.cells

    def _rows(
        self, records: Iterable[Record], columns: int, dialect: Dialect, reject: Reject
    ) -> Iterator[list[str]]:
        is_tabbed = (dialect.style or Style()).separator == "\t"
        for line, cells, lines in _with_broken_cells_whole(records, columns):
            text = "".join(lines)
            misshapen = _cells_fault(cells, columns, dialect)
            if (misshapen or is_tabbed) and '"' in text:
                self._doubts_quoting = True
            if fault := text_fault(text, dialect) or misshapen:
                reject(self.bad_row(line, fault, text, dialect))
            elif dialect.title_rows and delimited.FENCE.fullmatch(text):
                continue  # The fence that this one closes was taken for a title.
            elif cells and any(map(str.strip, cells)):
                yield cells


def _cells_fault(cells: list[str] | None, columns: int, dialect: Dialect) -> str | None:
    if cells is None:
        return delimited.QUOTE_FAULT
    if len(cells) > columns and width(cells[columns:]):
        separator = (dialect.style or Style()).separator
        return (
            f"has {len(cells)} cells, and the header has {columns}; quote each cell that holds {separator!r}"
        )
    return None


def _with_broken_cells_whole(records: Iterable[Record], columns: int) -> Iterator[Record]:
    """Joins to a record with broken quotes the short lines after it, which are the rest of its cell."""
    broken = None
    for record in records:
        if broken and record.cells is not None and len(record.cells) < columns:
            broken.lines.extend(record.lines)
            continue
        if broken:
            yield broken
        broken = record if record.cells is None else None
        if not broken:
            yield record
    if broken:
        yield broken
