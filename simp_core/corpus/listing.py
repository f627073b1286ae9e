"""The files that a corpus's path stands for: one file, a folder or a glob."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from simp_core.corpus import delta
from simp_core.corpus.readers import DocumentReader, reader_for
from simp_core.io import storage

_WILDCARD = re.compile(r"[*?\[]")
_UNDERSCORED = re.compile(r"_(?!temporary$|site$|build$|simp)[a-z][\w.-]*")
_LITTER = re.compile(r"[_.][^=]*|\..*|~\$.*|.*_\$folder\$|Thumbs\.db|desktop\.ini")


def is_marker(name: str) -> bool:
    """Whether a path is one of those that tools leave beside data, such as _SUCCESS or .part.crc."""
    return any(_LITTER.fullmatch(part) for part in name.split("/"))


def _is_page(name: str) -> bool:
    return reader_for(name) is DocumentReader and _is_data_or_log(name)


def _is_data_or_log(name: str) -> bool:
    parts = name.split("/")
    log = next((place for place, part in enumerate(parts) if part in (delta.LOG, delta.HUDI)), len(parts))
    # Site generators name pages and their folders so: _index.md, _posts.
    return not any(_LITTER.fullmatch(part) and not _UNDERSCORED.fullmatch(part) for part in parts[:log])


@dataclass(frozen=True)
class Selection:
    """The files below `root` whose path, or one of whose folders, matches the parts of `pattern`."""

    root: str
    pattern: tuple[str, ...]

    def files(self) -> list[storage.Listed]:
        listed = storage.list_files(self.root, self._is_wanted)
        if listed and listed[0].path == self.root:
            return listed if not self.pattern else []
        if not self.pattern:
            listed = delta.live_files(self.root, listed)
        elif any(delta.LOG in file.name.split("/") for file in listed):
            # The glob has hidden files that the log names, which is no fault.
            listed = delta.live_files(self.root, storage.list_files(self.root, _is_data_or_log))
        selected = [file for file in listed if _matches(self.pattern, file.name.split("/"), False)]
        return [file for file in selected if not is_marker(file.name) or _is_page(file.name)]

    def _is_wanted(self, name: str) -> bool:
        parts = name.split("/")
        if delta.LOG in parts:
            return _matches(self.pattern, parts[: parts.index(delta.LOG)], True) and _is_data_or_log(name)
        return _is_data_or_log(name) and _matches(self.pattern, parts, True)

    def overlaps(self, path: str) -> bool:
        """Whether a file at `path` would be selected, or the selection lies in that file's folder."""
        root, path = storage.real(self.root) + "/", storage.real(path)
        if root.startswith(path.rpartition("/")[0] + "/"):
            return True
        return path.startswith(root) and _matches(self.pattern, path.removeprefix(root).split("/"), False)


def select(path: str) -> Selection:
    path = storage.absolute(path)
    parts = path.split("/")
    # A folder that exists is meant literally, whatever its name holds.
    for index, part in enumerate(parts):
        literal = "/".join(parts[: index + 1])
        if _WILDCARD.search(part) and not (storage.is_file(literal) or storage.is_folder(literal)):
            return Selection("/".join(parts[:index]) or "/", tuple(parts[index:]))
    return Selection(path, ())


def _matches(pattern: Sequence[str], parts: Sequence[str], may_go_on: bool) -> bool:
    if not pattern:
        return True
    if not parts:
        return may_go_on
    if pattern[0] == "**":
        return _matches(pattern[1:], parts, may_go_on) or _matches(pattern, parts[1:], may_go_on)
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:], may_go_on)
