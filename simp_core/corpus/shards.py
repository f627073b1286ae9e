"""A stored shard: a Parquet file whose footer says what it holds."""

import io
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, Self

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from simp_core.errors import UnreadableError
from simp_core.io import storage
from simp_core.results import Status

_FOOTER_KEY = b"simp.shard"


@dataclass(frozen=True)
class Counts:
    """Of the `sentences` in these rows, this run `decoded` some, and took the rest from other work."""

    rows: int = 0
    sentences: int = 0
    decoded: int = 0
    statuses: dict[str, int] = field(default_factory=dict)

    @property
    def failed(self) -> int:
        return self.statuses.get(Status.FAILED, 0)

    def __add__(self, other: Self) -> "Counts":
        statuses = dict(sorted((Counter(self.statuses) + Counter(other.statuses)).items()))
        return Counts(
            self.rows + other.rows, self.sentences + other.sentences, self.decoded + other.decoded, statuses
        )


class Footer(BaseModel):
    """`decoder` is the fingerprint of the model and settings that simplified `column`."""

    format_version: Literal[1] = 1
    decoder: str
    column: str
    counts: Counts


def encode_shard(table: pa.Table, footer: Footer) -> bytes:
    buffer = io.BytesIO()
    with pq.ParquetWriter(buffer, table.schema, compression="zstd") as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_FOOTER_KEY: footer.model_dump_json(exclude={"counts": {"decoded"}})})
    return buffer.getvalue()


def read_footer(path: str) -> Footer | None:
    """None for a damaged shard, which is then written again."""
    try:
        with storage.open_parquet(path) as parquet:
            return Footer.model_validate_json((parquet.metadata.metadata or {}).get(_FOOTER_KEY, b""))
    except (UnreadableError, ValidationError):
        return None
