"""Reads and writes aligned pairs of a source and its simpler form."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, dropwhile
from typing import NamedTuple

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.io import delimited, storage, tables
from simp_core.io.aligned import read_aligned
from simp_core.languages.registry import detect_language, get_language
from simp_core.options import LanguageCode

FORMAT_VERSION = 1
_VERSION_KEY = b"simp.pairs.format_version"
_COLUMNS = ("source", "target")
SNOW_COLUMNS = ("#日本語(原文)", "#やさしい日本語")
_HEADINGS = (_COLUMNS, ("source", "approved"), SNOW_COLUMNS)
# WikiSplit separates the sentences of a target with this.
_SENTENCE_MARK = " <::::>"


class Pair(NamedTuple):
    source: str
    target: str


def read_pairs(path: str) -> list[Pair]:
    """Reads Parquet or any table with the columns `source` and `target` or `approved`, or with SNOW's.

    Text without such a header has its pairs in the first two columns, with a tab between them.
    """
    if _is_parquet(path) or storage.is_folder(path):
        return _pairs_of(storage.read_table(path), path)
    if tables.is_workbook(path):
        return _pairs_in(tables.read_columns(path, *_HEADINGS))
    lines = storage.read_whole_lines(path)
    if not tables.has_headings(lines, *_HEADINGS):
        return _read_bare_tsv(lines, path)
    return _pairs_in(tables.columns_in(lines, path, *_HEADINGS))


def _pairs_in(rows: Sequence[tables.Row]) -> list[Pair]:
    """A row with one side, such as a source that nobody has approved a form for yet, is no pair."""
    return [Pair(row.cells[0], row.cells[1].replace(_SENTENCE_MARK, "")) for row in rows if all(row.cells)]


def read_aligned_pairs(source: str, targets: Sequence[str]) -> list[Pair]:
    sources = storage.read_lines(source)
    columns = [read_aligned(target, source, len(sources)) for target in targets]
    return [Pair(*sides) for column in columns for sides in zip(sources, column, strict=True)]


def write_pairs(path: str, pairs: Sequence[Pair]) -> None:
    schema = pa.schema([(name, pa.string()) for name in _COLUMNS], {_VERSION_KEY: str(FORMAT_VERSION)})
    storage.write_table(path, pa.Table.from_pylist([pair._asdict() for pair in pairs], schema))


class PairSource:
    """A file of pairs. Of one Parquet file only the row groups that are asked for are held in memory.

    It gives them with spaces between their words, as a model takes them.
    """

    def __init__(self, path: str, language: LanguageCode = "en") -> None:
        self._path, self._language = path, get_language(language)
        self._last: tuple[range, list[Pair]] = range(0), []
        self._held = None if _is_parquet(path) and storage.is_file(path) else read_pairs(path)
        self._bounds = [0, len(self._held or ())]
        if self._held is None:
            with storage.open_parquet(path) as parquet:
                sizes = [parquet.metadata.row_group(i).num_rows for i in range(parquet.num_row_groups)]
            self._bounds = [0, *accumulate(sizes)]

    def __len__(self) -> int:
        return self._bounds[-1]

    def read(self, rows: range) -> list[Pair]:
        if rows != self._last[0]:
            pairs = self._read(rows)
            if pairs and detect_language((pair.source for pair in pairs), self._path) is not self._language:
                raise InputError(f"{self._path}: is not {self._language.name}; set the recipe's language")
            self._last = rows, [Pair(*map(self._language.spaced, pair)) for pair in pairs]
        return self._last[1]

    def _read(self, rows: range) -> list[Pair]:
        if self._held is not None or not rows:
            return (self._held or [])[rows.start : rows.stop]
        groups = range(bisect_right(self._bounds, rows.start) - 1, bisect_left(self._bounds, rows.stop))
        with storage.open_parquet(self._path) as parquet:
            table = parquet.read_row_groups(groups, use_threads=False)
        return _pairs_of(table.slice(rows.start - self._bounds[groups[0]], len(rows)), self._path)


def _is_parquet(path: str) -> bool:
    return path.lower().endswith((".parquet", ".pq"))


def _pairs_of(table: pa.Table, path: str) -> list[Pair]:
    if version := (table.schema.metadata or {}).get(_VERSION_KEY):
        storage.check_version(path, version.decode(), FORMAT_VERSION)
    columns = []
    only_approved = "approved" in table.column_names and "target" not in table.column_names
    for name in ("source", "approved") if only_approved else _COLUMNS:
        if name not in table.column_names:
            raise InputError(f"{path}: no column '{name}'; it has {', '.join(table.column_names)}")
        values = table[name].to_pylist()
        if not all(value is None or isinstance(value, str) for value in values):
            raise InputError(f"{path}: column '{name}' holds {table[name].type}, not text")
        columns.append([value or "" for value in values])
    return [Pair(*sides) for sides in zip(*columns, strict=True)]


def _read_bare_tsv(lines: Sequence[str], path: str) -> list[Pair]:
    """Rows with one side above the first pair are titles. Later ones stay, for `prepare` to count."""
    rows = []
    for line, cells, _ in delimited.records(lines, delimited.Style("\t", "none"), path):
        if not cells or not delimited.width(cells):
            continue
        if len(cells) < 2:
            raise InputError(f"{path}, line {line}: expected a source and a target with a tab between them")
        source, target = (_unquote(cell.strip()).strip() for cell in cells[:2])
        rows.append(Pair(source, target.replace(_SENTENCE_MARK, "")))
    pairs = list(dropwhile(lambda row: not all(row), rows))
    if rows and not pairs:
        raise InputError(f"{path}: no line has both a source and a target in its first two columns")
    return pairs


def _unquote(cell: str) -> str:
    """Undoes a spreadsheet's quoting. Corpora do not quote, so a CSV reader would join their lines."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell
