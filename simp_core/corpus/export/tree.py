"""Writes each row of a run as a file, under the path with which it came in."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from simp_core.corpus.export.tables import WRITERS
from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.overwriting import RunFiles
from simp_core.corpus.readers.document import ENCODING, PATH
from simp_core.corpus.tasks import in_threads
from simp_core.errors import InputError
from simp_core.io import storage


def write_tree(run: FinishedRun, folder: str) -> dict[str, int]:
    """Checks every path before it writes any. Other files in the folder stay."""
    if PATH not in run.input_columns or len(run.columns) > 1:
        raise InputError(
            f"{run.folder}: a tree of files needs the column '{PATH}' and one text column; "
            f"for a table, give a name that ends in {', '.join(WRITERS)}"
        )
    if storage.is_file(folder):
        raise InputError(f"{folder}: is a file, and a tree needs a folder")
    _check_paths(run, folder)
    simplified = run.columns[0].simplified
    columns = [PATH, simplified, *([ENCODING] if ENCODING in run.input_columns else [])]

    def write(row: dict[str, Any]) -> None:
        path, encoding = storage.join(folder, row[PATH]), row.get(ENCODING) or "utf-8"
        try:
            content = (row[simplified] or "").encode(str(encoding), "xmlcharrefreplace")
        except LookupError:
            raise InputError(
                f"{path}: its column '{ENCODING}' holds {encoding!r}, which is not an encoding"
            ) from None
        storage.write_bytes(path, content)

    for shard in run.shards:
        in_threads(write, run.table(shard, columns).to_pylist())
    return {"files": run.counts.rows}


def _check_paths(run: FinishedRun, folder: str) -> None:
    root, run_files = storage.real(folder), RunFiles(run)
    files: set[str] = set()
    folders: set[str] = set()
    for number, path in enumerate(_paths(run), 1):
        where = f"{run.folder}, row {number}: the path {path!r}"
        if not isinstance(path, str) or "\0" in path or {"", ".", ".."} & set(path.split("/")):
            raise InputError(f"{where} is not that of a file below {folder}; export to a table instead")
        target = storage.real(storage.join(folder, path))
        if not target.startswith(f"{root.rstrip('/')}/"):
            raise InputError(f"{where} leads out of {folder} through a link; choose another folder")
        if role := run_files.role_of(target):
            raise InputError(f"{where} would write into the run's {role}; choose another folder")
        parents = set(map(str, PurePosixPath(path).parents))
        if path in files or path in folders or parents & files:
            raise InputError(f"{where} clashes with that of an earlier row; export to a table instead")
        files.add(path)
        folders |= parents


def _paths(run: FinishedRun) -> Iterator[object]:
    for shard in run.shards:
        yield from run.table(shard, [PATH])[PATH].to_pylist()
