"""What can be done with a file, wherever it lies."""

import hashlib
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO, Protocol

import pyarrow as pa

from simp_core.errors import UnreadableError
from simp_core.io.storage import local
from simp_core.io.storage.paths import Listed, Snapshot, absolute, is_remote


class _Backend(Protocol):
    """The modules `local` and `s3`. Paths are absolute, and a failure is an OSError."""

    def describe(self, path: str) -> Listed | None: ...
    def is_folder(self, path: str) -> bool: ...
    def walk(self, folder: str, wanted: Callable[[str], bool]) -> Iterable[Listed]: ...
    def open_binary(self, path: str, read_ahead: int) -> AbstractContextManager[BinaryIO]: ...
    def read(self, path: str) -> bytes: ...
    def write(self, path: str, content: bytes, check: Callable[[], None]) -> None: ...
    def snapshot(self, path: str) -> Snapshot: ...
    def swap(self, path: str, content: bytes, version: str | None) -> bool: ...
    def move(self, source: str, target: str) -> None: ...
    def delete(self, path: str) -> None: ...
    def remove_if_empty(self, folder: str) -> None: ...


def _backend(path: str) -> _Backend:
    if not is_remote(path):
        return local
    from simp_core.io.storage import s3  # boto3 is slow to import.

    return s3


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turns a failure to read `path` into an error that names it."""
    try:
        yield
    except FileNotFoundError:
        raise UnreadableError(f"{path}: no such file or folder") from None
    except (OSError, EOFError, UnicodeDecodeError, pa.ArrowException, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableError(f"{path}: cannot be read: {cause}") from error


def is_file(path: str) -> bool:
    with reading(path):
        return _backend(path).describe(absolute(path)) is not None


def is_folder(path: str) -> bool:
    with reading(path):
        return _backend(path).is_folder(absolute(path))


def list_files(path: str, wanted: Callable[[str], bool] = lambda name: True) -> list[Listed]:
    """A file, or the files below a folder, sorted by path. `wanted` is asked of files and subfolders."""
    with reading(path):
        file = _backend(path).describe(absolute(path))
        return [file] if file else sorted(_backend(path).walk(absolute(path), wanted))


@contextmanager
def open_binary(path: str, read_ahead: int = 1 << 18) -> Iterator[BinaryIO]:
    """A seekable file. `read_ahead` is the least that one request to S3 fetches."""
    with reading(path), _backend(path).open_binary(absolute(path), read_ahead) as file:
        yield file


def read_bytes(path: str) -> bytes:
    with reading(path):
        return _backend(path).read(absolute(path))


def checksum(path: str) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def write_bytes(path: str, content: bytes, check: Callable[[], None] = lambda: None) -> None:
    """Writes a whole file atomically. `check` is called just before each attempt, and may raise."""
    _backend(path).write(absolute(path), content, check)


def snapshot(path: str) -> Snapshot | None:
    """None if there is no such file."""
    try:
        return _backend(path).snapshot(absolute(path))
    except FileNotFoundError:
        return None


def swap(path: str, content: bytes, expected: Snapshot | None) -> bool:
    """Writes a file only if it is still as `expected`, and says whether it did."""
    return _backend(path).swap(absolute(path), content, expected.version if expected else None)


def move(source: str, target: str) -> None:
    """Within one disk or bucket. The target appears atomically."""
    _backend(source).move(absolute(source), absolute(target))


def delete(path: str) -> None:
    _backend(path).delete(absolute(path))


def remove_if_empty(folder: str) -> None:
    _backend(folder).remove_if_empty(absolute(folder))
