"""Files on the local disk or on S3, addressed by a path or an s3:// URL."""

import io
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.fs as pafs
import pyarrow.parquet as pq
import smart_open

from simp_core.errors import InputError

_S3 = "s3://"


def is_remote(path: str) -> bool:
    return path.startswith(_S3)


def absolute(path: str) -> str:
    """The form of a path that means the same in a worker, which has another working directory."""
    if is_remote(path):
        return path.rstrip("/")
    if "://" in path:
        raise InputError(f"{path}: only local paths and s3:// URLs are supported")
    return os.path.abspath(os.path.expanduser(path))


def real(path: str) -> str:
    """An absolute path with its symbolic links resolved."""
    return absolute(path) if is_remote(path) else os.path.realpath(absolute(path))


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


@cache
def _bucket_filesystem(bucket: str, endpoint: str | None) -> pafs.FileSystem:
    # Unlike a bare S3FileSystem(), from_uri honours AWS_ENDPOINT_URL; `endpoint` only keys the cache.
    return pafs.FileSystem.from_uri(_S3 + bucket)[0]


def locate(path: str) -> tuple[pafs.FileSystem, str]:
    """The Arrow filesystem of a path, and the path inside it."""
    path = absolute(path)
    if not is_remote(path):
        return pafs.LocalFileSystem(), path
    inner = path.removeprefix(_S3)
    return _bucket_filesystem(inner.partition("/")[0], os.environ.get("AWS_ENDPOINT_URL")), inner


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turns a failure to read `path` into an error that names it."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: no such file or folder") from None
    except (OSError, EOFError, pa.ArrowException) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def _type(path: str) -> pafs.FileType:
    with reading(path):
        filesystem, inner = locate(path)
        return filesystem.get_file_info(inner).type


def is_file(path: str) -> bool:
    return bool(_type(path) == pafs.FileType.File)


def is_folder(path: str) -> bool:
    return bool(_type(path) == pafs.FileType.Directory)


class Listed(NamedTuple):
    """`name` is the path below the folder that was listed. `version` changes when the file does."""

    path: str
    name: str
    version: str


def list_files(path: str) -> list[Listed]:
    """A file, or every file below a folder, sorted by path."""
    path = absolute(path)
    with reading(path):
        filesystem, inner = locate(path)
        info = filesystem.get_file_info(inner)
        if info.is_file:
            return [Listed(path, info.base_name, f"{info.size} {info.mtime_ns}")]
        found = filesystem.get_file_info(pafs.FileSelector(inner, recursive=True))
    names = {info.path.removeprefix(inner).lstrip("/"): info for info in found if info.is_file}
    return sorted(
        Listed(join(path, name), name, f"{info.size} {info.mtime_ns}") for name, info in names.items()
    )


def read_bytes(path: str) -> bytes:
    with reading(path):
        filesystem, inner = locate(path)
        with filesystem.open_input_stream(inner, compression=None) as stream:
            return bytes(stream.read())


def write_bytes(path: str, content: bytes) -> None:
    """Writes a whole file atomically: a reader sees the old content or the new."""
    filesystem, inner = locate(path)
    if is_remote(path):
        with filesystem.open_output_stream(inner, compression=None) as stream:
            stream.write(content)
        return
    target = Path(inner)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def delete(path: str) -> None:
    filesystem, inner = locate(path)
    with suppress(FileNotFoundError):
        filesystem.delete_file(inner)


def read_lines(path: str) -> list[str]:
    """The lines of a text file, which may be compressed. Only LF, CRLF and CR end a line."""
    with reading(path), smart_open.open(absolute(path), "rb") as stream:
        content = stream.read()
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path}: holds NUL characters, so it is not UTF-8 text; save the file as UTF-8")
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]


def read_json(path: str) -> dict[str, Any]:
    try:
        values = json.loads(read_bytes(path))
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected a JSON object")
    return values


def write_json(path: str, values: dict[str, Any]) -> None:
    write_bytes(path, (json.dumps(values, indent=2) + "\n").encode())


@contextmanager
def open_parquet(path: str) -> Iterator[pq.ParquetFile]:
    with reading(path):
        filesystem, inner = locate(path)
        with filesystem.open_input_file(inner) as file:
            yield pq.ParquetFile(file)


def read_table(path: str) -> pa.Table:
    with reading(path):
        filesystem, inner = locate(path)
        return pq.read_table(inner, filesystem=filesystem)


def write_table(path: str, table: pa.Table) -> None:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd")
    write_bytes(path, buffer.getvalue())


def check_version(path: str, found: object, supported: int) -> None:
    """Refuses a stored file whose format this release does not know."""
    if found is None:
        raise InputError(f"{path}: has no format version, so simp did not write it")
    if str(found) != str(supported):
        raise InputError(f"{path}: has format version {found}, and this simp reads {supported}; upgrade simp")
