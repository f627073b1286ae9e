"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from simp_core.corpus.readers.reader import BATCH_ROWS, Dialect, Survey, same_name
from simp_core.corpus.readers.text import TextReader, in_batches
from simp_core.corpus.schemas import ConflictError
from simp_core.errors import UnreadableError

# Parquet cannot store an object that has no keys.
_DECODER = json.JSONDecoder(object_hook=lambda values: values or None, strict=False)
_NOT_ARROW = (pa.ArrowException, OverflowError, UnicodeError, TypeError)


class JsonLinesReader(TextReader):
    def detect(self, column: str, encoding: str | None) -> Dialect:
        dialect = super().detect(column, encoding)
        for line in islice(self._lines(dialect), BATCH_ROWS):
            names = list(self._parse(*line))
            if any(same_name(name, column) for name in names):
                return replace(dialect, column=self.find_column(names, column))
        return dialect

    def survey(self, dialect: Dialect) -> Survey:
        try:
            return super().survey(dialect)
        except ConflictError as error:
            raise UnreadableError(f"{self.path}: {error.summary} in later lines") from None

    def parse(self, dialect: Dialect) -> Iterator[pa.RecordBatch]:
        for lines in in_batches(self._lines(dialect), lambda line: len(line[1])):
            # A batch needs a column to have rows.
            rows = [self._parse(*line) or {dialect.column: None} for line in lines]
            try:
                yield pa.RecordBatch.from_struct_array(pa.array(rows))
            except _NOT_ARROW:
                raise self._misfit([number for number, _ in lines], rows) from None

    def _lines(self, dialect: Dialect) -> Iterator[tuple[int, str]]:
        lines = enumerate(self.lines(dialect), 1)
        return ((number, line) for number, line in lines if not line.isspace())

    def _parse(self, number: int, line: str) -> dict[str, Any]:
        try:
            if not line.lstrip().startswith("{"):
                raise ValueError("it does not start with {")
            return _DECODER.decode(line) or {}
        except (ValueError, RecursionError) as error:
            raise UnreadableError(
                f"{self.path}, line {number}: not a JSON object ({getattr(error, 'msg', error)}); "
                "JSON Lines has one whole object on each line"
            ) from None

    def _misfit(self, numbers: list[int], rows: list[dict[str, Any]]) -> UnreadableError:
        """Names the first value that cannot share a column with those above it."""
        for count, row in enumerate(rows, 1):
            for key in row:
                try:
                    pa.array([{key: earlier.get(key)} for earlier in rows[:count]])
                except _NOT_ARROW as error:
                    return UnreadableError(
                        f"{self.path}, line {numbers[count - 1]}: {key!r} does not fit its column: {error}"
                    )
        return UnreadableError(f"{self.path}, from line {numbers[0]}: the values do not form columns")
