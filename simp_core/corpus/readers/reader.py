"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.io.delimited import Style

BATCH_ROWS = 2048
BATCH_BYTES = 4_000_000
LONGEST_ROW = 1 << 26


@dataclass(frozen=True)
class Dialect:
    """How one file is written. Before a reader has looked, it holds what the user asked for.

    `columns` are the text columns as the file spells them. `markup` is set where the file's kind decides it.
    `left_out` has the numbers of the rows whose values do not fit their columns.
    """

    columns: tuple[str, ...]
    encoding: str | None = None
    sheet: str | None = None
    markup: str | None = None
    style: Style | None = None
    title_rows: int = 0
    left_out: tuple[int, ...] = ()


class BadRow(NamedTuple):
    """A row that cannot be read. In a file without lines, `line` is the row's number from 1."""

    path: str
    line: int
    cause: str
    content: bytes

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.cause}"


class Survey(NamedTuple):
    """A file's good rows, and the uncompressed size of their text and of all their columns."""

    dialect: Dialect
    schema: pa.Schema
    rows: int
    text_bytes: int
    total_bytes: int
    bad_rows: Sequence[BadRow] = ()


class Reader(ABC):
    def __init__(self, path: str, name: str) -> None:
        """`name` is the path below the folder that was given."""
        self.path, self.name = path, name

    @abstractmethod
    def detect(self, asked: Dialect) -> Dialect:
        """Looks at no more of the file than it must."""

    @abstractmethod
    def survey(self, dialect: Dialect) -> Survey: ...

    @abstractmethod
    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Gives each batch with the number of its first row. Rows before `needed()` may be left out."""

    def find_columns(self, names: Sequence[str], columns: Sequence[str]) -> tuple[str, ...]:
        """Gives the names that are the `columns`, if need be in another letter case."""
        spelled: list[str] = []
        for column in columns:
            found = [name for name in names if name == column] or [n for n in names if same_name(n, column)]
            if len(set(found)) != 1:
                choices = ", ".join(name[:40] for name in names[:100])
                raise InputError(f"{self.path}: no column '{column}'; choose one of {choices} with --column")
            if found[0] in spelled:
                raise InputError(f"{self.path}: --column names '{found[0]}' twice")
            spelled.append(found[0])
        return tuple(spelled)

    def only_column(self, dialect: Dialect) -> str:
        """Gives the name for the text of a file that has no columns of its own."""
        if len(dialect.columns) > 1:
            raise InputError(f"{self.path}: is no table and holds one text, so give --column at most once")
        return dialect.columns[0]


def same_name(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()
