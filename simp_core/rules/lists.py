"""Reads a user's list of replacements from any table."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from simp_core.errors import InputError
from simp_core.io import delimited, tables
from simp_core.io.tables import Row, Table
from simp_core.languages.registry import language_of
from simp_core.rules.headings import Columns, find_columns

SCORE = r"[-+]?(?:\d++(?:\.\d++)?|\.\d++)(?:[eE][-+]?\d++)?"
OMIT = "(omit)"
LONGEST_ENTRY = 1000
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_BETWEEN_CHOICES = re.compile(r"[,;] (?:or )?| / |(?<=[a-z]{4})/(?=[a-z]{4})")
_STARTS_NO_CHOICE = re.compile(r"(?:and|but|which|who|that|such as|for example|e\.g\.|i\.e\.) ")
_WARNINGS = 5

_log = logging.getLogger(__name__)


class Replacement(NamedTuple):
    hard: str
    simple: str
    weight: float = 1
    line: int = 0


def read_list(path: str, lines: Sequence[str] | None = None) -> list[Replacement]:
    """Reads a file, or else its `lines`, and logs how many entries it found in which columns."""
    found = (
        tables.read_tables(path, _is_header) if lines is None else tables.tables_in(lines, path, _is_header)
    )
    found = [table for table in found if table.rows]
    # Beside sheets that have a header, the others are notes. So are all but the first where none has.
    if found and found[0].form == "workbook":
        found = [table for table in found if table.header_index(_is_header) is not None] or found[:1]
    entries: list[Replacement] = []
    used = []
    for table in found:
        header, columns, rows = _split(table, path)
        entries += (
            _from_markdown(path, rows, columns)
            if table.form == "markdown"
            else _from_rows(path, rows, columns)
        )
        used.append(" and ".join(name_column(header, place) for place in columns[:2]))
    if entries:
        log_list(path, len(entries), ", ".join(dict.fromkeys(used)))
    if len(entries) > 1 and all((entry.hard + entry.simple).isupper() for entry in entries):
        entries = [
            entry._replace(hard=entry.hard.capitalize(), simple=_unshouted(entry.simple)) for entry in entries
        ]
    return [_without_spreadsheet_capital(entry) for entry in entries]


def name_column(header: Row | None, place: int) -> str:
    return f"column '{header.at(place)}'" if header else f"column {place + 1}"


def log_list(path: str, count: int, columns: str) -> None:
    _log.info("%s: read %s %s from %s", path, f"{count:,}", "entry" if count == 1 else "entries", columns)


def warn_of_entries(path: str, warnings: Sequence[tuple[int, str]]) -> None:
    """Logs the first few of these warnings, each with its line."""
    for line, warning in warnings[:_WARNINGS]:
        _log.warning("%s, line %s: %s", path, line, warning)
    if len(warnings) > _WARNINGS:
        _log.warning("%s: and so for %s more entries", path, f"{len(warnings) - _WARNINGS:,}")


def tidy(cell: str, path: str, line: int) -> str:
    """Gives an entry with plain spaces, in one normal form, and without invisible characters."""
    if len(cell) > LONGEST_ENTRY:
        raise InputError(f"{path}, line {line}: an entry may have at most {LONGEST_ENTRY:,} characters")
    return " ".join((cell if cell.isascii() else _INVISIBLE.sub("", normalize("NFC", cell))).split())


def _is_header(cells: Sequence[str]) -> bool:
    return find_columns(cells) is not None


def _split(table: Table, path: str) -> tuple[Row | None, Columns, list[Row]]:
    """Gives a table's header if it has one, its columns, and the rows below."""
    rows = table.rows
    if table.form in ("markdown", "json"):
        return rows[0], find_columns(rows[0].cells) or Columns(0, 1), rows[1:]
    index = table.header_index(_is_header)
    if index is None:
        # A title is a single cell with a blank row below it.
        titled = len(rows) > 1 and delimited.width(rows[0].cells) == 1 and rows[1].line > rows[0].line + 1
        doubtful = [row.line for row in rows[1:3] if _is_header(row.cells)]
        advice = "is taken for a rule; if it is the header, remove the rows above it"
        warn_of_entries(path, [(line, advice) for line in doubtful])
        return None, Columns(0, 1, 2), rows[titled:]
    table.refuse_extra_cells(rows[index], rows[index + 1 :], path)
    return rows[index], find_columns(rows[index].cells) or Columns(0, 1), rows[index + 1 :]


def _from_rows(path: str, rows: Sequence[Row], columns: Columns) -> Iterator[Replacement]:
    warnings = []
    for row in rows:
        hard, cell = (tidy(row.at(place), path, row.line) for place in (columns.hard, columns.simple))
        score = ("" if columns.weight is None else row.at(columns.weight).replace(",", ".")) or "1"
        if not (hard and cell and re.fullmatch(SCORE, score) and 0 <= float(score) <= 1):
            raise InputError(
                f"{path}, line {row.line}: expected a hard phrase, a simple one and any weight from 0 to 1; "
                "a list with a title or other columns needs a header, such as hard,simple"
            )
        if (simple := _first_choice(cell)) != cell:
            warnings.append((row.line, f"of '{cell}', only the first choice, '{simple}', is used"))
        yield Replacement(hard, simple, float(score), row.line)
    warn_of_entries(path, warnings)


def _first_choice(cell: str) -> str:
    """Gives "start" for "start, begin". Longer parts are one explanation: "a fixed sum, paid each year"."""
    parts = _BETWEEN_CHOICES.split(cell)
    lengths = [len(part.split()) for part in parts]
    are_choices = 0 < min(lengths) <= 2 and max(lengths) <= 3
    return parts[0] if are_choices and not any(map(_STARTS_NO_CHOICE.match, parts[1:])) else cell


def _from_markdown(path: str, rows: Sequence[Row], columns: Columns) -> Iterator[Replacement]:
    """A cell may have several phrases, with commas between them."""
    for row in rows:
        cells = [tidy(row.at(place), path, row.line) for place in (columns.hard, columns.simple)]
        if not all(cells):
            raise InputError(f"{path}, line {row.line}: expected a hard phrase and a simple one")
        hard, simple = (cell.split(", ") for cell in cells)
        words = [phrase for phrase in (re.sub(r"\(.*?\)", "", s).strip() for s in simple) if phrase]
        # Brackets on the left, a blank to fill in, or only a remark on the right: advice to a writer.
        if not re.search(r"[(_]", cells[0]) and (choices := words or [OMIT] * (OMIT in simple)):
            for place, phrase in enumerate(hard):
                if phrase:
                    yield Replacement(phrase, choices[place if len(choices) == len(hard) else 0], 1, row.line)


def _unshouted(phrase: str) -> str:
    is_common = language_of(phrase).grammar.is_common_word
    return " ".join(word.lower() if is_common(word.lower()) else word for word in phrase.split())


def _without_spreadsheet_capital(entry: Replacement) -> Replacement:
    """A capital that starts both cells is no part of an ordinary word, but that of a name or acronym is."""
    simple = entry.simple
    if simple.lower() == OMIT:
        return entry._replace(simple=OMIT)
    if not entry.hard[0].isupper() or simple != simple.capitalize():
        return entry
    first = re.split(r"[^\w]", simple.lower(), maxsplit=1)[0]
    return (
        entry._replace(simple=simple.lower()) if language_of(simple).grammar.is_common_word(first) else entry
    )
