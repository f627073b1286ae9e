"""Tables whose folders also hold dead files. Delta's log is followed, and other formats are refused."""

import os
import re
import tempfile
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.io import storage

LOG, HUDI = "_delta_log", ".hoodie"
_ICEBERG = re.compile(r"(?:^|/)metadata/[^/]*\.metadata\.json(?:\.gz)?$")
_LOG_FILE = re.compile(r"(\d{20})\.[^/]*(?:json|parquet)|_sidecars/[^/]+")
_EXPORT = "write the table's present rows to plain Parquet files, and give those"


def live_files(root: str, listed: Sequence[storage.Listed]) -> list[storage.Listed]:
    """Gives the files of a listing that are no part of a Delta table, or of the present version of one."""
    tables: dict[str, list[storage.Listed]] = {}
    for file in listed:
        parts = file.name.split("/")
        if HUDI in parts or _ICEBERG.search(file.name):
            kind = "Hudi" if HUDI in parts else "Iceberg"
            # Delta can write Iceberg's metadata beside its own log.
            if not any(LOG in other.name.split("/") for other in listed):
                raise InputError(f"{root}: is an Apache {kind} table, which simp does not read; {_EXPORT}")
            break
    for file in listed:
        folder, found, name = f"/{file.name}".partition(f"/{LOG}/")
        if found:
            tables.setdefault(f"{folder}/", []).append(file._replace(name=name))
    files = list(listed)
    for folder, log in tables.items():
        where = root + folder.rstrip("/")
        live = {folder + name for name in _current_version(where, log)}
        if missing := live - {f"/{file.name}" for file in files}:
            raise InputError(f"{where}: the Delta log names {root}{min(missing)}, which is missing")
        files = [file for file in files if f"/{file.name}" in live or not f"/{file.name}".startswith(folder)]
    return files


def _current_version(table: str, log: Sequence[storage.Listed]) -> list[str]:
    """The log is copied to this machine, so that it is read with the same client and retries as all else."""
    try:
        import deltalake
    except ImportError:
        raise InputError(f"{table}: is a Delta table; install simp-core[delta] to read it") from None
    with tempfile.TemporaryDirectory() as folder:
        for file in _since_last_checkpoint(log):
            target = os.path.join(folder, LOG, file.name)
            storage.write_bytes(target, storage.read_bytes(file.path))
        try:
            opened = deltalake.DeltaTable(folder)
            files = pa.table(opened.get_add_actions(flatten=True))
            _refuse_other_features(table, opened)
        except deltalake.exceptions.DeltaError as error:
            # Under RUST_BACKTRACE, a stack trace follows the cause.
            cause = str(error).partition("\n")[0]
            raise InputError(f"{table}: its Delta log cannot be read: {cause}") from None
        names = [unquote(path) for path in files["path"].to_pylist()]
        for key in opened.metadata().partition_columns:
            if not all(f"/{key}=" in f"/{unquote(name)}" for name in names):
                raise InputError(f"{table}: the Delta table keeps '{key}' only in its log; {_EXPORT}")
    return names


def _since_last_checkpoint(log: Sequence[storage.Listed]) -> list[storage.Listed]:
    numbered = [(found[1], file) for file in log if (found := _LOG_FILE.fullmatch(file.name))]
    last = max((number for number, file in numbered if file.name.endswith(".checkpoint.parquet")), default="")
    return [file for number, file in numbered if number is None or number >= last]


def _refuse_other_features(table: str, opened: Any) -> None:
    """With these features, a table's files are not its rows."""
    settings = opened.metadata().configuration
    if settings.get("delta.columnMapping.mode", "none") != "none":
        raise InputError(f"{table}: the Delta table maps its columns to other names; {_EXPORT}")
    if "deletionVectors" in (opened.protocol().reader_features or ()) and _has_deletion_vectors(opened):
        raise InputError(
            f"{table}: the Delta table has deletion vectors; run REORG TABLE ... APPLY (PURGE), or {_EXPORT}"
        )


def _has_deletion_vectors(opened: Any) -> bool:
    try:
        return bool(pa.table(opened.deletion_vectors()).num_rows)
    except Exception:  # A vector lies in a file beside the log, which was not copied.
        return True
