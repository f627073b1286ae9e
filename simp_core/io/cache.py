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
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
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


class Table(Mapping[str, str]):
    """Texts by their keys, which are looked up in the arrays without loading them."""

    def __init__(self, arrays: Arrays) -> None:
        self._hashes, self._ends, self._bytes = (arrays[name].data for name in ("hashes", "ends", "bytes"))

    def __getitem__(self, key: str) -> str:
        hashes, wanted = self._hashes, zlib.crc32(key.encode(errors="surrogatepass"))
        place = bisect_left(hashes, wanted)
        while place < len(hashes) and hashes[place] == wanted:
            if self._text(2 * place) == key:
                return self._text(2 * place + 1)
            place += 1
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return map(self._text, range(0, 2 * len(self), 2))

    def __len__(self) -> int:
        return len(self._hashes)

    def _text(self, place: int) -> str:
        return str(self._bytes[self._ends[place] : self._ends[place + 1]], "utf-8")


def cached_table(kind: str, key: Sequence[str], make: Callable[[], Mapping[str, str]]) -> Table:
    """Does for a large mapping what `cached_arrays` does for arrays."""

    def as_arrays() -> Arrays:
        texts = [text.encode() for pair in make().items() for text in pair]
        hashes = np.array([zlib.crc32(text) for text in texts[::2]], np.uint32)
        order = hashes.argsort(kind="stable")
        ordered = [texts[2 * place + part] for place in order.tolist() for part in (0, 1)]
        ends = np.cumsum([0, *map(len, ordered)], dtype=np.uint32)
        return {"hashes": hashes[order], "ends": ends, "bytes": np.frombuffer(b"".join(ordered), np.uint8)}

    return Table(cached_arrays(kind, key, as_arrays))
