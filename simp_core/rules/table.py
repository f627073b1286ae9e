"""The rule table: weighted paraphrases from a hard phrase to a simpler one."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simp_core.io import storage

FORMAT_VERSION = 1
_VERSION_KEY = b"simp.rules.format_version"
_BATCH = 50_000
_SCHEMA = pa.schema(
    [
        ("hard", pa.string()),
        ("simple", pa.string()),
        ("weight", pa.float32()),
        ("support", pa.int32()),
        ("category", pa.string()),
    ],
    metadata={_VERSION_KEY: str(FORMAT_VERSION)},
)


class Rule(NamedTuple):
    """`hard` is lower-case tokens joined by spaces. `support` is how many training sources showed the rule,
    and `category` its syntactic category, if that is known."""

    hard: str
    simple: str
    weight: float
    support: int = 0
    category: str | None = None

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
    weights: NDArray[np.float32]
    longest_phrase: int
    _recent: dict[int, Rule] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, rules: Iterable[Rule]) -> Self:
        remaining, batches = iter(rules), []
        while batch := list(islice(remaining, _BATCH)):
            batches.append(pa.record_batch(list(map(list, zip(*batch, strict=True))), _SCHEMA))
        return cls._index(pa.Table.from_batches(batches, _SCHEMA).combine_chunks())

    @classmethod
    def read(cls, path: str) -> Self:
        rows = storage.read_table(path)
        version = (rows.schema.metadata or {}).get(_VERSION_KEY)
        storage.check_version(path, version and version.decode(), FORMAT_VERSION)
        if "category" not in rows.column_names:
            rows = rows.append_column("category", pa.nulls(len(rows), pa.string()))
        return cls._index(rows.combine_chunks())

    @classmethod
    def _index(cls, rows: pa.Table) -> Self:
        phrases = (phrase for batch in rows.to_batches(_BATCH) for phrase in batch["hard"].to_pylist())
        hashes = np.fromiter(map(phrase_hash, phrases), np.uint32, len(rows))
        # `to_numpy` would import pandas, which is slow.
        weights = np.asarray(np.from_dlpack(rows["weight"].combine_chunks()), np.float32)
        ids = np.argsort(hashes, kind="stable")
        spaces = pc.max(pc.count_substring(rows["hard"], " ")).as_py()
        return cls(rows, hashes[ids], ids, weights, 0 if spaces is None else spaces + 1)

    def write(self, path: str) -> None:
        storage.write_table(path, self.rows)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Rule]:
        for batch in self.rows.to_batches(_BATCH):
            yield from map(Rule, *(batch[name].to_pylist() for name in Rule._fields))

    def __getitem__(self, rule_id: int) -> Rule:
        """Reading a row from Arrow is slow, and most sentences match the same few rules."""
        if rule_id not in self._recent:
            if len(self._recent) >= _BATCH:
                self._recent.clear()
            self._recent[rule_id] = Rule(*(self.rows[name][rule_id].as_py() for name in Rule._fields))
        return self._recent[rule_id]
