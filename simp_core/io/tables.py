"""The one reader of tables that fit in memory: CSV, TSV, Markdown, .xlsx and JSON.

The corpus readers stream through the same parts: `delimited`, `workbooks` and `json_rows`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple
from unicodedata import normalize

from simp_core.errors import InputError
from simp_core.io import delimited, json_rows, storage

Form = Literal["lines", "delimited", "markdown", "workbook", "json"]

_RULE_CELL = re.compile(r":?-+:?")
_PIPE = re.compile(r"(?<!\\)\|")
# JSON under a comment is still JSON, so that the comment is what gets refused.
_JSON_OBJECTS = re.compile(r'(?:\s*+(?://|#|```)[^\r\n]*+)*+\s*+(?:\[\s*)?\{\s*"')
_ANY_SEPARATOR = re.compile(r"[,;\t|]")
_TIGHT_SEPARATOR = re.compile(r"\t|[,;|](?! |\d{3}\b)")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_GUARD = re.compile(r"\A'(?='*[=+\-@＝＋－＠])")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')


class Row(NamedTuple):
    """`line` is the number of the row's first line, or of its row in a workbook."""

    line: int
    cells: list[str]

    def at(self, place: int) -> str:
        """Gives a cell without the space around it. A row that is too short has an empty one."""
        return self.cells[place].strip() if place < len(self.cells) else ""


class Table(NamedTuple):
    """All rows that are not blank. In Markdown and JSON the first one is always the header."""

    form: Form
    rows: list[Row]
    separator: str = ""

    def header_index(self, is_header: delimited.IsHeader) -> int | None:
        """Only the first row, under any title, can be the header."""
        return delimited.header_index((row.cells for row in self.rows), is_header)

    def refuse_extra_cells(self, header: Row, rows: Sequence[Row], path: str) -> None:
        """In CSV, a cell past the header's last means that a separator has cut another cell in two."""
        columns = len(header.cells)
        for row in rows if self.separator in (",", ";") else ():
            if delimited.width(row.cells[columns:]):
                raise InputError(
                    f"{path}, line {row.line}: has {len(row.cells)} cells, and the header has {columns}; "
                    f"quote each cell that holds {self.separator!r}"
                )


def guarded(cell: str) -> str:
    """CSV has no cell types, so only an apostrophe keeps a spreadsheet from running a text as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from running a cell of CSV as a formula."""
    return _GUARD.sub("", cell)


def heading(cell: str) -> str:
    """Gives the form in which headings are compared."""
    return " ".join(normalize("NFKC", cell).replace("’", "'").replace("_", " ").casefold().split())


def read_columns(path: str, *choices: Sequence[str]) -> list[Row]:
    """Gives the rows below the header, cut to the first choice of columns that the header has."""
    if is_workbook(path):
        return _columns(_sheets(path), path, choices)
    return columns_in(storage.read_whole_lines(path), path, *choices)


def columns_in(lines: Sequence[str], path: str, *choices: Sequence[str]) -> list[Row]:
    """Like `read_columns`, for lines with their ends."""
    separator = _separator_of_headings(lines, choices)
    return _columns(tables_in(lines, path, _has_any(choices), separator=separator), path, choices)


def has_headings(lines: Sequence[str], *choices: Sequence[str]) -> bool:
    """Tells from their start whether lines are a table in which `columns_in` may find these columns."""
    return _is_json(lines) or _separator_of_headings(lines, choices) is not None


def _separator_of_headings(lines: Sequence[str], choices: Sequence[Sequence[str]]) -> str | None:
    for separator in delimited.SEPARATORS:
        rows = delimited.head_rows(lines[: delimited.HEAD_LINES], separator)
        if any(_places(cells, choices) for cells in rows):
            return separator
    return None


def _columns(tables: Sequence[Table], path: str, choices: Sequence[Sequence[str]]) -> list[Row]:
    for table in tables:
        for index, header in enumerate(table.rows[: delimited.HEAD_LINES]):
            if places := _places(header.cells, choices):
                # Files that were joined repeat their header.
                below = [row for row in table.rows[index + 1 :] if row.cells != header.cells]
                table.refuse_extra_cells(header, below, path)
                return [Row(row.line, [row.at(place) for place in places]) for row in below]
    raise InputError(f"{path}: no row has the headings {' or '.join(map(', '.join, choices))}")


def _places(cells: Sequence[str], choices: Sequence[Sequence[str]]) -> list[int]:
    names = [heading(cell) for cell in cells]
    for choice in choices:
        wanted = [heading(name) for name in choice]
        if set(wanted) <= set(names):
            return [names.index(name) for name in wanted]
    return []


def _has_any(choices: Sequence[Sequence[str]]) -> delimited.IsHeader:
    return lambda cells: bool(_places(cells, choices))


def is_workbook(path: str) -> bool:
    """Tells by a file's start whether it is a zip archive, an .xls file or a workbook with a password."""
    with storage.open_binary(path) as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_tables(path: str, is_header: delimited.IsHeader) -> list[Table]:
    """Gives a workbook's sheets, a Markdown file's tables, or the one table of any other file.

    The form is told by the content, and the separator by the header if there is one.
    """
    return _sheets(path) if is_workbook(path) else tables_in(storage.read_whole_lines(path), path, is_header)


def read_word_table(path: str, is_header: delimited.IsHeader) -> Table:
    """Reads a list that may be a table, or may have an entry a line with commas and quotes as its text.

    It is a table if most of its lines have a separator. Without a header, ", " does not count as one.
    """
    found = (
        _sheets(path) if is_workbook(path) else _word_tables(storage.read_whole_lines(path), path, is_header)
    )
    found = [table for table in found if table.rows] or [Table("lines", [])]
    return next((table for table in found if table.header_index(is_header) is not None), found[0])


def _word_tables(lines: Sequence[str], path: str, is_header: delimited.IsHeader) -> list[Table]:
    lines = _unfenced(lines)
    filled = [Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1) if line.strip()]
    header = delimited.find_header(lines[: delimited.HEAD_LINES], is_header)
    has_columns = header is not None and len(header.cells) > 1
    marks = _ANY_SEPARATOR if has_columns else _TIGHT_SEPARATOR
    most_are_separated = 2 * sum(1 for row in filled if marks.search(row.cells[0])) > len(filled)
    is_csv = path.lower().endswith((".csv", ".tsv"))
    if most_are_separated or (has_columns and is_csv) or _is_json(lines) or any(_markdown_tables(lines)):
        return tables_in(lines, path, is_header)
    if is_csv:
        return [_delimited_table(lines, path, lambda cells: False, delimited.NO_SEPARATOR)]
    return [Table("lines", filled)]


def _sheets(path: str) -> list[Table]:
    from simp_core.io.workbooks import Workbook  # openpyxl is slow to import.

    book = Workbook(path)
    sheets = (enumerate(book.rows(name), 1) for name in book.sheets())
    return [
        Table("workbook", [Row(n, cells) for n, cells in rows if delimited.width(cells)]) for rows in sheets
    ]


def tables_in(
    lines: Sequence[str], path: str, is_header: delimited.IsHeader, *, separator: str | None = None
) -> list[Table]:
    """Like `read_tables`, for lines with their ends. Without a header, `separator` holds if it is given."""
    lines = _unfenced(lines)
    if _is_json(lines):
        return [_json_table(lines, path)]
    return list(_markdown_tables(lines)) or [_delimited_table(lines, path, is_header, separator)]


def _unfenced(lines: Sequence[str]) -> Sequence[str]:
    """Blanks the code fence round a table that was copied from a chat or a wiki."""
    if not lines or not delimited.FENCE.fullmatch(lines[0]):
        return lines
    return ["\n" if delimited.FENCE.fullmatch(line) else line for line in lines]


def _is_json(lines: Sequence[str]) -> bool:
    return bool(_JSON_OBJECTS.match("".join(lines[: delimited.HEAD_LINES])))


def _delimited_table(
    lines: Sequence[str], path: str, is_header: delimited.IsHeader, separator: str | None
) -> Table:
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])) and declared[1] in delimited.SEPARATORS:
        lines, separator = ["\n", *lines[1:]], declared[1]
    head = lines[: delimited.HEAD_LINES]
    if header := delimited.find_header(head, is_header):
        style, columns = header.style, len(header.cells)
    else:
        style = delimited.Style(separator or delimited.commonest_separator(lines))
        columns = max(map(len, delimited.head_rows(head, style.separator)), default=0)
    style = delimited.with_right_quoting(lambda: lines, replace(style, spaced=True), columns, path)
    rows = []
    for line, cells, _ in delimited.records(lines, style, path):
        if cells is None:
            raise InputError(f"{path}, line {line}: {delimited.QUOTE_FAULT}")
        if delimited.width(cells):
            rows.append(Row(line, cells))
    return Table("delimited", rows, style.separator)


def _markdown_tables(lines: Sequence[str]) -> Iterator[Table]:
    rows: list[Row] = []
    for index, line in enumerate(lines):
        if rows and "|" in line:
            rows.append(Row(index + 1, _markdown_cells(line)))
        elif rows:
            yield Table("markdown", rows)
            rows = []
        elif index and "|" in line and all(map(_RULE_CELL.fullmatch, _markdown_cells(line))):
            rows = [Row(index, _markdown_cells(lines[index - 1]))]
    if rows:
        yield Table("markdown", rows)


def _markdown_cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"[*`]", "", cell).replace("\\|", "|").strip() for cell in cells]


def _json_table(lines: Sequence[str], path: str) -> Table:
    objects = []
    for line, text in json_rows.items(lines, path):
        try:
            values = json_rows.parse(text)
            cells = {key: _json_cell(value) for key, value in values.items()}
            "".join([*cells, *cells.values()]).encode()
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        objects.append((line, cells))
    names = list(dict.fromkeys(name for _, cells in objects for name in cells))
    if len(names) * len(objects) > 100 * sum(map(len, lines)):
        raise InputError(f"{path}: its objects have different keys, so they form no table")
    rows = [Row(line, [cells.get(name, "") for name in names]) for line, cells in objects]
    return Table("json", [Row(1, names), *(row for row in rows if delimited.width(row.cells))])


def _json_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
