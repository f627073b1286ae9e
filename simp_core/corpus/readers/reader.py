"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from simp_core.errors import InputError

BATCH_ROWS = 2048
BATCH_BYTES = 4_000_000


@dataclass(frozen=True)
class Dialect:
    """How one file is written. `column` is the text column as that file spells it."""

    column: str
    encoding: str | None = None
    separator: str = ""
    quoted: bool = True
    spaced: bool = False
    title_rows: int = 0


class Survey(NamedTuple):
    """A file's rows, and the uncompressed size of their text and of all their columns."""

    dialect: Dialect
    schema: pa.Schema
    rows: int
    text_bytes: int
    total_bytes: int


class Reader(ABC):
    def __init__(self, path: str) -> None:
        self.path = path

    @abstractmethod
    def detect(self, column: str, encoding: str | None) -> Dialect:
        """Looks at no more of the file than it must."""

    @abstractmethod
    def survey(self, dialect: Dialect) -> Survey: ...

    @abstractmethod
    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Each batch with the number of its first row. Rows before `needed()` may be left out."""

    def find_column(self, names: Sequence[str], column: str) -> str:
        """The name that is `column`, if need be in another letter case."""
        found = [name for name in names if name == column] or [n for n in names if same_name(n, column)]
        if len(set(found)) != 1:
            raise InputError(
                f"{self.path}: no column '{column}'; choose one of {', '.join(names)} with --column"
            )
        return found[0]


def same_name(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()
