"""Gives the texts of one shard their results, and decodes only the sentences that have none."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simp_core.corpus.columns import ADDED, SENTENCES, STATUS, results_table
from simp_core.corpus.counts import Counts
from simp_core.corpus.cursor import Rows
from simp_core.corpus.exchange import HASH, HASH_TYPE, hash_text, hash_texts
from simp_core.corpus.records import LEDGER, RECORDS, Record, Recorder
from simp_core.options import Markup
from simp_core.pipeline.texts import Layout, Parts, put_together, take_apart
from simp_core.results import Result, Status

KNOWN_TEXT = pa.schema([(HASH, HASH_TYPE), LEDGER.field(RECORDS), *ADDED])


class Answer(NamedTuple):
    """A sentence's result. One that failed or was approved has no record, since it is never reused."""

    result: Result
    record: Record | None = None


Decode = Callable[[list[str]], list[Answer]]


class ShardTexts:
    """The texts of a shard's rows, column after column. The layout's markup overrides that of their files."""

    def __init__(self, rows: Rows, columns: Sequence[str], layout: Layout) -> None:
        self._layout = layout
        self.rows = len(rows.table)
        self.texts: list[str | None] = [text for name in columns for text in rows.table[name].to_pylist()]
        self.markups = cast(
            list[Markup | None], [layout.markup or own for own in rows.markups] * len(columns)
        )
        pairs = zip(self.markups, self.texts, strict=True)
        self.hashes = hash_texts("" if text is None else f"{own} {text}" for own, text in pairs)

    def unknown(self, known: pa.Table) -> list[int]:
        """Gives the places of the texts whose hashes are not in a table."""
        is_known = pc.is_in(self.hashes, known[HASH]).to_numpy(zero_copy_only=False)
        return [int(place) for place in np.flatnonzero(~is_known)]

    def take_apart(self, place: int) -> Parts:
        return take_apart(self.texts[place], self._layout._replace(markup=self.markups[place]))


class Simplified(NamedTuple):
    """`added` has the columns that a run adds, under their plain names. It and `ledger` have a row a text."""

    added: pa.Table
    ledger: pa.Table
    counts: Counts


def simplify_shard(
    texts: ShardTexts, known_texts: pa.Table, known_records: pa.Table, recorder: Recorder, decode: Decode
) -> Simplified:
    parts = {place: texts.take_apart(place) for place in texts.unknown(known_texts)}
    sentences = {place: own.sentences for place, own in parts.items()}
    uses = Counter(sentence for own in sentences.values() for sentence in own)
    answers = _look_up(list(uses), known_records, recorder)
    new = [sentence for sentence in uses if sentence not in answers]
    answers |= zip(new, decode(new) if new else [], strict=True)

    rewrites = {sentence: answer.result for sentence, answer in answers.items()}
    added = results_table([put_together(own, rewrites) for own in parts.values()])
    records = [[record for s in own if (record := answers[s].record)] for own in sentences.values()]
    hashes = texts.hashes.take(pa.array(list(sentences), pa.int64()))
    made = pa.table([hashes, records, *added.columns], schema=KNOWN_TEXT)
    every = pa.concat_tables([known_texts, made])
    every = every.take(pc.index_in(texts.hashes, every[HASH]))

    ledger = pa.table([texts.hashes, texts.markups, every[RECORDS]], schema=LEDGER)
    counts = _count(every, texts.rows)
    repeated = sum(uses[sentence] - 1 for sentence in new)
    # The status cannot tell which were approved: an answer that does not fit its markup is unsafe.
    unrecorded = counts.sentences - len(pc.list_flatten(every[RECORDS]))
    approved = unrecorded - sum(uses[sentence] for sentence in new if not answers[sentence].record)
    counts += Counts(decoded=len(new), repeated=repeated, approved=approved)
    return Simplified(every.select(ADDED.names), ledger, counts)


def _look_up(sentences: Sequence[str], known: pa.Table, recorder: Recorder) -> dict[str, Answer]:
    """Gives the answers of those that are approved, or were seen before and are untouched by the lists."""
    rows = zip(*(column.to_pylist() for column in known.columns), strict=True)
    records = {row[0]: Record(*row) for row in rows}
    approved = recorder.lists.approved
    answers = {}
    for sentence in sentences:
        record = records.get(hash_text(sentence)) if records else None
        if approved and (result := approved.look_up(sentence)):
            answers[sentence] = Answer(result)
        elif record and (recalled := recorder.recall(sentence, record)):
            answers[sentence] = Answer(*recalled)
    return answers


def _count(added: pa.Table, rows: int) -> Counts:
    sentences = added[SENTENCES].combine_chunks().flatten()
    has_failed = pc.equal(added[STATUS], Status.FAILED.value).to_numpy()
    return Counts(
        rows=rows,
        sentences=len(sentences),
        statuses=_tally(added[STATUS]),
        sentence_statuses=_tally(sentences.field("status")),
        checks=_tally(sentences.field("checks").flatten()),
        failed=len({place % rows for place in np.flatnonzero(has_failed)}),
    )


def _tally(values: pa.Array) -> dict[str, int]:
    return {item["values"]: item["counts"] for item in pc.value_counts(values).to_pylist()}
