"""Spreadsheets, as .xlsx or .csv, whose cells stay text."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from unicodedata import normalize

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from simp_core.errors import InputError
from simp_core.io import storage

_FORMULA = re.compile(r"\s*[=+\-@]")


def write_sheet(path: str, rows: Sequence[Sequence[str]], prompts: dict[str, str]) -> None:
    """The first row is the header. `prompts` explains the columns that are to be filled with 1 to 4."""
    if path.lower().endswith(".xlsx"):
        storage.write_bytes(path, _workbook(rows, prompts))
    elif path.lower().endswith(".csv"):
        text = io.StringIO()
        # CSV has no cell types, so an apostrophe is the only way to keep a spreadsheet from running a text.
        cells = ([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells)
        storage.write_bytes(path, text.getvalue().encode("utf-8-sig"))
    else:
        raise InputError(f"{path}: a sheet's name must end in .xlsx or .csv")


def _workbook(rows: Sequence[Sequence[str]], prompts: dict[str, str]) -> bytes:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text) or None)
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=number == 1)
            if text:
                cell.data_type, cell.number_format = "s", "@"
    for header, column_cells in zip(rows[0], zip(*rows, strict=True), strict=True):
        letter = get_column_letter(rows[0].index(header) + 1)
        sheet.column_dimensions[letter].width = min(60, 4 + max(map(len, column_cells)))
        if header in prompts:
            check = DataValidation(
                "list", '"1,2,3,4"', prompt=prompts[header], showInputMessage=True, showErrorMessage=True
            )
            check.add(f"{letter}2:{letter}{len(rows)}")
            sheet.add_data_validation(check)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def read_sheet(path: str, *choices: Sequence[str]) -> list[tuple[int, list[str]]]:
    """Each row below the header, with its number, cut to the first choice of columns that the header has.

    The header may follow a title.
    """
    content = storage.read_bytes(path)
    for table in _worksheets(path, content) if content.startswith(b"PK\x03\x04") else _csv_readings(content):
        for index, row in enumerate(table):
            names = [normalize("NFKC", cell).strip().lower() for cell in row]
            if columns := next((columns for columns in choices if set(columns) <= set(names)), None):
                places = [names.index(column) for column in columns]
                return [
                    (number, [cells[place].strip() if place < len(cells) else "" for place in places])
                    for number, cells in enumerate(table[index + 1 :], index + 2)
                ]
    raise InputError(f"{path}: no row has the headings {' or '.join(map(', '.join, choices))}")


def _worksheets(path: str, content: bytes) -> list[list[list[str]]]:
    try:
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError):
        raise InputError(f"{path}: is not a workbook that simp reads; save it as .xlsx or .csv") from None
    return [
        [["" if value is None else str(value) for value in row] for row in sheet.iter_rows(values_only=True)]
        for sheet in book.worksheets
    ]


def _csv_readings(content: bytes) -> list[list[list[str]]]:
    # The columns that are read hold only ASCII, so an unknown encoding of the others does no harm.
    utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = content.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    return [list(csv.reader(io.StringIO(text, newline=None), delimiter=mark)) for mark in ",;\t|"]
