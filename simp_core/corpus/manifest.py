"""An output's `_manifest.json`: read in any version, or rebuilt from the footers of the shards."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from simp_core.corpus.counts import Changes, Counts, Night
from simp_core.corpus.shards import read_footer
from simp_core.corpus.tasks import in_threads
from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.results import Status

FORMAT_VERSION = 2
MANIFEST, SUCCESS = "_manifest.json", "_SUCCESS"
NIGHTS_KEPT = 30
_SHARD_NAME = re.compile(r"part-(\d{8})-[0-9a-f]{16}\.parquet")
_DEFAULTS: dict[str, Any] = {
    "input": None,
    "model": None,
    "language": None,
    "settings": {},
    "lists": {},
    "id_column": None,
    "sheet": None,
    "history": [],
    "marks": [],
    "versions": {},
}
_COUNTS, _HISTORY = TypeAdapter(Counts), TypeAdapter(list[Night])

Manifest = dict[str, Any]


def find_manifest(folder: str, files: Mapping[str, storage.Listed]) -> Manifest:
    """Gives the manifest of a folder with these files, in today's version, or {} if it has none."""
    if MANIFEST not in files:
        return {}
    path = files[MANIFEST].path
    try:
        manifest = json.loads(storage.read_bytes(path))
    except ValueError as error:
        if not (rebuilt := _rebuild(files)):
            raise InputError(f"{path}: not valid JSON: {error}") from None
        logging.getLogger(__name__).warning("%s: is damaged, so it was rebuilt from the shards", path)
        return rebuilt
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if version != 1:
        storage.check_version(path, version, FORMAT_VERSION)
    try:
        current: Manifest = _DEFAULTS | (_migrate(manifest) if version == 1 else manifest)
        counts_of(current)
        history_of(current)
        is_complete = {"shards", "fingerprints", "columns"} <= set(current)
    except (KeyError, ValidationError):
        is_complete = False
    if not is_complete:
        raise InputError(f"{path}: is not a manifest that simp wrote; choose another folder")
    return current


def counts_of(manifest: Manifest) -> Counts:
    return _COUNTS.validate_python(manifest.get("counts", {}))


def history_of(manifest: Manifest) -> list[Night]:
    return _HISTORY.validate_python(manifest.get("history", []))


def with_night(history: list[Night], counts: Counts, changes: Changes) -> list[dict[str, Any]]:
    """Gives a history, as a manifest holds it, that ends in a run which has just finished."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    night = Night(now, counts.rows, counts.sentences, counts.decoded, counts.unsafe, changes)
    return [asdict(night) for night in [*history, night][-NIGHTS_KEPT:]]


def _migrate(manifest: Manifest) -> Manifest:
    manifest = manifest | {"format_version": FORMAT_VERSION, "columns": [manifest["column"]]}
    if "counts" in manifest:
        manifest["counts"]["failed"] = counts_of(manifest).statuses.get(Status.FAILED, 0)
    return manifest


def _rebuild(files: Mapping[str, storage.Listed]) -> Manifest:
    """The history is lost, and without fingerprints the next run looks at its input again."""
    names = sorted(name for name in files if _SHARD_NAME.fullmatch(name))
    footers = [footer for footer in in_threads(read_footer, [files[name].path for name in names]) if footer]
    if not footers:
        return {}
    counts = sum((footer.counts for footer in footers), Counts())
    has_no_gap = [int(name.split("-")[1]) for name in names] == list(range(len(names)))
    return {
        **_DEFAULTS,
        **footers[-1].run,
        "format_version": FORMAT_VERSION,
        "column": footers[-1].columns[0],
        "columns": list(footers[-1].columns),
        "fingerprints": {},
        "shards": names,
        "last_whole_rows": counts.rows,
        **({"counts": asdict(counts)} if SUCCESS in files and has_no_gap else {}),
    }
