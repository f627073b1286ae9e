"""A corpus as the driver knows it: each file's size and keys, and one schema."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from simp_core.corpus.columns import check_columns
from simp_core.corpus.readers import DocumentReader, ParquetReader, WorkbookReader, reader_for
from simp_core.corpus.readers.reader import BadRow, Dialect, Survey
from simp_core.corpus.schemas import SchemaUnion, check_storable
from simp_core.corpus.strays import without_strays
from simp_core.corpus.tasks import Mapper, in_groups, in_threads
from simp_core.errors import InputError, UnreadableError
from simp_core.io import storage

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Files without a footer are read through in tasks of this size. Less is quicker read than handed out.
TASK_BYTES = 8_000_000

Keys = dict[str, str | int | None]


@dataclass(frozen=True)
class InputFile:
    """`version` changes when the file does. `keys` are the hive keys in its `name`, its relative path."""

    path: str
    version: str
    dialect: Dialect
    rows: int
    text_bytes: int
    total_bytes: int
    keys: Keys
    name: str = ""


@dataclass(frozen=True)
class Corpus:
    """Files in order, a message for each that is `unreadable`, and the `bad_rows` that the others left out.

    The text `columns` are spelled as in the first file.
    """

    columns: tuple[str, ...]
    files: list[InputFile]
    schema: pa.Schema
    unreadable: list[str]
    bad_rows: list[BadRow]

    @property
    def column(self) -> str:
        return self.columns[0]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)


def open_corpus(
    listed: Sequence[storage.Listed],
    columns: str | Sequence[str],
    encoding: str | None,
    map_: Mapper,
    *,
    sheet: str | None = None,
    markup: str | None = None,
) -> Corpus:
    """Surveys the files. Under the `markup` "markdown", plain text is read by paragraph."""
    asked = Dialect((columns,) if isinstance(columns, str) else tuple(columns), encoding, sheet, markup)
    listed = without_strays(listed)
    _check_request(listed, asked)
    results = list(zip(listed, _survey_all(listed, asked, map_), strict=True))
    surveys = [(file, survey) for file, survey in results if isinstance(survey, Survey)]
    unreadable = [message for _, message in results if isinstance(message, str)]
    bad_rows = [row for _, survey in surveys for row in survey.bad_rows]
    found = [(file, survey) for file, survey in surveys if survey.rows]
    if not found:
        schema = pa.schema((column, pa.string()) for column in asked.columns)
        return Corpus(asked.columns, [], schema, [*unreadable, *map(str, bad_rows)], [])
    for file, survey in found:
        if not encoding and storage.is_guess(survey.dialect.encoding):
            storage.warn_of_guess(file.path, str(survey.dialect.encoding))
            break
    spelled = found[0][1].dialect.columns
    # A folder of pages has no hive keys, whatever its names hold.
    keys, key_schema = _hive_keys(["" if reader_for(f.path) is DocumentReader else f.name for f, _ in found])
    files = [
        InputFile(file.path, file.version, s.dialect, s.rows, s.text_bytes, s.total_bytes, own, file.name)
        for (file, s), own in zip(found, keys, strict=True)
    ]
    return Corpus(spelled, files, _one_schema(found, spelled, key_schema), unreadable, bad_rows)


def _check_request(listed: Sequence[storage.Listed], asked: Dialect) -> None:
    if asked.sheet is not None and listed and all(reader_for(f.path) is not WorkbookReader for f in listed):
        raise InputError(f"{listed[0].path}: is no workbook, so it has no sheets; leave out --sheet")
    for column in asked.columns:
        if storage.encoding_fault(column, "utf-8"):
            raise InputError(f"--column {column!r} is not UTF-8 text; set the terminal to UTF-8")
    try:
        b" ".decode(asked.encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding '{asked.encoding}'; give one such as cp1252") from None


def _one_schema(
    found: Sequence[tuple[storage.Listed, Survey]], columns: Sequence[str], keys: pa.Schema
) -> pa.Schema:
    union = SchemaUnion()
    for file, survey in found:
        names = dict(zip(survey.dialect.columns, columns, strict=True))
        union.add(pa.schema(f.with_name(names.get(f.name, f.name)) for f in survey.schema), file.path)
        for column in survey.dialect.columns:
            check_columns(file.path, survey.schema, column)
    schema = union.schema()
    check_storable(found[0][0].path, schema)
    fields = [*schema, *(field for field in keys if field.name not in schema.names)]
    # The metadata names pandas' index, which is one only if every file has it.
    metadata = found[0][1].schema.metadata
    return pa.schema(fields, metadata if all(s.schema.metadata == metadata for _, s in found) else None)


def _survey_all(listed: Sequence[storage.Listed], asked: Dialect, map_: Mapper) -> list[Survey | str]:
    survey = partial(_survey, asked=asked)
    footless = [file for file in listed if reader_for(file.path) is not ParquetReader]
    if sum(file.size for file in footless) < TASK_BYTES:
        return in_threads(survey, listed)
    _check_header(footless[0], asked)
    groups = in_groups(footless, lambda file: file.size + TASK_BYTES // 100, TASK_BYTES)
    results = [result for group in map_(partial(in_threads, survey), groups) for result in group]
    surveys = dict(zip(footless, results, strict=True))
    return in_threads(lambda file: surveys.get(file) or survey(file), listed)


def _check_header(file: storage.Listed, asked: Dialect) -> None:
    """Reports a wrong column before any task starts."""
    with suppress(UnreadableError):
        reader = reader_for(file.path)(file.path, file.name)
        reader.detect(replace(asked, encoding=asked.encoding or "utf-8"))


def _survey(file: storage.Listed, asked: Dialect) -> Survey | str:
    reader = reader_for(file.path)(file.path, file.name)
    try:
        return reader.survey(reader.detect(asked))
    except UnreadableError as error:
        return str(error)


def _hive_keys(names: Sequence[str]) -> tuple[list[Keys], pa.Schema]:
    """A key is an integer if every value is written as one, so that "007" stays text."""
    written = [
        {
            unquote(key): None if value == _HIVE_NULL else unquote(value)
            for key, equals, value in (folder.partition("=") for folder in name.split("/")[:-1])
            if equals
        }
        for name in names
    ]
    whole: dict[str, bool] = {}
    for key, value in (item for keys in written for item in keys.items()):
        text = "0" if value is None else value
        whole[key] = whole.get(key, True) and text.isdecimal() and len(text) < 19 and str(int(text)) == text
    typed: list[Keys] = [{k: int(v) if v and whole[k] else v for k, v in keys.items()} for keys in written]
    return typed, pa.schema((key, pa.int64() if integer else pa.string()) for key, integer in whole.items())
