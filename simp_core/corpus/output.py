"""The output folder of a run: its shards, `_manifest.json` and `_SUCCESS`."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

from simp_core import storage
from simp_core.corpus.inputs import Corpus, is_marker
from simp_core.corpus.shards import Counts, Shard, read_counts
from simp_core.errors import InputError

FORMAT_VERSION = 1
MANIFEST, SUCCESS = "_manifest.json", "_SUCCESS"


def read_manifest(folder: str) -> dict[str, Any]:
    path = storage.join(folder, MANIFEST)
    manifest = storage.read_json(path)
    storage.check_version(path, manifest.get("format_version"), FORMAT_VERSION)
    return manifest


class Output:
    """The manifest names each shard before it is written, so a later run knows which files are simp's."""

    def __init__(self, path: str, corpus: Corpus) -> None:
        self.path = storage.absolute(path)
        inner, outer = sorted(
            (storage.real(self.path) + "/", storage.real(corpus.path) + "/"), key=len, reverse=True
        )
        if inner.startswith(outer):
            raise InputError(f"the output {path} overlaps the input {corpus.path}; choose another folder")
        if storage.is_file(self.path):
            raise InputError(f"{path}: is a file, and the output must be a folder")
        names = (
            {file.name for file in storage.list_files(self.path)} if storage.is_folder(self.path) else set()
        )
        self._previous = read_manifest(self.path) if MANIFEST in names else {}
        self._present = {name for name in names if not is_marker(name)}
        if foreign := self._present - {
            *self._previous.get("shards", ()),
            *self._previous.get("retiring", ()),
        }:
            raise InputError(f"{path}: holds {min(foreign)}, which simp did not write; choose another folder")

    def finished(self, shards: list[Shard]) -> dict[str, Counts]:
        """The counts of those shards that an earlier run wrote."""
        names = [shard.name for shard in shards if shard.name in self._present]
        with ThreadPoolExecutor(16) as pool:
            counts = pool.map(read_counts, [storage.join(self.path, name) for name in names])
        return {name: count for name, count in zip(names, counts, strict=True) if count}

    def begin(self, run: Mapping[str, Any], shards: list[Shard]) -> None:
        names = [shard.name for shard in shards]
        self._manifest = {"format_version": FORMAT_VERSION, **run, "shards": names}
        self._retiring = sorted(self._present - set(names))
        storage.delete(storage.join(self.path, SUCCESS))
        storage.write_json(storage.join(self.path, MANIFEST), {**self._manifest, "retiring": self._retiring})

    def finish(self, counts: Counts) -> None:
        for name in self._retiring:
            storage.delete(storage.join(self.path, name))
        storage.write_json(storage.join(self.path, MANIFEST), {**self._manifest, "counts": asdict(counts)})
        storage.write_bytes(storage.join(self.path, SUCCESS), b"")
