"""The operations of storage on a local or mounted disk."""

import fcntl
import hashlib
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from simp_core.io.storage.paths import PARTIAL, Listed, Snapshot, join


def describe(path: str) -> Listed | None:
    return _listed(path, os.path.basename(path)) if os.path.isfile(path) else None


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def walk(folder: str, wanted: Callable[[str], bool], prefix: str = "") -> Iterator[Listed]:
    for entry in list(os.scandir(join(folder, prefix))):
        name = prefix + entry.name
        if not wanted(name):
            continue
        if entry.is_dir():
            yield from walk(folder, wanted, f"{name}/")
        else:
            yield _listed(entry.path, name)


def _listed(path: str, name: str) -> Listed:
    try:
        status = os.stat(path)
    except OSError:
        return Listed(path, name, 0, "")  # A broken link, which reading it will report.
    return Listed(path, name, status.st_size, f"{status.st_size} {status.st_mtime_ns}")


@contextmanager
def open_binary(path: str, read_ahead: int) -> Iterator[BinaryIO]:
    with open(path, "rb") as file:
        yield file


def read(path: str) -> bytes:
    return Path(path).read_bytes()


def write(path: str, content: bytes, check: Callable[[], None]) -> None:
    with replacing(path, check) as file:
        file.write(content)


@contextmanager
def replacing(path: str, check: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """Gives a file that takes the place of `path` once it is whole, unless `check` raises."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        check()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def snapshot(path: str) -> Snapshot:
    with open(path, "rb") as file:
        content = file.read()
        age = time.time() - os.fstat(file.fileno()).st_mtime
    return Snapshot(content, hashlib.sha256(content).hexdigest(), age)


def swap(path: str, content: bytes, version: str | None) -> bool:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    folder = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        current = None
        with suppress(FileNotFoundError):
            current = snapshot(path).version
        if current == version:
            write(path, content, lambda: None)
        return current == version
    finally:
        os.close(folder)


def move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.replace(source, target)


def delete(path: str) -> None:
    Path(path).unlink(missing_ok=True)


def remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
