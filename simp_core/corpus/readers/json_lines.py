"""JSON Lines, or one JSON array of objects."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from simp_core.corpus.readers.reader import BATCH_ROWS, BadRow, Dialect, Survey, same_name
from simp_core.corpus.readers.text import MOST_BAD_ROWS, Reject, TextReader, in_batches, text_fault
from simp_core.corpus.schemas import DEEPEST, ConflictError
from simp_core.errors import UnreadableError
from simp_core.io import json_rows

_NOT_ARROW = (pa.ArrowException, OverflowError, UnicodeError, TypeError)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_HALF_PAIR = re.compile("[\ud800-\udfff]")
_LONG_NUMBER = re.compile("[0-9]{19}")
# Each key is a column as long as the batch, so keys that differ in every row would take quadratic memory.
_MOST_KEYS = 2000
_WHOLE_NUMBERS = range(-(1 << 63), 1 << 63)
_EXACT_IN_FLOAT = range(-(1 << 53), (1 << 53) + 1)

Place = tuple[str | None, ...]
"""The keys that lead to a value. None stands for the step into a list."""


class _Object(NamedTuple):
    item: json_rows.Item
    values: dict[str, Any]


class _MisfitError(UnreadableError):
    """Some values cannot share a column."""


class JsonLinesReader(TextReader):
    def detect(self, asked: Dialect) -> Dialect:
        dialect = super().detect(asked)
        for row in islice(self._objects(dialect, lambda row: None), BATCH_ROWS):
            if all(any(same_name(name, column) for name in row.values) for column in dialect.columns):
                return replace(dialect, columns=self.find_columns(list(row.values), dialect.columns))
        return dialect

    def survey(self, dialect: Dialect) -> Survey:
        with suppress(ConflictError, _MisfitError):
            return super().survey(dialect)
        misfits = list(islice(self._misfits(dialect), MOST_BAD_ROWS + 1))
        if len(misfits) > MOST_BAD_ROWS:
            raise UnreadableError(f"{misfits[0][1]} (and so do too many other rows to go on with this file)")
        try:
            survey = super().survey(replace(dialect, left_out=tuple(number for number, _ in misfits)))
        except ConflictError as error:
            raise UnreadableError(f"{self.path}: {error.summary} in later lines") from None
        if misfits and not survey.rows:
            raise UnreadableError(str(misfits[0][1]))
        return survey._replace(bad_rows=sorted([*survey.bad_rows, *(row for _, row in misfits)]))

    def parse(self, dialect: Dialect, reject: Reject) -> Iterator[pa.RecordBatch]:
        left_out = set(dialect.left_out)
        objects = (row for number, row in enumerate(self._objects(dialect, reject)) if number not in left_out)
        for group in in_batches(objects, lambda row: len(row.item.text)):
            # A batch needs a column to have rows.
            rows = [row.values or {dialect.columns[0]: None} for row in group]
            self._refuse_many_keys(group)
            try:
                batch = pa.RecordBatch.from_struct_array(pa.array(rows))
            except _NOT_ARROW as error:
                raise _MisfitError(f"{self.path}, from line {group[0].item.line}: {error}") from None
            yield batch

    def _objects(self, dialect: Dialect, reject: Reject) -> Iterator[_Object]:
        for item in json_rows.items(self.lines(dialect), self.path):
            try:
                values = _storable(item.text, dialect)
            except ValueError as error:
                reject(self.bad_row(item.line, str(error), item.text, dialect))
            else:
                yield _Object(item, values)

    def _refuse_many_keys(self, group: list[_Object]) -> None:
        places: set[Place | str] = set()
        for row in group:
            flat = row.item.text.count("{") == 1
            places.update(row.values if flat else (place for place, _ in _walk(row.values) if place[1:]))
            if len(places) > _MOST_KEYS:
                raise UnreadableError(
                    f"{self.path}, line {row.item.line}: the rows so far have more than {_MOST_KEYS:,} "
                    "different keys, and each would be a column; store such objects as text"
                )

    def _misfits(self, dialect: Dialect) -> Iterator[tuple[int, BadRow]]:
        """Gives the rows, with their numbers, that have another kind of value than most have there."""
        counts: dict[Place, Counter[str]] = {}
        for row in self._objects(dialect, lambda row: None):
            for place, kind in _kinds(row.values):
                counts.setdefault(place, Counter())[kind] += 1
        fitting = {place: _fitting_kinds(kinds) for place, kinds in counts.items()}
        fitting |= {(column,): ["text"] for column in dialect.columns if "text" in counts.get((column,), ())}
        for number, row in enumerate(self._objects(dialect, lambda row: None)):
            if misfits := [(place, kind) for place, kind in _kinds(row.values) if kind not in fitting[place]]:
                place, kind = misfits[0]
                name = ".".join(key for key in place if key is not None)
                cause = f"{name!r} does not fit its column: it is {kind}, and elsewhere {fitting[place][0]}"
                yield number, self.bad_row(row.item.line, cause, row.item.text, dialect)


def _storable(text: str, dialect: Dialect) -> dict[str, Any]:
    """Gives a row's object, or raises a ValueError that says why Parquet could not give it back."""
    if fault := text_fault(text, dialect):
        raise ValueError(fault)
    values = json_rows.parse(text)
    # Only a row with many brackets, an escaped surrogate or a long number is worth walking through.
    if text.count("[") + text.count("{") > DEEPEST or _SURROGATE.search(text) or _LONG_NUMBER.search(text):
        for place, value in _walk(values):
            if len(place) > DEEPEST:
                raise ValueError(
                    f"{place[0]!r} is nested more than {DEEPEST} levels deep, which is the limit"
                )
            if isinstance(value, int) and value not in _WHOLE_NUMBERS:
                raise ValueError(f"{place[0]!r} has a whole number of more than 64 bits; write it as text")
            if any(isinstance(part, str) and _HALF_PAIR.search(part) for part in (place[-1], value)):
                raise ValueError(f"{place[0]!r} does not fit its column: it holds half of a cut emoji")
    return values


def _walk(values: dict[str, Any]) -> Iterator[tuple[Place, Any]]:
    waiting: list[tuple[Place, Any]] = [((key,), value) for key, value in values.items()]
    while waiting:
        place, value = waiting.pop()
        yield place, value
        if isinstance(value, dict):
            waiting += [((*place, key), part) for key, part in value.items()]
        elif isinstance(value, list):
            inside = (*place, None)
            waiting += [(inside, part) for part in value]


def _kinds(values: dict[str, Any]) -> list[tuple[Place, str]]:
    return list(dict.fromkeys((place, _kind(value)) for place, value in _walk(values) if value is not None))


def _kind(value: object) -> str:
    if type(value) is int:
        return "a whole number" if value in _EXACT_IN_FLOAT else "a long whole number"
    return {str: "text", bool: "true or false", float: "a fraction", list: "a list"}.get(
        type(value), "an object"
    )


def _fitting_kinds(counts: Counter[str]) -> list[str]:
    """Gives the kinds that can share a column and cover the most rows. Of equals, the first seen wins."""
    families = [["a whole number", "a fraction"], ["a whole number", "a long whole number"]]
    choices = [[kind] for kind in counts] + families
    return max(choices, key=lambda kinds: sum(counts[kind] for kind in kinds))
