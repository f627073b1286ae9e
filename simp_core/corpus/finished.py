"""Reads the output of a finished run, whichever release wrote it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

import pyarrow as pa

from simp_core.corpus.changes import MARKS, WHOLE_ROW, read_ids
from simp_core.corpus.columns import table_results, text_columns
from simp_core.corpus.exchange import Batches
from simp_core.corpus.manifest import MANIFEST, SUCCESS, counts_of, find_manifest, history_of
from simp_core.corpus.output import list_folder
from simp_core.corpus.records import MARKUP
from simp_core.corpus.shards import Stored, read_footer
from simp_core.corpus.tasks import in_threads
from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.options import Markup
from simp_core.results import Result

Change = Literal["new", "changed"]


class Text(NamedTuple):
    """One text of an output. `row` counts from 0 in its shard, and `number` from 1 in the whole output.

    `change` says how its row differs from the last run, and `fresh` holds the places in `result.sentences`
    of those that are new or changed.
    """

    shard: str
    row: int
    number: int
    id: str | None
    column: str
    source: str | None
    markup: Markup | None
    result: Result
    change: Change | None
    fresh: frozenset[int]


class FinishedRun:
    """An output folder that holds `_SUCCESS`. Its rows are read a shard at a time."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._files = list_folder(folder)
        if MANIFEST not in self._files:
            raise InputError(f"{folder}: has no {MANIFEST}, so it is not an output of `simp simplify`")
        self.manifest = find_manifest(folder, self._files)
        if SUCCESS not in self._files or "counts" not in self.manifest:
            raise InputError(f"{folder}: the run is not finished; run its `simp simplify` again")
        self.shards: list[str] = self.manifest["shards"]
        self.columns = text_columns(self.manifest["columns"])
        self.id_column: str | None = self.manifest["id_column"]
        self.approved: str | None = self.manifest["lists"].get("approved")
        self.keep: str | None = self.manifest["lists"].get("keep")
        self.counts = counts_of(self.manifest)
        self.history = history_of(self.manifest)
        self.changes = self.history[-1].changes if self.history else None
        self._stored = dict(zip(self.shards, in_threads(self._open, self.shards), strict=True))
        self._places = {shard: place for place, shard in enumerate(self.shards)}
        self._first_numbers = list(accumulate(map(self.rows_in, self.shards), initial=1))

    @cached_property
    def schema(self) -> pa.Schema:
        with storage.open_parquet(self._files[self.shards[0]].path) as parquet:
            return parquet.schema_arrow

    @property
    def input_columns(self) -> list[str]:
        """The columns that came from the input. The added ones follow them."""
        return list(self.schema.names[: self.schema.names.index(self.columns[0].simplified)])

    def rows_in(self, shard: str) -> int:
        return self._stored[shard].footer.counts.rows

    def table(self, shard: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Gives a shard's columns as they are stored."""
        return self._stored[shard].read(columns)

    def texts(self, shard: str, rows: Sequence[int] | None = None) -> Iterator[Text]:
        """Gives the texts of a shard, or of some of its rows: row by row, and then column by column."""
        stored, size = self._stored[shard], self.rows_in(shard)
        rows = range(size) if rows is None else rows
        ids = read_ids(stored, self.id_column)
        sources = [stored.read([column.source])[0].to_pylist() for column in self.columns]
        results = [table_results(stored.results(column, rows)) for column in self.columns]
        markups = stored.ledger()[MARKUP].to_pylist() if stored.footer.ledger_bytes else [None] * size
        is_all_new = self.changes is None or self.changes.first
        changes, marked = self._marks(shard)
        for index, row in enumerate(rows):
            number = self._first_numbers[self._places[shard]] + row
            change = "new" if is_all_new else changes.get(row)
            for place, column in enumerate(self.columns):
                result = results[place][index]
                fresh = frozenset(
                    range(len(result.sentences)) if is_all_new else marked.get((row, place), ())
                )
                source = sources[place][row]
                yield Text(
                    shard, row, number, ids[row], column.source, source, markups[row], result, change, fresh
                )

    def _marks(self, shard: str) -> tuple[dict[int, Change], dict[tuple[int, int], list[int]]]:
        """Gives the change of each row that has one, and the fresh sentences by row and column."""
        files = Batches([storage.join(self.folder, name) for name in self.manifest["marks"]])
        rows: dict[int, Change] = {}
        sentences = defaultdict(list)
        for mark in files.read(self._places[shard], MARKS).to_pylist():
            if mark["sentence"] == WHOLE_ROW:
                rows[mark["row"]] = "new" if mark["is_new"] else "changed"
            else:
                sentences[mark["row"], mark["column"]].append(mark["sentence"])
        return rows, sentences

    def _open(self, name: str) -> Stored:
        """A shard that was touched since it was published is checked whole."""
        file = self._files.get(name)
        if file and (footer := read_footer(file.path)):
            shard = Stored(file, footer)
            if file.version == self.manifest["versions"].get(name) or shard.is_intact():
                return shard
        path = storage.join(self.folder, name)
        raise InputError(f"{path}: is damaged or missing; run its `simp simplify` again, which makes it anew")
