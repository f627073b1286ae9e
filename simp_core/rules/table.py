"""The rule table: weighted paraphrases from a hard phrase to a simpler one."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from simp_core import storage

FORMAT_VERSION = 1
_VERSION_KEY = b"simp.rules.format_version"
_SCHEMA = pa.schema(
    [("hard", pa.string()), ("simple", pa.string()), ("weight", pa.float32()), ("support", pa.int32())],
    metadata={_VERSION_KEY: str(FORMAT_VERSION)},
)


class Rule(NamedTuple):
    """Both sides are lower-case words joined by spaces. `support` is how many training sources showed it."""

    hard: str
    simple: str
    weight: float
    support: int = 0

    def __str__(self) -> str:
        return f"{self.hard} -> {self.simple}"


def phrase_hash(phrase: str) -> int:
    return zlib.crc32(phrase.encode(errors="replace"))


@dataclass(frozen=True)
class RuleTable:
    """Rules and an index on their hard sides, all in flat arrays so that processes can share them.

    A rule's id is its row. `ids[i]` is the rule whose hard side hashes to `hashes[i]`, which is sorted.
    """

    rows: pa.Table
    hashes: NDArray[np.uint32]
    ids: NDArray[np.intp]
    longest_phrase: int

    @classmethod
    def of(cls, rules: Iterable[Rule]) -> Self:
        return cls._index(pa.Table.from_pylist([rule._asdict() for rule in rules], _SCHEMA))

    @classmethod
    def read(cls, path: str) -> Self:
        rows = storage.read_table(path)
        version = (rows.schema.metadata or {}).get(_VERSION_KEY)
        storage.check_version(path, version and version.decode(), FORMAT_VERSION)
        return cls._index(rows.combine_chunks())

    @classmethod
    def _index(cls, rows: pa.Table) -> Self:
        phrases = rows["hard"].to_pylist()
        hashes = np.array([phrase_hash(phrase) for phrase in phrases], dtype=np.uint32)
        ids = np.argsort(hashes, kind="stable")
        return cls(rows, hashes[ids], ids, max((phrase.count(" ") + 1 for phrase in phrases), default=0))

    def write(self, path: str) -> None:
        storage.write_table(path, self.rows)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rule_id: int) -> Rule:
        return Rule(*(self.rows[name][rule_id].as_py() for name in Rule._fields))
