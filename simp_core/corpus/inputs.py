"""A Parquet corpus, known from its listing and footers alone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from simp_core import storage
from simp_core.corpus.columns import ADDED, check_text_column
from simp_core.errors import InputError

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class InputFile:
    """`version` changes when the file does. `keys` are the hive keys in its path."""

    path: str
    version: str
    rows: int
    text_bytes: int
    keys: dict[str, str | int | None]


@dataclass(frozen=True)
class Corpus:
    """Files in order, and the one schema that holds the columns of them all."""

    path: str
    column: str
    files: list[InputFile]
    schema: pa.Schema

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)


def open_corpus(path: str, column: str) -> Corpus:
    """A Parquet file, or a folder of them. Names that start with _ or . are markers, and skipped."""
    root = storage.absolute(path)
    listed = [file for file in storage.list_files(root) if file.path == root or not is_marker(file.name)]
    if not listed:
        raise InputError(f"{path}: holds no Parquet files")
    with ThreadPoolExecutor(16) as pool:
        files, schemas = zip(*pool.map(lambda file: _read_footer(file, column), listed), strict=True)
    files_with_keys, key_fields = _type_keys(files)
    schema = _unify(files, schemas)
    schema = pa.schema([*schema, *(field for field in key_fields if field.name not in schema.names)])
    if clashes := [name for name in ADDED.names if name in schema.names]:
        raise InputError(f"{path}: already has the column '{clashes[0]}', which simp adds; rename or drop it")
    corpus = Corpus(root, column, files_with_keys, schema)
    if not corpus.rows:
        raise InputError(f"{path}: has no rows")
    return corpus


def is_marker(name: str) -> bool:
    return any(part.startswith(("_", ".")) and "=" not in part for part in name.split("/"))


def _read_footer(file: storage.Listed, column: str) -> tuple[InputFile, pa.Schema]:
    with storage.open_parquet(file.path) as parquet:
        metadata: pq.FileMetaData = parquet.metadata
        schema = parquet.schema_arrow.remove_metadata()
    check_text_column(file.path, schema, column)
    leaf = next(
        index for index in range(metadata.num_columns) if metadata.schema.column(index).path == column
    )
    groups = (metadata.row_group(index) for index in range(metadata.num_row_groups))
    text_bytes = sum(group.column(leaf).total_uncompressed_size for group in groups)
    folders = (folder.partition("=") for folder in file.name.split("/")[:-1])
    keys: dict[str, str | int | None] = {
        unquote(key): None if value == _HIVE_NULL else unquote(value)
        for key, equals, value in folders
        if equals
    }
    return InputFile(file.path, file.version, metadata.num_rows, text_bytes, keys), schema


def _type_keys(files: Sequence[InputFile]) -> tuple[list[InputFile], list[pa.Field]]:
    """A hive key is an integer if every value is written as one, so that "007" stays text."""
    whole: dict[str, bool] = {}
    for file in files:
        for key, value in file.keys.items():
            text = str(0 if value is None else value)
            whole[key] = (
                whole.get(key, True) and text.isdecimal() and len(text) < 19 and str(int(text)) == text
            )
    typed = [
        replace(file, keys={k: int(v) if v and whole[k] else v for k, v in file.keys.items()})
        for file in files
    ]
    return typed, [pa.field(key, pa.int64() if integer else pa.string()) for key, integer in whole.items()]


def _unify(files: Sequence[InputFile], schemas: Sequence[pa.Schema]) -> pa.Schema:
    fields: dict[str, pa.Field] = {}
    origins: dict[str, str] = {}
    for file, schema in zip(files, schemas, strict=True):
        for field in schema:
            known = fields.get(field.name, field)
            try:
                fields[field.name] = field if known == field else _widen(known, field)
            except pa.ArrowException:
                raise InputError(
                    f"column '{field.name}' is {known.type} in {origins[field.name]} "
                    f"but {field.type} in {file.path}"
                ) from None
            if not pa.types.is_null(field.type):
                origins.setdefault(field.name, file.path)
    everywhere = set.intersection(*(set(schema.names) for schema in schemas))
    return pa.schema(
        field if name in everywhere else field.with_nullable(True) for name, field in fields.items()
    )


def _widen(*fields: pa.Field) -> pa.Field:
    plain = [
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in fields
    ]
    return pa.unify_schemas([pa.schema([field]) for field in plain], promote_options="permissive").field(0)
