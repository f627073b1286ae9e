"""Finds earlier results for the pending shards, wherever in the old shards they lie.

An export may shuffle every row, so there are two hash joins. The first finds whole texts, which then need no
work at all. The second finds the sentences of the other texts.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from simp_core.corpus import exchange
from simp_core.corpus.columns import STATUS
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.exchange import HASH, HASH_TYPE, Batches, hash_texts, scatter, share_of_a_part, spread
from simp_core.corpus.inputs import Corpus
from simp_core.corpus.plan import Shard
from simp_core.corpus.records import RECORD, RECORDS
from simp_core.corpus.setup import Setup
from simp_core.corpus.shards import Stored, decode_table
from simp_core.corpus.tasks import Item, Mapper, in_groups
from simp_core.corpus.texts import KNOWN_TEXT, ShardTexts
from simp_core.io import storage
from simp_core.pipeline.texts import Layout
from simp_core.results import Status

_WANTED = pa.schema([(HASH, HASH_TYPE), ("shard", pa.int32())])
# Each of these tasks may have to read a file from its start.
_MOST_HASHING_TASKS = 32
# A sentence is taken to be this long, and a part can hold this many hashes for each of its results.
_SENTENCE_BYTES = 100
_HASHES_PER_RESULT = 8

_Numbered = tuple[int, Shard]


class Matches(NamedTuple):
    """Files whose n-th batch has earlier results for the n-th pending shard."""

    texts: Batches = Batches()
    sentences: Batches = Batches()


@dataclass(frozen=True)
class Reuse:
    """The paths of the files that it writes start with `scratch`."""

    corpus: Corpus
    pending: Sequence[Shard]
    setup: Setup
    scratch: str
    map_: Mapper

    def find(self, stored: Sequence[Stored], saved: Sequence[str]) -> Matches:
        """`saved` are the files of records that stopped attempts left."""
        if not self.pending:
            return Matches()
        setup, corpus = self.setup, self.corpus
        schema = pa.schema([corpus.schema.field(name) for name in corpus.columns])
        wanted = _Wanted(schema, setup.layout)

        # A shard of version 1 has no ledger, and an earlier decoder made it.
        stored = [shard for shard in stored if shard.footer.ledger_bytes]
        same = [shard for shard in stored if shard.footer.decoder == setup.decoder]
        groups = in_groups(same, share_of_a_part, 1)
        texts = self._join("texts", wanted.texts, _read_texts, groups, _Match(KNOWN_TEXT))

        alike = [shard for shard in stored if shard.footer.rewriter == setup.rewriter]
        sources: list[Sequence[Stored | str]] = [*in_groups(alike, share_of_a_part, 1)]
        sources += [saved] if saved else []
        match = _Match(RECORD, setup.recorder().version)
        sentences = self._join("sentences", partial(wanted.sentences, texts), _read_records, sources, match)
        return Matches(texts, sentences)

    def _join(
        self,
        name: str,
        read_wanted: Callable[[list[_Numbered]], pa.Table],
        read_known: Callable[[Item], pa.Table],
        known_groups: Sequence[Item],
        match: "_Match",
    ) -> Batches:
        if not known_groups:
            return Batches()
        prefix, size = self.scratch + name, sum(map(_hashes_in, self.pending))
        parts = max(len(known_groups), math.ceil(size / exchange.ROWS_PER_PART / _HASHES_PER_RESULT))
        limit = max(exchange.ROWS_PER_PART, size / _MOST_HASHING_TASKS)
        groups = in_groups(list(enumerate(self.pending)), lambda numbered: _hashes_in(numbered[1]), limit)
        wanted = spread(read_wanted, groups, parts, f"{prefix}-wanted", self.map_)
        if not wanted.paths:
            return Batches()
        known = spread(read_known, known_groups, parts, f"{prefix}-known", self.map_)
        paths = self.map_(partial(match, known, wanted, len(self.pending), f"{prefix}-matched"), range(parts))
        return Batches([path for path in paths if path])


def _hashes_in(shard: Shard) -> int:
    return max(shard.rows, shard.text_bytes // _SENTENCE_BYTES)


@dataclass(frozen=True)
class _Wanted:
    """Reads the hashes that pending shards look for. `schema` has the text columns alone."""

    schema: pa.Schema
    layout: Layout

    def texts(self, shards: list[_Numbered]) -> pa.Table:
        return self._read(shards, lambda _, texts: texts.hashes)

    def sentences(self, known_texts: Batches, shards: list[_Numbered]) -> pa.Table:
        def hashes(number: int, texts: ShardTexts) -> pa.Array:
            unknown = texts.unknown(known_texts.read(number, KNOWN_TEXT))
            return hash_texts(sentence for place in unknown for sentence in texts.take_apart(place).sentences)

        return self._read(shards, hashes)

    def _read(self, shards: list[_Numbered], hashes: Callable[[int, ShardTexts], pa.Array]) -> pa.Table:
        cursor, tables = Cursor(self.schema, self.schema.names), []
        for number, shard in shards:
            distinct = hashes(number, ShardTexts(cursor.rows(shard), self.schema.names, self.layout)).unique()
            tables.append(pa.table([distinct, pa.repeat(number, len(distinct))], schema=_WANTED))
        return pa.concat_tables(tables)


@dataclass(frozen=True)
class _Match:
    """Files one part's known rows by the shards that want them. Records of the `lists` version go first."""

    schema: pa.Schema
    lists: str | None = None

    def __call__(
        self, known_files: Batches, wanted_files: Batches, shards: int, prefix: str, part: int
    ) -> str | None:
        known, wanted = known_files.read(part, self.schema), wanted_files.read(part, _WANTED)
        if self.lists is not None:
            is_current = pc.field("lists") == self.lists
            known = pa.concat_tables([known.filter(is_current), known.filter(~is_current)])
        places = pc.index_in(wanted[HASH], known[HASH])
        numbers = wanted["shard"].filter(places.is_valid()).to_numpy()
        return scatter(f"{prefix}-{part}", known.take(places.drop_null()), numbers, shards)


def _read_texts(shards: Sequence[Stored]) -> pa.Table:
    tables = []
    for shard in shards:
        ledger = shard.ledger()
        added = pa.concat_tables(shard.results(column) for column in shard.footer.text_columns)
        tables.append(pa.table([ledger[HASH], ledger[RECORDS], *added.columns], schema=KNOWN_TEXT))
    return _distinct(pa.concat_tables(tables).filter(pc.field(STATUS) != Status.FAILED.value), [HASH])


def _read_records(sources: Sequence[Stored | str]) -> pa.Table:
    tables = []
    for source in sources:
        if isinstance(source, str):
            tables.append(decode_table(storage.read_bytes(source)))
        else:
            records = source.ledger()[RECORDS].combine_chunks().flatten()
            tables.append(pa.Table.from_struct_array(records))
    return _distinct(pa.concat_tables(tables), [HASH, "lists"])


def _distinct(table: pa.Table, keys: list[str]) -> pa.Table:
    numbered = table.select(keys).append_column("place", pa.arange(0, len(table)))
    firsts = numbered.group_by(keys, use_threads=False).aggregate([("place", "min")])
    return table.take(firsts["place_min"])
