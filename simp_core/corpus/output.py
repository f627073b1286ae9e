"""The output folder of a run: its shards, `_manifest.json` and `_SUCCESS`."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from simp_core.corpus.counts import Changes, Counts, Night
from simp_core.corpus.exchange import Batches
from simp_core.corpus.lease import Lease
from simp_core.corpus.listing import is_marker
from simp_core.corpus.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    SUCCESS,
    counts_of,
    find_manifest,
    history_of,
    with_night,
)
from simp_core.corpus.shards import Stored, read_footer
from simp_core.corpus.tasks import Mapper, in_groups, in_threads, in_turn
from simp_core.errors import InputError, JobError
from simp_core.io import storage

WORK, MARKS_FOLDER, UNREADABLE = "_simp_work", "_simp_changes", "_simp_unreadable.jsonl"
SAVED = ".sentences"
"""Ends the name of a file of records that an attempt saved when it had to stop in the middle of a shard."""
# Not .parquet, or a reader's **/*.parquet would find the rows twice.
_WAITING = ".waiting"
# Shards are checked in tasks of this size. Less than one such task is quicker read than handed out.
_CHECKED_BYTES = 32_000_000


def list_folder(folder: str) -> dict[str, storage.Listed]:
    return {file.name: file for file in storage.list_files(folder)} if storage.is_folder(folder) else {}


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
        files = list_folder(self.path)
        self.manifest = find_manifest(self.path, files)
        self.whole = SUCCESS in files
        self._visible = {name: file for name, file in files.items() if not is_marker(name)}
        self._waiting = _waiting(files)
        self._saved = [f.path for name, f in files.items() if name.startswith(WORK) and name.endswith(SAVED)]
        self._torn = [file for name, file in files.items() if name.endswith(storage.PARTIAL)]
        self._is_intact: dict[str, bool] = {}
        own = {*self.manifest["shards"], *self.manifest.get("retiring", ()), SUCCESS} if self.manifest else ()
        if foreign := [
            name for name in files if (name == SUCCESS or not is_marker(name)) and name not in own
        ]:
            raise InputError(f"{path}: holds {foreign[0]}, which simp did not write; choose another folder")

    @property
    def last_rows(self) -> int:
        """The rows of the last output that was whole."""
        return int(self.manifest.get("last_whole_rows", 0))

    @property
    def was_published(self) -> bool:
        """Whether the manifest is that of a finished run, though its shards may since have been damaged."""
        return "counts" in self.manifest

    def check_published(self, map_: Mapper, lease: Lease | None) -> None:
        """Checks the shards that were touched since they were published, and withdraws a false `_SUCCESS`."""
        if not self.whole:
            return
        versions = self.manifest["versions"]
        self._check([f for name, f in self._visible.items() if f.version != versions.get(name)], map_)
        self._withdraw_if_damaged(lease)

    def check_all(self, map_: Mapper, lease: Lease | None) -> None:
        """Checks every shard, so that nothing is taken from a damaged one."""
        self._check([*self._visible.values(), *self._waiting.values()], map_)
        self._withdraw_if_damaged(lease)

    def _check(self, files: Sequence[storage.Listed], map_: Mapper) -> None:
        files = [file for file in files if file.path not in self._is_intact]
        groups = in_groups(files, lambda file: file.size, _CHECKED_BYTES)
        if sum(file.size for file in files) < _CHECKED_BYTES:
            verdicts = in_threads(_is_intact, files)
        else:
            verdicts = [verdict for group in map_(partial(in_turn, _is_intact), groups) for verdict in group]
        self._is_intact |= {file.path: verdict for file, verdict in zip(files, verdicts, strict=True)}

    def _withdraw_if_damaged(self, lease: Lease | None) -> None:
        if not self.whole:
            return
        lost = [
            name
            for name in self.manifest["shards"]
            if name not in self._visible or not self._is_intact.get(self._visible[name].path, True)
        ]
        if lost:
            logging.getLogger(__name__).warning(
                "%s: damaged or missing shards are made again: %s in all, the first %s",
                *(self.path, len(lost), lost[0]),
            )
        self.whole = self.was_published and not lost
        if lease and not self.whole:
            lease.check()
            storage.delete(storage.join(self.path, SUCCESS))

    @cached_property
    def _by_path(self) -> dict[str, Stored]:
        files = [f for f in (*self._visible.values(), *self._waiting.values()) if self._is_intact[f.path]]
        return {shard.file.path: shard for shard in in_threads(_open, files) if shard}

    def _intact(self, files: Mapping[str, storage.Listed]) -> dict[str, Stored]:
        return {name: self._by_path[file.path] for name, file in files.items() if file.path in self._by_path}

    def stored(self) -> dict[str, Stored]:
        """The shards that passed `check_all`, by name. One that waits is newer than a visible one."""
        return self._intact(self._visible) | self._intact(self._waiting)

    def saved(self, rewriter: str) -> list[str]:
        """The files of records that stopped attempts saved under this fingerprint."""
        return [path for path in self._saved if path.endswith(rewriter + SAVED)]

    def last(self, new: Mapping[str, Stored]) -> list[Stored]:
        """The shards of the last finished run. One that was lost and is among the `new` stands for itself."""
        shards = dict(new) | self._intact(self._visible)
        return [shards[name] for name in self.manifest["shards"] if name in shards]

    def is_current(self, fingerprints: Mapping[str, str]) -> bool:
        """Whether it is marked as the whole result of just this input, model and settings."""
        return (
            self.whole
            and fingerprints.items() <= self.manifest["fingerprints"].items()
            and set(self._visible) == set(self.manifest["shards"])
            and not self._waiting
        )

    def interrupted(self, names: Sequence[str]) -> tuple[Changes, Batches] | None:
        """The changes that a run had found before it died while swapping in just these shards."""
        if self.whole or "retiring" not in self.manifest or self.manifest["shards"] != list(names):
            return None
        marks = Batches([storage.join(self.path, name) for name in self.manifest["marks"]])
        return (history[-1].changes, marks) if (history := history_of(self.manifest)) else None

    def retiring(self, names: Sequence[str]) -> list[str]:
        return sorted(set(self._visible) - set(names))

    def begin(self, run: Mapping[str, Any], names: Sequence[str], lease: Lease) -> str:
        """Gives the place of a new shard, with {} for its name."""
        self._run = {"format_version": FORMAT_VERSION, **run, "shards": list(names)}
        if self.was_published or self._waiting or self.retiring(names):
            return storage.join(WORK, "{}" + _WAITING)
        self._write_manifest(self._run | {"last_whole_rows": self.last_rows}, lease)
        return "{}"

    def written(self, paths: Mapping[str, str]) -> dict[str, Stored]:
        """Opens the shards that this run's workers wrote, by name."""
        files = {file.path: file for file in list_folder(self.path).values()}
        shards = in_threads(lambda path: _open(files[path]) if path in files else None, list(paths.values()))
        if None in shards:
            raise JobError(f"{self.path}: a new shard is missing or damaged; run the same command again")
        return {name: shard for name, shard in zip(paths, shards, strict=True) if shard}

    def publish(
        self,
        shards: Mapping[str, Stored],
        counts: Counts,
        changes: tuple[Changes, Batches],
        unreadable: bytes,
        lease: Lease,
    ) -> None:
        """Swaps the new shards in. `unreadable` is the content of the file of rows that could not be read."""
        retiring = self.retiring(list(shards))
        history = history_of(self.manifest)
        if self.interrupted(list(shards)):
            history.pop()
        manifest = self._run | self._finished(history, counts, *changes)

        def bring_in(name: str) -> None:
            lease.check()
            storage.move(shards[name].file.path, storage.join(self.path, name))

        def delete(name: str) -> None:
            lease.check()
            storage.delete(storage.join(self.path, name))

        delete(SUCCESS)
        self._write_manifest(manifest | {"retiring": retiring}, lease)
        in_threads(bring_in, [name for name, shard in shards.items() if shard.file.path.endswith(_WAITING)])
        in_threads(delete, retiring)
        if unreadable:
            storage.write_bytes(storage.join(self.path, UNREADABLE), unreadable, lease.check)
        else:
            delete(UNREADABLE)
        storage.write_bytes(storage.join(self.path, SUCCESS), b"", lease.check)
        files = list_folder(self.path)
        self._write_manifest(manifest | {"versions": {name: files[name].version for name in shards}}, lease)

    def record_unchanged(self, description: Mapping[str, Any], lease: Lease) -> None:
        """Adds a run that had nothing to do to the history."""
        counts = counts_of(self.manifest).as_stored()
        manifest = {key: value for key, value in self.manifest.items() if key != "retiring"}
        manifest |= {**description, **self._finished(history_of(manifest), counts, Changes(), Batches())}
        manifest["versions"] = {name: file.version for name, file in self._visible.items()}
        self._write_manifest(manifest, lease)

    def _finished(
        self, history: list[Night], counts: Counts, changes: Changes, marks: Batches
    ) -> dict[str, Any]:
        return {
            "last_whole_rows": counts.rows,
            "counts": asdict(counts),
            "history": with_night(history, counts, changes),
            "marks": [path.removeprefix(storage.join(self.path, "")) for path in marks.paths],
        }

    def clear_work(self, lease: Lease, *, keep_results: bool) -> None:
        def delete(file: storage.Listed) -> None:
            lease.check()
            storage.delete(file.path)

        kept = (_WAITING, SAVED) if keep_results else ()
        scratch = [file for name, file in list_folder(self.work).items() if not name.endswith(kept)]
        marks_folder, current = storage.join(self.path, MARKS_FOLDER), self.manifest.get("marks", ())
        marks = [
            f for name, f in list_folder(marks_folder).items() if f"{MARKS_FOLDER}/{name}" not in current
        ]
        torn, self._torn = self._torn, []
        in_threads(delete, scratch + marks + torn)
        storage.remove_if_empty(self.work)
        storage.remove_if_empty(marks_folder)

    def _write_manifest(self, manifest: dict[str, Any], lease: Lease) -> None:
        content = json.dumps(manifest, indent=2) + "\n"
        storage.write_bytes(storage.join(self.path, MANIFEST), content.encode(), lease.check)
        self.manifest = manifest


def _open(file: storage.Listed) -> Stored | None:
    footer = read_footer(file.path)
    return Stored(file, footer) if footer else None


def _is_intact(file: storage.Listed) -> bool:
    shard = _open(file)
    return shard is not None and shard.is_intact()


def _waiting(files: Mapping[str, storage.Listed]) -> dict[str, storage.Listed]:
    return {
        name.removeprefix(f"{WORK}/").removesuffix(_WAITING): file
        for name, file in files.items()
        if name.startswith(f"{WORK}/") and name.endswith(_WAITING)
    }
