"""Finds the sentences that most need an editor, in a run of any size.

A sentence's priority is its doubt, summed over the places where it occurs. With an edit judge that is the
number of errors that it is expected to put before readers. The tally is kept on the disk.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Container, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from simp_core.corpus.finished import FinishedRun, Text
from simp_core.lexicon.approved import sentence_key
from simp_core.pipeline.prose import plain_sentences
from simp_core.results import Sentence, Status

LONGEST_SENTENCE = 3000
_SETTLED = (Status.APPROVED, Status.EMPTY)
_UNFLAGGED = (Status.UNCHANGED, Status.SIMPLIFIED)
_DOUBT_WITHOUT_JUDGE = 0.5
# A flagged sentence is hard rather than wrong, so it ranks with an edit that is right 19 times in 20.
_DOUBT_OF_A_FLAG = 0.05
# Such a sentence reads as it is written in any markup, so its text need not be parsed.
_PLAIN = re.compile(r"(?:[^\W_]|[ ,.;:'\"?!%/‘’“”、。-])*")

_TABLE = """
    CREATE TABLE seen (
        key, name, times, total, doubt, is_short, shard, number, row, sentence, PRIMARY KEY (key, name)
    ) WITHOUT ROWID
"""
# The place that is kept is the first of those with the most doubt.
_ADD = """
    INSERT INTO seen VALUES (?1, ?2, 1, ?3, ?3, ?4, ?5, ?6, ?7, ?8)
    ON CONFLICT (key, name) DO UPDATE SET
        times = times + 1,
        total = total + ?3,
        doubt = max(doubt, ?3),
        shard = CASE WHEN ?3 > doubt THEN ?5 ELSE shard END,
        number = CASE WHEN ?3 > doubt THEN ?6 ELSE number END,
        row = CASE WHEN ?3 > doubt THEN ?7 ELSE row END,
        sentence = CASE WHEN ?3 > doubt THEN ?8 ELSE sentence END
"""
# SQLite takes the columns that are not aggregated from the row that has the maximum.
_TOP = """
    SELECT key, sum(times), json_group_array(name), shard, row, name, sentence, max(doubt)
    FROM seen WHERE is_short GROUP BY key
    ORDER BY round(sum(total), 9) DESC, sum(times) DESC, number, sentence, key LIMIT ?
"""


class Ranked(NamedTuple):
    """A sentence that occurs so many `times` in these `columns`, and its most doubtful place."""

    key: str
    times: int
    columns: list[str]
    shard: str
    row: int
    column: str
    sentence: int


def key_of(sentence: str) -> str:
    """Gives a short name that all spellings of a sentence share."""
    return hashlib.blake2b(sentence_key(sentence).encode(errors="replace"), digest_size=10).hexdigest()


def rank(
    run: FinishedRun, most: int, answered: Container[str], *, since_last: bool
) -> tuple[list[Ranked], int]:
    """Gives the top of the queue and its whole length. Sentences whose keys are `answered` are not in it."""
    # An empty name gives a database in a temporary file, which only a small cache of is in memory.
    with closing(sqlite3.connect("")) as tally:
        tally.execute(_TABLE)
        for place, shard in enumerate(run.shards):
            for text in run.texts(shard):
                entries = _entries(text, place, since_last=since_last)
                tally.executemany(_ADD, (entry for entry in entries if entry[0] not in answered))
        top = [
            Ranked(key, times, json.loads(columns), run.shards[shard], row, column, sentence)
            for key, times, columns, shard, row, column, sentence, _ in tally.execute(_TOP, [most])
        ]
        return top, tally.execute("SELECT count(*) FROM (SELECT 1 FROM seen GROUP BY key)").fetchone()[0]


def _entries(text: Text, shard: int, *, since_last: bool) -> Iterator[tuple[str | float, ...]]:
    waiting = {
        index: sentence
        for index, sentence in enumerate(text.result.sentences)
        if _needs_review(sentence) and (index in text.fresh or not since_last)
    }
    sources = _sources(text, list(waiting.values()))
    for (index, sentence), source in zip(waiting.items(), sources, strict=True):
        if source.strip():
            is_short = len(source) <= LONGEST_SENTENCE
            doubt = _doubt(sentence, text.source or "")
            yield key_of(source), text.column, doubt, is_short, shard, text.number, text.row, index


def _needs_review(sentence: Sentence) -> bool:
    if sentence.status in _SETTLED:
        return False
    return sentence.status != Status.UNCHANGED or bool(sentence.checks)


def _doubt(sentence: Sentence, source: str) -> float:
    doubt = 0.0 if sentence.status in _UNFLAGGED else _DOUBT_OF_A_FLAG
    if sentence.confidence is not None:
        return doubt + 1 - sentence.confidence
    is_rewritten = sentence.status in (Status.SIMPLIFIED, Status.HARD_WORDS)
    if is_rewritten and sentence.text != source[sentence.start : sentence.end]:
        return doubt + _DOUBT_WITHOUT_JUDGE
    return doubt


def _sources(text: Text, sentences: list[Sentence]) -> list[str]:
    source = text.source or ""
    written = [source[sentence.start : sentence.end] for sentence in sentences]
    if all(map(_PLAIN.fullmatch, written)):
        return written
    unedited = [replace(sentence, edits=()) for sentence in sentences]
    return [sentence.source for sentence in plain_sentences(source, unedited, text.markup)]
