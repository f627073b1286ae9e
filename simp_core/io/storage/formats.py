"""Whole files as JSON or Parquet."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.fs as pafs
import pyarrow.parquet as pq

from simp_core.errors import InputError
from simp_core.io.storage.operations import list_files, open_binary, read_bytes, reading, write_bytes
from simp_core.io.storage.paths import S3, absolute, is_remote


def locate(path: str) -> tuple[pafs.FileSystem, str]:
    """Gives the Arrow filesystem of a path, and the path inside it. Only Ray Train needs one."""
    path = absolute(path)
    if not is_remote(path):
        return pafs.LocalFileSystem(), path
    inner = path.removeprefix(S3)
    # Unlike a bare S3FileSystem(), from_uri honours AWS_ENDPOINT_URL.
    return pafs.FileSystem.from_uri(S3 + inner.partition("/")[0])[0], inner


def read_json(path: str) -> dict[str, Any]:
    try:
        values = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected a JSON object")
    return values


def write_json(path: str, values: dict[str, Any]) -> None:
    write_bytes(path, (json.dumps(values, indent=2) + "\n").encode())


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    """Its batches are read a page at a time, however large a row group is."""
    with open_binary(path) as file:
        # Spark's timestamps hold microseconds, and far dates do not fit into nanoseconds.
        yield pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us")


def read_table(path: str) -> pa.Table:
    """Reads a Parquet file, or those of a folder in the order of their names."""
    files = list_files(path, lambda name: not any(part.startswith(("_", ".")) for part in name.split("/")))
    tables = []
    for file in files:
        with open_parquet(file.path) as parquet:
            tables.append(parquet.read(use_threads=False))
    with reading(path):
        return pa.concat_tables(tables, promote_options="permissive") if tables else pa.table({})


def write_table(path: str, table: pa.Table, **options: object) -> None:
    """Writes one Parquet file. The options are those of `pyarrow.parquet.write_table`."""
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd", row_group_size=50_000, **options)
    write_bytes(path, buffer.getvalue())


def check_version(path: str, found: object, supported: int) -> None:
    """Refuses a stored file whose format this release does not know."""
    if found is None:
        raise InputError(f"{path}: has no format version, so simp did not write it")
    if str(found) != str(supported):
        raise InputError(f"{path}: has format version {found}, and this simp reads {supported}; upgrade simp")
