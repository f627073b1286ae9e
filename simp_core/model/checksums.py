"""The checksums of a model folder, which tell a damaged file from a whole one."""

import zlib
from functools import lru_cache

from simp_core.errors import InputError
from simp_core.io import storage

FORMAT_VERSION = 1
CHECKSUMS = "checksums.json"
_CHUNK_BYTES = 1 << 22
_ADVICE = f"copy the model again or, if the change is meant, delete its {CHECKSUMS}"


def crc32(path: str) -> str:
    """This finds accidents as well as a cryptographic hash does, and is several times as fast."""
    value = 0
    with storage.open_binary(path, _CHUNK_BYTES) as file:
        while chunk := file.read(_CHUNK_BYTES):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"


def record_checksums(folder: str, files: list[storage.Listed]) -> None:
    entries = {file.name: {"bytes": file.size, "crc32": crc32(file.path)} for file in files}
    storage.write_json(storage.join(folder, CHECKSUMS), {"format_version": FORMAT_VERSION, "files": entries})


def check_files(folder: str) -> None:
    """Raises if a file is not as the folder's checksums say. A folder without them passes."""
    for name, (size, checksum) in _read_entries(storage.join(folder, CHECKSUMS)).items():
        path = storage.join(folder, name)
        if not storage.is_file(path):
            raise InputError(f"{path}: is missing; {_ADVICE}")
        [file] = storage.list_files(path)
        if file.size != size:
            raise InputError(f"{path}: is damaged: it has {file.size:,} bytes, not {size:,}; {_ADVICE}")
        if _crc32_of_version(file) != checksum:
            raise InputError(f"{path}: is damaged: its checksum differs; {_ADVICE}")


@lru_cache(maxsize=256)
def _crc32_of_version(file: storage.Listed) -> str:
    """One command looks a model up several times, and reads each file for this once."""
    return crc32(file.path)


def _read_entries(path: str) -> dict[str, tuple[int, str]]:
    if not storage.is_file(path):
        return {}
    values = storage.read_json(path)
    storage.check_version(path, values.get("format_version"), FORMAT_VERSION)
    try:
        return {name: (int(entry["bytes"]), entry["crc32"]) for name, entry in values["files"].items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: is damaged; copy the model again, or delete this file") from None
