"""Reads and writes aligned pairs of a source and its simpler form."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from simp_core import storage
from simp_core.errors import InputError
from simp_core.evaluation.testset import read_aligned

FORMAT_VERSION = 1
_VERSION_KEY = b"simp.pairs.format_version"
_COLUMNS = ("source", "target")
# WikiSplit separates the sentences of a target with this.
_SENTENCE_MARK = " <::::>"


class Pair(NamedTuple):
    source: str
    target: str


def read_pairs(path: str) -> list[Pair]:
    """Pairs from Parquet with the columns `source` and `target`, or from the first two columns of TSV."""
    if path.lower().endswith((".parquet", ".pq")) or storage.is_folder(path):
        return _read_parquet(path)
    return _read_tsv(path)


def read_aligned_pairs(source: str, targets: Sequence[str]) -> list[Pair]:
    sources = storage.read_lines(source)
    columns = [read_aligned(target, source, len(sources)) for target in targets]
    return [Pair(*sides) for column in columns for sides in zip(sources, column, strict=True)]


def write_pairs(path: str, pairs: Sequence[Pair]) -> None:
    schema = pa.schema([(name, pa.string()) for name in _COLUMNS], {_VERSION_KEY: str(FORMAT_VERSION)})
    storage.write_table(path, pa.Table.from_pylist([pair._asdict() for pair in pairs], schema))


def _read_parquet(path: str) -> list[Pair]:
    table = storage.read_table(path)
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
    for number, line in enumerate(storage.read_lines(path), 1):
        if not line.strip():
            continue
        cells = [_unquote(cell) for cell in line.split("\t")]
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
