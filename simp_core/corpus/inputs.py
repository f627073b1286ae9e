"""A corpus as the driver knows it: each file's size and keys, and one schema."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from simp_core.corpus.columns import ADDED, check_columns
from simp_core.corpus.readers import ParquetReader, PlainTextReader, reader_for
from simp_core.corpus.readers.reader import Dialect, Survey
from simp_core.corpus.schemas import SchemaUnion
from simp_core.corpus.tasks import Mapper, in_groups, in_threads
from simp_core.errors import InputError, UnreadableError
from simp_core.io import storage

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Files without a footer are read through in tasks of this size. Less is quicker read than handed out.
TASK_BYTES = 8_000_000

Keys = dict[str, str | int | None]


@dataclass(frozen=True)
class InputFile:
    """`version` changes when the file does. `keys` are the hive keys in its path."""

    path: str
    version: str
    dialect: Dialect
    rows: int
    text_bytes: int
    total_bytes: int
    keys: Keys


@dataclass(frozen=True)
class Corpus:
    """Files in order, and a message for each that is `unreadable`. `column` is spelled as in the first."""

    column: str
    files: list[InputFile]
    schema: pa.Schema
    unreadable: list[str]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)


def open_corpus(listed: Sequence[storage.Listed], column: str, encoding: str | None, map_: Mapper) -> Corpus:
    _refuse_stray_text(listed)
    surveys = _survey_all(listed, column, encoding, map_)
    unreadable = [survey for survey in surveys if isinstance(survey, str)]
    found = [
        (file, survey)
        for file, survey in zip(listed, surveys, strict=True)
        if isinstance(survey, Survey) and survey.rows
    ]
    if guessed := [
        file.path for file, survey in found if survey.dialect.encoding == storage.GUESSED != encoding
    ]:
        storage.warn_of_guess(guessed[0])
    column = found[0][1].dialect.column if found else column
    keys, key_schema = _hive_keys([file.name for file, _ in found])
    union = SchemaUnion()
    for file, survey in found:
        own = survey.dialect.column
        union.add(pa.schema(f.with_name(column) if f.name == own else f for f in survey.schema), file.path)
        check_columns(file.path, survey.schema, own)
    schema = union.schema() if found else pa.schema([(column, pa.string())])
    schema = pa.schema([*schema, *(field for field in key_schema if field.name not in schema.names)])
    if clashes := set(ADDED.names) & set(key_schema.names):
        raise InputError(f"the input has the hive key '{min(clashes)}', which simp adds as a column")
    files = [
        InputFile(file.path, file.version, s.dialect, s.rows, s.text_bytes, s.total_bytes, own_keys)
        for (file, s), own_keys in zip(found, keys, strict=True)
    ]
    return Corpus(column, files, schema, unreadable)


def _refuse_stray_text(listed: Sequence[storage.Listed]) -> None:
    """A README.txt beside tables would otherwise become rows."""
    plain = {reader_for(file.path) is PlainTextReader: file.path for file in listed}
    if len(plain) == 2:
        raise InputError(
            f"the input holds plain text ({plain[True]}) and other files ({plain[False]}); "
            "choose one kind with a glob, such as 'FOLDER/*.parquet'"
        )


def _survey_all(
    listed: Sequence[storage.Listed], column: str, encoding: str | None, map_: Mapper
) -> list[Survey | str]:
    survey = partial(_survey, column=column, encoding=encoding)
    footless = [file for file in listed if reader_for(file.path) is not ParquetReader]
    if sum(file.size for file in footless) < TASK_BYTES:
        return in_threads(survey, listed)
    _check_header(footless[0].path, column, encoding)
    groups = in_groups(footless, lambda file: file.size + TASK_BYTES // 100, TASK_BYTES)
    results = [result for group in map_(partial(in_threads, survey), groups) for result in group]
    surveys = dict(zip(footless, results, strict=True))
    return in_threads(lambda file: surveys.get(file) or survey(file), listed)


def _check_header(path: str, column: str, encoding: str | None) -> None:
    """So that a wrong column is reported before any task starts."""
    with suppress(UnreadableError):
        reader_for(path)(path).detect(column, encoding or "utf-8")


def _survey(file: storage.Listed, column: str, encoding: str | None) -> Survey | str:
    reader = reader_for(file.path)(file.path)
    try:
        return reader.survey(reader.detect(column, encoding))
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
