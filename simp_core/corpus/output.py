"""The output folder of a run: its shards, `_manifest.json` and `_SUCCESS`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from simp_core.corpus.lease import Lease
from simp_core.corpus.listing import is_marker
from simp_core.corpus.shards import Counts, Footer, read_footer
from simp_core.corpus.tasks import in_threads
from simp_core.errors import InputError
from simp_core.io import storage

FORMAT_VERSION = 1
MANIFEST, SUCCESS, WORK = "_manifest.json", "_SUCCESS", "_simp_work"
# Not .parquet, or a reader's **/*.parquet would find the rows twice.
_WAITING = ".waiting"


class Stored(NamedTuple):
    """A shard that an earlier run wrote."""

    file: storage.Listed
    footer: Footer


def read_manifest(folder: str) -> dict[str, Any]:
    path = storage.join(folder, MANIFEST)
    manifest = storage.read_json(path)
    storage.check_version(path, manifest.get("format_version"), FORMAT_VERSION)
    if not {"shards", "fingerprints"} <= set(manifest):
        raise InputError(f"{path}: is not a manifest that simp wrote; choose another folder")
    return manifest


class Output:
    """The folder as a run finds it, and the steps from there to the next whole output.

    While an earlier output is there, new shards wait in the work folder, and readers keep the old one until
    `publish`. The manifest names each shard before it appears, so a later run knows which files are simp's.
    """

    def __init__(self, path: str) -> None:
        self.path = storage.absolute(path)
        self.work = storage.join(self.path, WORK)
        if storage.is_file(self.path):
            raise InputError(f"{path}: is a file, and the output must be a folder")
        files = {file.name: file for file in _list(self.path)}
        self.manifest = read_manifest(self.path) if MANIFEST in files else {}
        self.whole = SUCCESS in files
        self._visible = {name: file for name, file in files.items() if not is_marker(name)}
        self._waiting = _waiting(files)
        self._torn = [file for name, file in files.items() if name.endswith(storage.PARTIAL)]
        own = {*self.manifest["shards"], *self.manifest.get("retiring", ()), SUCCESS} if self.manifest else ()
        if foreign := [
            name for name in files if (name == SUCCESS or not is_marker(name)) and name not in own
        ]:
            raise InputError(f"{path}: holds {foreign[0]}, which simp did not write; choose another folder")

    @property
    def last_rows(self) -> int:
        """The rows of the last output that was whole."""
        return int(self.manifest.get("last_whole_rows", 0))

    def stored(self) -> dict[str, Stored]:
        """The shards that are intact, by name. One that waits is newer than a visible one of its name."""
        files = self._visible | self._waiting
        footers = in_threads(read_footer, [file.path for file in files.values()])
        return {name: Stored(files[name], foot) for name, foot in zip(files, footers, strict=True) if foot}

    def is_current(self, fingerprints: Mapping[str, str]) -> bool:
        """Whether it is marked as the whole result of just this input, model and settings."""
        return (
            self.whole
            and fingerprints.items() <= self.manifest["fingerprints"].items()
            and set(self._visible) == set(self.manifest["shards"])
            and not self._waiting
        )

    def retiring(self, names: Sequence[str]) -> list[str]:
        return sorted(set(self._visible) - set(names))

    def begin(self, run: Mapping[str, Any], names: Sequence[str], lease: Lease) -> str:
        """Gives the place of a new shard, with {} for its name."""
        self._run = {"format_version": FORMAT_VERSION, **run, "shards": list(names)}
        if self.whole or self._waiting or self.retiring(names):
            return storage.join(WORK, "{}" + _WAITING)
        self._write_manifest(lease, last_whole_rows=self.last_rows)
        return "{}"

    def publish(self, counts: Counts, lease: Lease, *, whole: bool) -> None:
        """Swaps the new shards in. Unless they are `whole`, the old ones are kept aside for reuse."""
        names, retiring = set(self._run["shards"]), self.retiring(self._run["shards"])

        def bring_in(name: str) -> None:
            lease.check()
            storage.move(storage.join(self.work, name + _WAITING), storage.join(self.path, name))

        def retire(name: str) -> None:
            lease.check()
            if whole:
                storage.delete(storage.join(self.path, name))
            else:
                storage.move(storage.join(self.path, name), storage.join(self.work, name + _WAITING))

        arriving = [name for name in _waiting({f.name: f for f in _list(self.path)}) if name in names]
        lease.check()
        storage.delete(storage.join(self.path, SUCCESS))
        self._write_manifest(lease, last_whole_rows=self.last_rows, retiring=retiring)
        in_threads(bring_in, arriving)
        in_threads(retire, retiring)
        if whole:
            self._write_manifest(lease, last_whole_rows=counts.rows, counts=asdict(counts))
            storage.write_bytes(storage.join(self.path, SUCCESS), b"", lease.check)

    def clear_work(self, lease: Lease, *, keep_shards: bool) -> None:
        def delete(file: storage.Listed) -> None:
            lease.check()
            storage.delete(file.path)

        scratch = [f for f in _list(self.work) if not (keep_shards and f.name.endswith(_WAITING))]
        torn, self._torn = self._torn, []
        in_threads(delete, scratch + torn)
        storage.remove_if_empty(self.work)

    def _write_manifest(self, lease: Lease, **state: Any) -> None:
        content = json.dumps(self._run | state, indent=2) + "\n"
        storage.write_bytes(storage.join(self.path, MANIFEST), content.encode(), lease.check)


def _list(folder: str) -> list[storage.Listed]:
    return storage.list_files(folder) if storage.is_folder(folder) else []


def _waiting(files: Mapping[str, storage.Listed]) -> dict[str, storage.Listed]:
    return {
        name.removeprefix(f"{WORK}/").removesuffix(_WAITING): file
        for name, file in files.items()
        if name.startswith(f"{WORK}/") and name.endswith(_WAITING)
    }
