"""A rewriter's own result for a plain sentence, kept so that the sentence need not be decoded again.

The columns of the output cannot serve: joining a text drops repeated explanations, and edits that do not fit
its markup.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from simp_core.corpus.exchange import HASH, HASH_TYPE, hash_text
from simp_core.corpus.plan import digest
from simp_core.languages.registry import language_of
from simp_core.lexicon.lists import NO_LISTS, UserLists
from simp_core.results import Edit, Result, Status
from simp_core.rules.edits import apply_edits

RECORD = pa.schema(
    [(HASH, HASH_TYPE), ("lists", pa.string()), ("effect", pa.string()), ("result", pa.string())]
)
MARKUP, RECORDS = "markup", "records"
LEDGER = pa.schema([(HASH, HASH_TYPE), (MARKUP, pa.string()), (RECORDS, pa.list_(pa.struct(RECORD)))])


class Record(NamedTuple):
    """`lists` is the version of the glossary and the keep list, and `effect` a hash of what they did to it.

    `result` is JSON: the status, confidence, checks and edits, and the candidates that the glossary altered.
    """

    hash: bytes
    lists: str
    effect: str
    result: str


def records_table(records: Sequence[Record]) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(records, pa.struct(RECORD)))


@dataclass(frozen=True)
class Recorder:
    """Writes and reads records under a run's lists. `version` changes with the glossary or the keep list."""

    lists: UserLists = NO_LISTS
    version: str = ""

    def record(self, sentence: str, result: Result, considered: Sequence[str] = ()) -> Record:
        """`considered` are the candidates that were looked at on the way to the result."""
        altered = [text for text in dict.fromkeys(considered) if self._glossed(text)]
        edits = [[e.start, e.end, e.replacement, e.rule, e.reason, e.confidence] for e in result.edits]
        values = [result.status, result.confidence, result.checks, edits, altered]
        effect = self._effect(sentence, apply_edits(sentence, result.edits), altered)
        return Record(hash_text(sentence), self.version, effect, json.dumps(values, default=float))

    def recall(self, sentence: str, record: Record) -> tuple[Result, Record] | None:
        """Gives the result and its renewed record, or None if a change to the lists touches the sentence."""
        status, confidence, checks, rows, altered = json.loads(record.result)
        edits = tuple(
            Edit(start, end, replacement, rule, reason and Status(reason), own_confidence)
            for start, end, replacement, rule, reason, own_confidence in rows
        )
        text = apply_edits(sentence, edits)
        if record.lists != self.version and record.effect != self._effect(sentence, text, altered):
            return None
        result = Result(text, Status(status), edits, confidence, checks=tuple(checks))
        return result, record._replace(lists=self.version)

    def _effect(self, sentence: str, output: str, altered: Sequence[str]) -> str:
        """The glossary acts on the source and on what is made of it, and so does the keep list."""
        lists = self.lists
        if not lists.glossary and not lists.keep:
            return ""
        effects: list[Any] = [self._glossed(text) for text in dict.fromkeys([sentence, output, *altered])]
        effects.append(lists.keep.spans(sentence))
        # A kept term in the output matters only as an exception to a vocabulary.
        effects.append(lists.keep.spans(output) if lists.limit else None)
        return digest(effects)[:16] if any(effects) else ""

    def _glossed(self, text: str) -> tuple[str, list[str]] | None:
        """Gives what the glossary makes of a text, or None if it leaves it alone."""
        if not self.lists.glossary:
            return None
        spaced = language_of(text).spaced(text)
        glossed, required = self.lists.glossary.apply(spaced, self.lists.keep)
        return (glossed, required) if required or glossed != spaced else None
