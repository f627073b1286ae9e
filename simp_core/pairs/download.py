"""Fetches one file of a data set. A file under its final name is always whole and checked."""

import hashlib
import http.client
import shutil
import tarfile
import urllib.request
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO

from simp_core.errors import JobError
from simp_core.pairs.catalog import DataFile

_TIMEOUT_SECONDS = 60


def fetch(file: DataFile, address: str, folder: Path) -> bool:
    """Downloads the file unless it is there already, and says whether it did."""
    target = folder / file.path
    missing = not target.exists()
    if missing:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.partial")
        try:
            _download(address, partial)
            _check(partial, file)
            partial.replace(target)
        except (OSError, ValueError, http.client.HTTPException) as error:
            checksum = f" (SHA-256 {file.sha256})" if file.sha256 else ""
            raise JobError(
                f"{address}: {error}. Get the file another way, "
                f"save it as {target}{checksum}, and run this again."
            ) from error
        finally:
            partial.unlink(missing_ok=True)
    try:
        if not missing:
            _check(target, file)
        if file.unpack:
            _unpack(target, file.unpack)
    except (ValueError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise JobError(f"{target}: {error}. Remove it to download it again.") from error
    return missing


def _download(address: str, path: Path) -> None:
    with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as stream:
        shutil.copyfileobj(response, stream)
        expected = int(response.headers.get("Content-Length", stream.tell()))
        if stream.tell() != expected:
            raise ValueError(f"the connection ended after {stream.tell()} of {expected} bytes")


def _check(path: Path, file: DataFile) -> None:
    with path.open("rb") as stream:
        start = stream.read(256).lstrip().lower()
        if not start or start.startswith((b"<!doctype html", b"<html", b"version https://git-lfs")):
            raise ValueError("it is empty, a web page or a Git LFS pointer, not the data")
        stream.seek(0)
        if file.sha256 and (found := hashlib.file_digest(stream, "sha256").hexdigest()) != file.sha256:
            raise ValueError(f"its SHA-256 is {found}, not the expected one")


def _unpack(archive: Path, pattern: str) -> None:
    """Only a member's last name is used, so none can land outside the archive's folder."""
    names = []
    for name, member in _members(archive, pattern):
        names.append(name)
        target = archive.with_name(PurePosixPath(name).name)
        if not target.exists():
            partial = target.with_name(f".{target.name}.partial")
            with partial.open("wb") as stream:
                shutil.copyfileobj(member, stream)
            partial.replace(target)
    if not names:
        raise ValueError(f"it holds no file like {pattern}")


def _members(archive: Path, pattern: str) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            yield from ((name, zipped.open(name)) for name in zipped.namelist() if fnmatchcase(name, pattern))
        return
    with tarfile.open(archive) as tar:
        for entry in tar:
            if entry.isfile() and fnmatchcase(entry.name, pattern) and (member := tar.extractfile(entry)):
                yield entry.name, member
