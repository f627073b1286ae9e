"""The cells of an .xlsx workbook, as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import openpyxl
from openpyxl.cell import Cell, MergedCell
from openpyxl.utils.escape import unescape

from simp_core.errors import InputError, SimpError, UnreadableError
from simp_core.io import storage

_LARGEST_UNPACKED = 1 << 31
_LAST_ROW = 1 << 20


class Workbook:
    """Reads one row at a time. A formula gives the value that was saved with it."""

    def __init__(self, path: str) -> None:
        self._path = path
        content = storage.read_bytes(path)
        with self._reading(), zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
                raise UnreadableError(f"{path}: unpacks to more than 2 GB; save it as .csv")
            warnings.simplefilter("ignore")  # They are about styles and other parts that hold no text.
            with redirect_stdout(io.StringIO()):  # It prints a missing style's number before it raises.
                self._book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)

    def sheets(self, wanted: str | None = None) -> list[str]:
        """Gives the name of the `wanted` sheet, or else those of the sheets that are not hidden."""
        sheets = self._book.worksheets
        names = [sheet.title for sheet in sheets]
        if wanted is None:
            return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
        if found := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
            return found[:1]
        raise InputError(f"{self._path}: no sheet '{wanted}'; choose one of {', '.join(names)} with --sheet")

    def rows(self, name: str) -> Iterator[list[str]]:
        """Gives every row from the first, blank ones too."""
        with self._reading():
            sheet = self._book[name]
            # Some programs write a wrong size, which would cut the rows off.
            sheet.reset_dimensions()
            for number, row in enumerate(sheet.iter_rows()):
                if number == _LAST_ROW:
                    raise UnreadableError(f"{self._path}: has more rows than a sheet can hold")
                yield [_as_text(cell) for cell in row]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except SimpError:
            raise
        except Exception as error:  # openpyxl has no error class of its own for a damaged file.
            raise UnreadableError(
                f"{self._path}: is not a workbook that simp reads ({error}); "
                "save it as .xlsx without a password, or as .csv"
            ) from None


def _as_text(cell: Cell | MergedCell) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        # Excel writes a carriage return as _x000D_, and half of a surrogate pair likewise.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        # A code such as 007 is a number whose format adds the zeros.
        digits = len(cell.number_format) if re.fullmatch("0{2,20}", cell.number_format) else 0
        return str(value).removesuffix(".0").zfill(digits)
    return str(value)
