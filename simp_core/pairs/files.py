"""Reads and writes aligned pairs of a source and its simpler form."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.aligned import read_aligned
from simp_core.io.sheets import read_sheet
from simp_core.languages.registry import detect_language, get_language
from simp_core.options import LanguageCode

FORMAT_VERSION = 1
_VERSION_KEY = b"simp.pairs.format_version"
_COLUMNS = ("source", "target")
SNOW_COLUMNS = ("#日本語(原文)", "#やさしい日本語")
# WikiSplit separates the sentences of a target with this.
_SENTENCE_MARK = " <::::>"


class Pair(NamedTuple):
    source: str
    target: str


def read_pairs(path: str) -> list[Pair]:
    """Pairs from Parquet with the columns `source` and `target`, from a workbook with those or SNOW's, or
    from the first two columns of TSV."""
    if path.lower().endswith(".xlsx"):
        return [Pair(*cells) for _, cells in read_sheet(path, _COLUMNS, SNOW_COLUMNS) if any(cells)]
    if _is_parquet(path) or storage.is_folder(path):
        return _pairs_of(storage.read_table(path), path)
    return _read_tsv(path)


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
    for name in _COLUMNS:
        if name not in table.column_names:
            raise InputError(f"{path}: no column '{name}'; it has {', '.join(table.column_names)}")
        values = table[name].to_pylist()
        if not all(value is None or isinstance(value, str) for value in values):
            raise InputError(f"{path}: column '{name}' holds {table[name].type}, not text")
        columns.append([value or "" for value in values])
    return [Pair(*sides) for sides in zip(*columns, strict=True)]


def _read_tsv(path: str) -> list[Pair]:
    pairs: list[Pair] = []
    columns = [0, 1]
    rows = [
        (number, line.split("\t")) for number, line in enumerate(storage.read_lines(path), 1) if line.strip()
    ]
    headers = (
        i for i, (_, row) in enumerate(rows[:10]) if set(_COLUMNS) <= {c.strip('" ').lower() for c in row}
    )
    # What stands above a header is a title.
    for number, row in rows[next(headers, 0) :]:
        cells = [_unquote(cell) for cell in row]
        names = [cell.strip().lower() for cell in cells]
        if set(_COLUMNS) <= set(names):
            columns = [names.index(name) for name in _COLUMNS]
        elif len(cells) <= max(columns):
            raise InputError(f"{path}, line {number}: expected a source and a target with a tab between them")
        else:
            pairs.append(Pair(cells[columns[0]], cells[columns[1]].replace(_SENTENCE_MARK, "")))
    return pairs


def _unquote(cell: str) -> str:
    """Undoes a spreadsheet's quoting. Corpora do not quote, so a CSV reader would join their lines."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return cell
