"""Finds what is new, changed and gone between one output and the next.

A row is known by its id or, without one, by its texts. A sentence is known by its source. Either has changed
if it is known and its texts or their outputs differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simp_core.corpus.columns import SENTENCES, SIMPLIFIED, text_columns
from simp_core.corpus.counts import Changes, Tally
from simp_core.corpus.exchange import HASH, HASH_TYPE, Batches, hash_texts, scatter, share_of_a_part, spread
from simp_core.corpus.plan import digest
from simp_core.corpus.schemas import with_times_as_text
from simp_core.corpus.shards import Stored
from simp_core.corpus.tasks import Mapper, in_groups

WHOLE_ROW = -1
_PLACE = [("row", pa.int32()), ("column", pa.int32()), ("sentence", pa.int32())]
MARKS = pa.schema([*_PLACE, ("is_new", pa.bool_())])
"""A row or sentence that is new or changed. `column` and `sentence` are places, or else WHOLE_ROW."""
_GONE = -1
_ENTRY = pa.schema(
    [(HASH, HASH_TYPE), ("content", HASH_TYPE), *_PLACE, ("shard", pa.int32()), ("was_there", pa.bool_())]
)


class _Side(NamedTuple):
    """A shard with its `number` in the new output, or _GONE, and whether it `was_there` in the old one."""

    shard: Stored
    number: int
    was_there: bool


def find_changes(
    old: Sequence[Stored],
    new: Sequence[Stored],
    id_column: str | None,
    scratch: str,
    prefix: str,
    map_: Mapper,
) -> tuple[Changes, Batches]:
    """Also gives the marks of each new shard, in files whose paths start with `prefix`."""
    old_contents, new_contents = set(map(_content, old)), set(map(_content, new))
    if old_contents == new_contents:
        return Changes(), Batches()
    sides = [_Side(shard, number, _content(shard) in old_contents) for number, shard in enumerate(new)]
    sides += [_Side(shard, _GONE, True) for shard in old if _content(shard) not in new_contents]
    groups = in_groups(sides, lambda side: share_of_a_part(side.shard), 1)
    entries = spread(partial(_read_entries, id_column), groups, len(groups), f"{scratch}entries", map_)
    found = map_(_Comparison(entries, prefix, len(new)), range(len(groups)))
    rows = sum((part.rows for part, _ in found), Tally())
    sentences = sum((part.sentences for part, _ in found), Tally())
    return Changes(rows, sentences), Batches([path for _, path in found if path])


def content_digest(table: pa.Table, columns: Sequence[str], id_column: str | None) -> str:
    """Hashes all that a shard is compared by, so that one which was only written again is read once."""
    names = [name for column in text_columns(columns) for name in (column.source, column.simplified)]
    return digest([table[name].to_pylist() for name in names], _ids(table, id_column))


def _content(shard: Stored) -> str:
    return shard.footer.content or shard.file.path


def _read_entries(id_column: str | None, sides: Sequence[_Side]) -> pa.Table:
    tables = [_ENTRY.empty_table()]
    for side in sides:
        for entries in _entries(side.shard, id_column):
            own = [pa.repeat(side.number, len(entries[0])), pa.repeat(side.was_there, len(entries[0]))]
            tables.append(pa.table([*entries, *own], names=_ENTRY.names).cast(_ENTRY))
    return pa.concat_tables(tables)


def _entries(shard: Stored, id_column: str | None) -> list[list[pa.Array]]:
    """Gives the hashes and places of the sentences in each column, and those of the rows."""
    entries, sources, outputs = [], [], []
    for place, column in enumerate(shard.footer.text_columns):
        results = shard.results(column)
        sources.append(shard.read([column.source])[0].to_pylist())
        outputs.append(results[SIMPLIFIED].to_pylist())
        entries.append(_sentence_entries(sources[-1], results[SENTENCES].combine_chunks(), place))
    texts = [repr(row) for row in zip(*sources, strict=True)]
    ids = read_ids(shard, id_column)
    keys = [f"row {text}" if id_ is None else f"id {id_}" for id_, text in zip(ids, texts, strict=True)]
    contents = map(repr, zip(keys, *sources, *outputs, strict=True))
    whole = np.full(len(keys), WHOLE_ROW)
    return [*entries, [hash_texts(keys), hash_texts(contents), np.arange(len(keys)), whole, whole]]


def read_ids(shard: Stored, id_column: str | None) -> list[str | None]:
    if id_column is None:
        return [None] * shard.footer.counts.rows
    return _ids(shard.read([id_column]), id_column)


def _ids(table: pa.Table, id_column: str | None) -> list[str | None]:
    return [] if id_column is None else [_id(value) for value in table[id_column]]


def _id(value: pa.Scalar) -> str | None:
    """Arrow writes the dates that Python cannot hold."""
    try:
        return str(value.as_py()) if value.is_valid else None
    except (OverflowError, ValueError):
        return str(value.cast(with_times_as_text(value.type)).as_py())


def _sentence_entries(texts: Sequence[str], sentences: pa.Array, column: int) -> list[pa.Array]:
    rows = pc.list_parent_indices(sentences).to_numpy()
    starts, ends, outputs = (sentences.flatten().field(name).to_pylist() for name in ("start", "end", "text"))
    spans = zip(rows.tolist(), starts, ends, strict=True)
    keys = ["sentence " + " ".join(texts[row][start:end].split()) for row, start, end in spans]
    contents = (key + "\n" + " ".join(output.split()) for key, output in zip(keys, outputs, strict=True))
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return [hash_texts(keys), hash_texts(contents), rows, np.full(len(rows), column), places]


@dataclass(frozen=True)
class _Comparison:
    entries: Batches
    prefix: str
    shards: int

    def __call__(self, part: int) -> tuple[Changes, str | None]:
        entries = self.entries.read(part, _ENTRY)
        old = entries.filter(entries["was_there"])
        present = entries.filter(pc.field("shard") != _GONE)
        gone = old.filter(pc.invert(pc.is_in(old[HASH], present[HASH])))
        marks = present.filter(pc.invert(pc.is_in(present["content"], old["content"])))
        marks = marks.append_column("is_new", pc.invert(pc.is_in(marks[HASH], old[HASH])))
        kinds = marks.filter(pc.field("is_new")), marks.filter(~pc.field("is_new")), gone
        is_row = pc.field("sentence") == WHOLE_ROW
        rows = Tally(*(len(kind.filter(is_row)) for kind in kinds))
        sentences = Tally(*(len(pc.unique(kind.filter(~is_row)[HASH])) for kind in kinds))
        path = scatter(
            f"{self.prefix}{part}", marks.select(MARKS.names), marks["shard"].to_numpy(), self.shards
        )
        return Changes(rows, sentences), path
