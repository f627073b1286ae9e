"""Writes a finished run as a table, or as the tree of files that came in."""

from pathlib import PurePosixPath
from typing import Any

from simp_core.corpus.export.tables import WRITERS, write_table
from simp_core.corpus.export.tree import write_tree
from simp_core.corpus.finished import FinishedRun
from simp_core.errors import InputError

_OTHER_FILES = (".gz", ".htm", ".html", ".json", ".md", ".ods", ".parquet", ".xls", ".zip", ".zst")


def export_run(output: str, destination: str) -> dict[str, Any]:
    """The name of the destination chooses the format. Gives what was written."""
    run = FinishedRun(output)
    suffix = PurePosixPath(destination).suffix.lower()
    if suffix in _OTHER_FILES:
        raise InputError(f"{destination}: name a folder, or a file that ends in {', '.join(WRITERS)}")
    written = write_table(run, destination, suffix) if suffix in WRITERS else write_tree(run, destination)
    return {**written, "destination": destination}
