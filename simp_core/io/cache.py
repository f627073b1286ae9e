"""Keeps arrays that are slow to make in the user's cache folder, from which later processes map them.

A file holds a line of JSON and then the arrays, each on a cache line of its own. A checksum ends it. One that
is missing, damaged or cannot be written only costs the time to make its arrays again.
"""

import hashlib
import json
import mmap
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
FORMAT_VERSION = 1
# Of each kind, only this many files stay: those that were used last.
_MOST_FILES = 4
_ALIGNMENT = 64
_CHECKSUM_BYTES = 4
_CHUNK_BYTES = 1 << 20


def cached_arrays(kind: str, key: Sequence[str], make: Callable[[], Arrays]) -> Arrays:
    """Gives what `make` gives. The `key` must name the content of everything that this depends on."""
    digest = hashlib.sha256(json.dumps([FORMAT_VERSION, *key]).encode()).hexdigest()
    try:
        path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "simp", kind, digest)
    except RuntimeError:  # The user has no home.
        return make()
    with suppress(OSError, ValueError):
        return _read(path)
    arrays = make()
    with suppress(OSError, ValueError):
        _write(path, arrays)
        _prune(path.parent)
        return _read(path)
    return arrays


def _read(path: Path) -> Arrays:
    with path.open("rb") as file:
        # Reading, unlike going through the map, leaves the pages out of this process's memory.
        checksum = 0
        size = os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES
        for start in range(0, size, _CHUNK_BYTES):
            checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, size - start)), checksum)
        if file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            raise ValueError(f"{path} is damaged")
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(OSError):
        os.utime(path)
    layout = json.loads(content.readline())
    arrays, end = {}, content.tell()
    for name, (dtype, shape) in layout.items():
        start = end + -end % _ALIGNMENT
        arrays[name] = np.ndarray(shape, dtype, content, start)
        end = start + arrays[name].nbytes
    return arrays


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        try:
            checksum = 0
            for piece in _pieces(arrays):
                file.write(piece)
                checksum = zlib.crc32(piece, checksum)
            file.write(checksum.to_bytes(_CHECKSUM_BYTES))
            file.flush()
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)


def _pieces(arrays: Arrays) -> Iterator[bytes]:
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    piece = json.dumps(layout).encode() + b"\n"
    yield piece
    for array in arrays.values():
        yield bytes(-len(piece) % _ALIGNMENT)
        piece = array.tobytes()
        yield piece


def _prune(folder: Path) -> None:
    """A process that has mapped a file can go on using it after it is deleted."""
    for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-_MOST_FILES]:
        path.unlink()
