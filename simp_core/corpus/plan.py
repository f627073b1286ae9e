"""Cuts a corpus into shards."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from fractions import Fraction
from typing import NamedTuple

from simp_core.corpus.inputs import Corpus, InputFile

# By default a corpus gives about this many shards, within these bounds on each one's text, size and rows.
_SHARDS = 128
_TEXT_BYTES = (1 << 16, 1 << 21)
_MOST_BYTES = 1 << 26
_MOST_ROWS = 50_000


class Piece(NamedTuple):
    """The rows of a file from `start` up to `stop`."""

    file: InputFile
    start: int
    stop: int


class Shard(NamedTuple):
    """Its name sorts in input order, and ends in a hash of everything that decides its content."""

    name: str
    pieces: list[Piece]

    @property
    def rows(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)

    @property
    def text_bytes(self) -> int:
        return sum(file.text_bytes * (stop - start) // file.rows for file, start, stop in self.pieces)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=asdict).encode()).hexdigest()


def shard_name(index: int, content: str) -> str:
    return f"part-{index:08d}-{content[:16]}.parquet"


def plan_shards(corpus: Corpus, shard_rows: int | None, salt: str) -> list[Shard]:
    """`salt` stands for the model, the settings and the schema. A corpus without rows has one shard."""
    least, most = _TEXT_BYTES
    share = min(max(sum(file.text_bytes for file in corpus.files) / _SHARDS, least), most)
    # A power of two, so that the shards of a corpus that grows at its end mostly keep their names.
    text_bytes = 2 ** round(math.log2(share))

    def capacity(file: InputFile) -> int:
        fill = max(file.text_bytes / text_bytes, file.total_bytes / _MOST_BYTES, file.rows / _MOST_ROWS)
        return shard_rows or math.ceil(file.rows / fill)

    groups = list(_cut(corpus.files, capacity)) or [[]]
    return [Shard(shard_name(index, digest(salt, pieces)), pieces) for index, pieces in enumerate(groups)]


def _cut(files: list[InputFile], capacity: Callable[[InputFile], int]) -> Iterator[list[Piece]]:
    """`capacity` is how many of a file's rows would fill a shard."""
    pieces: list[Piece] = []
    room = Fraction(1)
    for file in files:
        start, rows = 0, capacity(file)
        while start < file.rows:
            stop = min(file.rows, start + math.ceil(room * rows))
            pieces.append(Piece(file, start, stop))
            room, start = room - Fraction(stop - start, rows), stop
            if room <= 0:
                yield pieces
                pieces, room = [], Fraction(1)
    if pieces:
        yield pieces
