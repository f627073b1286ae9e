"""One sheet of an .xlsx workbook."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from simp_core.corpus.readers.cells import cell_batches, column_names, holding
from simp_core.corpus.readers.reader import BATCH_ROWS, Dialect, Survey
from simp_core.corpus.readers.text import Reject, TextReader
from simp_core.errors import InputError, UnreadableError
from simp_core.io.delimited import HEAD_LINES, header_index, width

if TYPE_CHECKING:
    from simp_core.io.workbooks import Workbook


class WorkbookReader(TextReader):
    @cached_property
    def _book(self) -> "Workbook":
        from simp_core.io.workbooks import Workbook  # openpyxl is slow to import.

        return Workbook(self.path)

    def detect(self, asked: Dialect) -> Dialect:
        """Without a sheet's name, it takes the only sheet that has the text column."""
        heads = {
            name: list(islice(self._book.rows(name), HEAD_LINES)) for name in self._book.sheets(asked.sheet)
        }
        titles = {name: header_index(rows, holding(asked.columns[0])) for name, rows in heads.items()}
        found = [(name, index) for name, index in titles.items() if index is not None]
        if len(found) > 1:
            names = ", ".join(name for name, _ in found)
            raise InputError(
                f"{self.path}: several sheets have the text column; choose one of {names} with --sheet"
            )
        if found:
            sheet, index = found[0]
            columns = self.find_columns(column_names(heads[sheet][index]), asked.columns)
            return Dialect(columns, sheet=sheet, title_rows=index)
        widest = max((row for rows in heads.values() for row in rows[:5]), key=width, default=[])
        if width(widest):
            self.find_columns(column_names(widest), asked.columns)
            raise UnreadableError(f"{self.path}: the rows above the header are as wide as it; remove them")
        return Dialect(asked.columns)

    def survey(self, dialect: Dialect) -> Survey:
        return super().survey(dialect) if dialect.sheet else Survey(dialect, pa.schema([]), 0, 0, 0)

    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        """A cell that has no heading above it is no fault in a workbook, so it gets a column of its own."""
        rows = islice(self._book.rows(dialect.sheet or ""), dialect.title_rows, None)
        names = column_names(next(rows, []))
        group: list[list[str]] = []
        for cells in filter(width, rows):
            if len(cells) > len(names) and width(cells[len(names) :]):
                yield from self._batches(group, names)
                extra = range(len(names) + 1, len(column_names(cells)) + 1)
                group, names = [], [*names, *(f"column_{place}" for place in extra)]
            group.append(cells)
            if len(group) == BATCH_ROWS:
                yield from self._batches(group, names)
                group = []
        yield from self._batches(group, names)

    def _batches(self, rows: list[list[str]], names: list[str]) -> Iterator[pa.RecordBatch]:
        """An empty cell is an empty text, as in the same sheet saved as CSV."""
        return cell_batches(([*cells, *[""] * (len(names) - len(cells))] for cells in rows), names)
