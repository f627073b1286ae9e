"""Writes spreadsheets, as .xlsx or .csv, whose cells stay text."""

import csv
import io
from collections.abc import Sequence

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from simp_core.errors import InputError
from simp_core.io import storage, tables


def write_sheet(
    path: str,
    rows: Sequence[Sequence[str]],
    prompts: dict[str, str],
    choices: Sequence[str] = ("1", "2", "3", "4"),
) -> None:
    """The first row is the header. `prompts` explains the columns that are to be filled with `choices`."""
    if path.lower().endswith(".xlsx"):
        storage.write_bytes(path, _workbook(rows, prompts, choices))
    elif path.lower().endswith(".csv"):
        text = io.StringIO()
        cells = (map(tables.guarded, row) for row in rows)
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells)
        storage.write_bytes(path, text.getvalue().encode("utf-8-sig"))
    else:
        raise InputError(f"{path}: a sheet's name must end in .xlsx or .csv")


def _workbook(rows: Sequence[Sequence[str]], prompts: dict[str, str], choices: Sequence[str]) -> bytes:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text) or None)
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=number == 1)
            if text:
                cell.data_type, cell.number_format = "s", "@"
    listed = ",".join(choices)
    for header, column_cells in zip(rows[0], zip(*rows, strict=True), strict=True):
        letter = get_column_letter(rows[0].index(header) + 1)
        sheet.column_dimensions[letter].width = min(60, 4 + max(map(len, column_cells)))
        if header in prompts:
            check = DataValidation(
                "list", f'"{listed}"', prompt=prompts[header], showInputMessage=True, showErrorMessage=True
            )
            check.add(f"{letter}2:{letter}{len(rows)}")
            sheet.add_data_validation(check)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read_sheet(path: str, *choices: Sequence[str]) -> list[tables.Row]:
    """Reads a sheet back, in any form in which it was saved."""
    return tables.read_columns(path, *choices)
