"""Lines of CSV or TSV as records of cells: their separator, their quoting and their header."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from simp_core.errors import UnreadableError
from simp_core.io import storage

SEPARATORS = ",;\t|"
# A file of one column has no separator, so its commas are text. Good lines never hold a NUL.
NO_SEPARATOR = "\0"
HEAD_LINES = 30
FENCE = re.compile(r"```[a-z]*\s*")
_LONGEST_HEADER = 1 << 20
QUOTE_FAULT = (
    "a cell starts with a quote but does not end with it; quote the whole cell, and double the quotes inside"
)
# After a quote that never closes, its lines are read again. Past this multiple of the file, that stops.
_MOST_REREADING = 4
_QUOTE_OR_ESCAPE = re.compile(r'\\["\\]|"')

Quoting = Literal["doubled", "backslash", "none"]
IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Style:
    """`spaced` says that a space follows each separator."""

    separator: str = NO_SEPARATOR
    quoting: Quoting = "doubled"
    spaced: bool = False


class Record(NamedTuple):
    """`line` is the number of the first of its `lines`. `cells` is None if its quotes are broken."""

    line: int
    cells: list[str] | None
    lines: list[str]


class Header(NamedTuple):
    """`titles` counts the records above it."""

    style: Style
    titles: int
    cells: list[str]


def width(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def header_index(rows: Iterable[Sequence[str]], is_header: IsHeader) -> int | None:
    """Finds the header. A row of data may look like one, but only a title is narrower than the header."""
    found, widest = None, 0
    for index, row in enumerate(islice(rows, HEAD_LINES)):
        if widest < max(2 if found is None else 0, width(row)) and is_header(row):
            found = index
        widest = max(widest, width(row))
    return found


def head_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Reads a file's first lines leniently, since they may end in the middle of a cell."""
    csv.field_size_limit(storage.LONGEST_LINE)
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader((line[:_LONGEST_HEADER] for line in lines), delimiter=separator))
    return rows


def find_header(lines: Sequence[str], is_header: IsHeader) -> Header | None:
    """Finds the separator that gives a file's first lines the widest header."""
    found = []
    for separator in SEPARATORS:
        rows = head_rows(lines, separator)
        if (index := header_index(rows, is_header)) is not None:
            found.append((-width(rows[index]), index, separator, rows[index]))
    if not found:
        return None
    _, index, separator, cells = min(found)
    spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    return Header(Style(separator if len(cells) > 1 else NO_SEPARATOR, spaced=spaced), index, cells)


def commonest_separator(lines: Sequence[str]) -> str:
    """Gives the separator of a file that has no header: the one that most lines hold outside quotes."""
    unquoted = [re.sub('"[^"]*"', "", line) for line in lines]
    return max("\t;,|", key=lambda separator: sum(separator in line for line in unquoted))


def records(lines: Iterable[str], style: Style, path: str) -> Iterator[Record]:
    """Gives each record. One whose quotes are broken is one line long, and reading goes on after it."""
    csv.field_size_limit(storage.LONGEST_LINE)
    feed = _Feed(lines)
    line = 1
    while True:
        reader = csv.reader(
            _with_doubled_quotes(feed) if style.quoting == "backslash" else feed,
            delimiter=style.separator,
            quoting=csv.QUOTE_NONE if style.quoting == "none" else csv.QUOTE_MINIMAL,
            skipinitialspace=style.spaced,
            strict=True,
        )
        with suppress(csv.Error):
            for cells in reader:
                taken, feed.taken = feed.taken, []
                yield Record(line, cells, taken)
                line += len(taken)
            return
        first, *rest = feed.taken
        if not feed.put_back(rest):
            raise UnreadableError(f"{path}, line {line}: {QUOTE_FAULT}")
        yield Record(line, None, [first])
        line += 1


class _Feed:
    """Hands lines to a CSV reader, and remembers those that it has `taken` for the present record."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.taken: list[str] = []
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self._allowance = 1 << 16

    def __iter__(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else self._next():
            self.taken.append(line)
            yield line

    def _next(self) -> str:
        line = next(self._lines, "")
        self._allowance += _MOST_REREADING * len(line)
        return line

    def put_back(self, lines: list[str]) -> bool:
        """Has these lines handed out again, unless too much has been already."""
        self.taken = []
        self._again.extendleft(reversed(lines))
        self._allowance -= sum(map(len, lines))
        return self._allowance > 0


def _with_doubled_quotes(lines: Iterable[str]) -> Iterator[str]:
    """Rewrites Spark's escapes. A backslash is one only inside quotes."""
    inside = False

    def rewrite(found: re.Match[str]) -> str:
        nonlocal inside
        if found[0] == '"':
            inside = not inside
        elif inside:
            return '""' if found[0] == '\\"' else "\\"
        return found[0]

    for line in lines:
        yield _QUOTE_OR_ESCAPE.sub(rewrite, line)


def may_be_unquoted(path: str, style: Style) -> bool:
    """Spreadsheets quote the cells of TSV, but most other programs leave quotes as they are."""
    return style.separator == "\t" or ".csv" not in path.lower().rpartition("/")[2]


def with_right_quoting(lines: Callable[[], Iterable[str]], style: Style, columns: int, path: str) -> Style:
    """Reads a file through to see how it quotes. `columns` is the width of its header."""
    doubled = _Evidence(lines(), style, columns, path)
    if doubled.escapes:
        escaped = replace(style, quoting="backslash")
        if _Evidence(lines(), escaped, columns, path).faults < doubled.faults:
            return escaped
    if may_be_unquoted(path, style) and doubled.against and doubled.against >= doubled.wrapped:
        return replace(style, quoting="none")
    return style


class _Evidence:
    """Counts the records that speak for and against a style of quoting.

    A cell that is `wrapped` over lines speaks for it. Broken quotes, a quote in a cell that is not quoted,
    and a "cell" that swallows whole rows speak `against` it. `escapes` are the `faults` that hold \\".
    """

    def __init__(self, lines: Iterable[str], style: Style, columns: int, path: str) -> None:
        self.faults = self.escapes = self.against = self.wrapped = 0
        self._style, self._columns = style, columns
        self._tabbed = style.separator == "\t" and ".csv" not in path.lower().rpartition("/")[2]
        with suppress(UnreadableError):
            for record in records(lines, style, path):
                self._count(record)

    def _count(self, record: Record) -> None:
        if record.cells is None or width(record.cells[self._columns :]):
            self.faults += 1
            self.escapes += any('\\"' in line for line in record.lines)
        if record.cells is None or (self._tabbed and self._reads_as_plain_rows(record)):
            self.against += 1
        elif len(record.lines) > 1:
            self.wrapped += 1

    def _reads_as_plain_rows(self, record: Record) -> bool:
        if len(record.lines) > 1:
            return all(line.count("\t") == self._columns - 1 for line in record.lines if line.strip())
        text = record.lines[0]
        return '""' not in text and any('"' in cell for cell in record.cells or ())
