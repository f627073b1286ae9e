"""Paths, and what storage says about a file."""

import os
from typing import NamedTuple

from simp_core.errors import InputError

S3 = "s3://"
PARTIAL = ".simp-partial"
"""Ends the name of a local file while it is being written, and for good if the writer is killed."""


class Listed(NamedTuple):
    """`name` is the path below the folder that was listed. `version` changes when the file does."""

    path: str
    name: str
    size: int
    version: str


class Snapshot(NamedTuple):
    """A small file as it was read. `age` is the seconds since its last write, by the storage's clock."""

    content: bytes
    version: str
    age: float


def is_remote(path: str) -> bool:
    return path.startswith(S3)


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
