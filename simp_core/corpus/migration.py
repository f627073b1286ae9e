"""Gives the rows of a version 1 shard, which has edits only by text, their results by sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from simp_core.corpus.columns import results_table, stored_edit
from simp_core.documents.sentences import Span, sentence_spans
from simp_core.languages.tokens import has_letters
from simp_core.results import Edit, Result, Sentence, Status
from simp_core.rules.edits import apply_edits

_GRAVITY = list(Status)


def add_sentences(table: pa.Table) -> pa.Table:
    """Takes the source, simplified, status and edits columns, and gives the columns that a run adds today."""
    results = []
    for source, text, status, values in zip(*(column.to_pylist() for column in table.columns), strict=True):
        edits = tuple(map(stored_edit, values))
        was_passed_whole = status == Status.TOO_LONG and not edits
        sentences = () if was_passed_whole else tuple(_sentences(source or "", edits))
        results.append(Result(text, Status(status), edits, sentences=sentences))
    return results_table(results)


def _sentences(text: str, edits: Sequence[Edit]) -> Iterator[Sentence]:
    remaining = list(reversed(edits))
    for start, end in _joined([*sentence_spans(text), *(edit.place() for edit in edits)]):
        own = []
        while remaining and remaining[-1].end <= end:
            own.append(remaining.pop())
        if own or has_letters(text[start:end]):
            moved = [replace(edit, start=edit.start - start, end=edit.end - start) for edit in own]
            statuses = [Status.UNCHANGED, *(edit.reason or Status.SIMPLIFIED for edit in own)]
            status = max(statuses, key=_GRAVITY.index)
            yield Sentence(start, end, apply_edits(text[start:end], moved), status, edits=tuple(own))


def _joined(spans: list[Span]) -> list[Span]:
    """An edit may cross sentences, if the release that made it split them otherwise."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1] + (start == end):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
