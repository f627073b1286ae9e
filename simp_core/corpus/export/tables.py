"""Writes a run's rows as CSV, TSV, JSON Lines, a workbook or plain text, one shard at a time."""

import base64
import codecs
import csv
import datetime
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

import openpyxl
import pyarrow as pa
from openpyxl.cell import Cell, WriteOnlyCell

from simp_core.corpus.export.destination import streamed
from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.overwriting import RunFiles
from simp_core.corpus.schemas import with_times_as_text
from simp_core.errors import InputError
from simp_core.io.tables import guarded

Rows = Iterator[Sequence[Any]]

MOST_SHEET_ROWS, LONGEST_CELL = 1_048_575, 32_767
_BATCH_ROWS = 1000
# A spreadsheet keeps fifteen digits of a number.
_LARGEST_NUMBER = 10**15
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*%?")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")


def write_table(run: FinishedRun, path: str, suffix: str) -> dict[str, int]:
    """Cells cannot hold lists, so only JSON Lines has the edits and the sentences."""
    RunFiles(run).check_file(path)
    writer = WRITERS[suffix]
    lists = {name for column in run.columns for name in (column.edits, column.sentences)}
    names = [name for name in run.schema.names if writer is _json_lines or name not in lists]
    if writer is _lines:
        if len(run.columns) > 1:
            raise InputError(f"{path}: plain text holds one column; export to .csv, .jsonl or .xlsx instead")
        names = [run.columns[0].simplified]
    if writer is _workbook and run.counts.rows > MOST_SHEET_ROWS:
        raise InputError(f"{path}: a sheet holds {MOST_SHEET_ROWS:,} rows; export to .csv or .jsonl instead")
    with streamed(path) as file:
        try:
            writer(file, names, _rows(run, names))
        except _CellError as error:
            raise InputError(f"{path}: {error}; export to .csv or .jsonl instead") from None
    return {"rows": run.counts.rows}


class _CellError(Exception):
    pass


def _rows(run: FinishedRun, names: Sequence[str]) -> Rows:
    for shard in run.shards:
        for batch in run.table(shard, names).to_batches(_BATCH_ROWS):
            yield from zip(*(_values(batch[name]) for name in names), strict=True)


def _values(column: pa.Array) -> list[Any]:
    """Python's own dates lack nanoseconds and far years, so Arrow writes timestamps and any far date."""
    if not pa.types.is_timestamp(column.type):
        with suppress(OverflowError):
            return list(column.to_pylist())
    return list(column.cast(with_times_as_text(column.type)).to_pylist())


def _lines(file: BinaryIO, names: Sequence[str], rows: Rows) -> None:
    file.writelines(f"{text or ''}\n".encode() for [text] in rows)


def _json_lines(file: BinaryIO, names: Sequence[str], rows: Rows) -> None:
    for row in rows:
        file.write(_json(dict(zip(names, row, strict=True))).encode() + b"\n")


def _json(value: Any) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, default=_text)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _text(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return _json(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return "" if value is None else str(value)


def _delimited(delimiter: str, file: BinaryIO, names: Sequence[str], rows: Rows) -> None:
    """Excel needs the byte-order mark to read UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), delimiter=delimiter)
    writer.writerow(map(_inert, names))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(value: Any) -> str:
    text = _text(value)
    is_number = isinstance(value, int | float | Decimal) or _NUMBER.fullmatch(text)
    return text if is_number else guarded(text)


def _workbook(file: BinaryIO, names: Sequence[str], rows: Rows) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("simplified")
    sheet.freeze_panes = "A2"
    sheet.append([_cell(sheet, name, "the header") for name in names])
    try:
        for number, row in enumerate(rows, 1):
            cells = zip(names, row, strict=True)
            sheet.append([_cell(sheet, value, f"row {number}, column '{name}'") for name, value in cells])
    finally:
        # Saving also removes the sheet's temporary file.
        book.save(file)


def _cell(sheet: Any, value: Any, where: str) -> Cell:
    is_number = isinstance(value, int | float) and abs(value) < _LARGEST_NUMBER
    if value is None or is_number or (isinstance(value, datetime.date) and value.year >= 1900):
        return WriteOnlyCell(sheet, value)
    text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _text(value))
    if len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        raise _CellError(f"{where} has more than the {LONGEST_CELL:,} characters that a cell holds")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell


WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], Rows], None]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".xlsx": _workbook,
    ".txt": _lines,
}
