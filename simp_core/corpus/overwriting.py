"""Keeps what is made from a finished run, such as an export or a page, away from that run's own files."""

from functools import cached_property

from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.listing import Selection, select
from simp_core.errors import InputError
from simp_core.io import storage


class RunFiles:
    """A run's output, its lists, and its input, which may be a file, a folder or a glob."""

    def __init__(self, run: FinishedRun) -> None:
        self._output = storage.real(run.folder)
        self._lists = {storage.real(path): name for name, path in run.manifest["lists"].items()}
        # A manifest that was rebuilt from shards of version 1 does not know the input.
        self._input: str | None = run.manifest["input"]

    def role_of(self, path: str) -> str | None:
        """Names the part of the run that a file at `path` would replace or join, if there is one."""
        path = storage.real(path)
        if f"{path}/".startswith(f"{self._output}/"):
            return "output"
        if path in self._lists:
            return f"--{self._lists[path]} file"
        return "input" if self._is_input(path) else None

    def check_file(self, path: str) -> None:
        """Refuses a path at which a file must not or cannot be written."""
        if role := self.role_of(path):
            raise InputError(f"{path}: would write into the run's {role}; choose another place")
        if not storage.is_remote(path) and storage.is_folder(path):
            raise InputError(f"{path}: is a folder; choose another name")

    def _is_input(self, path: str) -> bool:
        if self._input is None or storage.is_remote(path) != storage.is_remote(self._input):
            return False
        # Asked about `path` itself, `overlaps` would also refuse a file that only lies beside the input.
        return self._selection.overlaps(storage.join(path, "_"))

    @cached_property
    def _selection(self) -> Selection:
        return select(str(self._input))
