"""Rows of cells under a header, as CSV files and workbooks have them. Every cell is text, so 007 stays."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from simp_core.corpus.readers.reader import same_name
from simp_core.corpus.readers.text import in_batches
from simp_core.io.delimited import IsHeader


def holding(column: str) -> IsHeader:
    return lambda cells: any(same_name(cell, column) for cell in cells)


def column_names(header: Sequence[str]) -> list[str]:
    """Blank cells after the last name are padding. Before it, they head a column such as a row index."""
    last = max((place for place, cell in enumerate(header, 1) if cell.strip()), default=0)
    return [cell.strip() or f"column_{place}" for place, cell in enumerate(header[:last], 1)]


def cell_batches(rows: Iterable[list[str]], names: list[str]) -> Iterator[pa.RecordBatch]:
    """A row that is too short is filled with nulls."""
    count = len(names)
    filled = (
        cells if len(cells) == count else [*cells[:count], *[None] * (count - len(cells))] for cells in rows
    )
    for group in in_batches(filled, lambda cells: count + sum(len(cell) for cell in cells if cell)):
        yield pa.record_batch([pa.array(cells, pa.string()) for cells in zip(*group, strict=True)], names)
