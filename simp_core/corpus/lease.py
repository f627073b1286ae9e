"""The lease that keeps a second run out of an output."""

import fcntl
import os
import socket
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from simp_core.errors import InputError, JobError
from simp_core.io import storage

LEASE = "_lease.json"
EXPIRY_SECONDS = 120.0
_RENEWALS_PER_EXPIRY = 8


class _Record(BaseModel):
    """The holder locks a file in `lock_folder` for as long as it lives. Unlike a host's name and a process
    id, that file cannot be mistaken for another's in a container."""

    format_version: int = 1
    token: str = Field(pattern="^[0-9a-f]{32}$")
    host: str
    process: int
    lock_folder: str
    renewals: int = 0

    @property
    def lock(self) -> Path:
        return Path(self.lock_folder, f"simp-{self.token}.lock")

    def died_here(self) -> bool:
        try:
            with self.lock.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            return False
        return True


@dataclass(frozen=True)
class Lease:
    """Whoever writes for a run calls `check` first."""

    path: str
    token: str

    def is_held(self) -> bool:
        found = storage.snapshot(self.path)
        return found is not None and _parse(self.path, found.content).token == self.token

    def check(self) -> None:
        if not self.is_held():
            raise JobError(
                f"{self.path}: this run lost its lease, or a worker's node cannot see the output; "
                "it writes no more"
            )


@contextmanager
def hold_lease(folder: str) -> Iterator[Lease]:
    record = _Record(
        token=uuid.uuid4().hex,
        host=socket.gethostname(),
        process=os.getpid(),
        lock_folder=tempfile.gettempdir(),
    )
    lease, stop = Lease(storage.join(folder, LEASE), record.token), threading.Event()
    with record.lock.open("xb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            _acquire(lease.path, record)
        except Exception:
            record.lock.unlink()
            raise
        renewing = threading.Thread(target=_renew, args=(lease.path, record, stop), daemon=True)
        renewing.start()
        try:
            yield lease
        finally:
            stop.set()
            # If storage is out of reach, the lock file stays and tells the next run that this one is over.
            with suppress(JobError, OSError):
                renewing.join()
                if lease.is_held():
                    storage.delete(lease.path)
                record.lock.unlink()


def _parse(path: str, content: bytes) -> _Record:
    try:
        return _Record.model_validate_json(content)
    except ValidationError:
        raise InputError(f"{path}: is not a lease that simp wrote; remove it if no run is going") from None


def _acquire(path: str, record: _Record) -> None:
    while True:
        found = storage.snapshot(path)
        holder = _parse(path, found.content) if found else None
        # A write whose answer was lost is retried and refused, so only reading tells who won.
        if holder and holder.token == record.token:
            return
        dead = holder is not None and holder.died_here()
        if found and holder and not dead and found.age < EXPIRY_SECONDS:
            raise JobError(
                f"{path}: another run (process {holder.process} on {holder.host}) is writing this output. "
                f"If it is dead, its lease ends in {EXPIRY_SECONDS - found.age:.0f} seconds"
            )
        if storage.swap(path, record.model_dump_json().encode(), found) and holder and dead:
            with suppress(OSError):
                holder.lock.unlink()


def _renew(path: str, record: _Record, stop: threading.Event) -> None:
    while not stop.wait(EXPIRY_SECONDS / _RENEWALS_PER_EXPIRY):
        record.renewals += 1
        with suppress(JobError, InputError, OSError):
            found = storage.snapshot(path)
            if found is None or _parse(path, found.content).token != record.token:
                return
            storage.swap(path, record.model_dump_json().encode(), found)
