"""A stored shard: a Parquet file whose footer says what it holds.

Between its last row group and its footer, where readers of Parquet do not look, lies its ledger: what a later
run needs in order to reuse it. So the rows and the ledger are written, moved and deleted as one.
"""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError, model_validator

from simp_core.corpus.columns import ADDED, EDITS, SIMPLIFIED, STATUS, TextColumn, text_columns
from simp_core.corpus.counts import Counts
from simp_core.corpus.migration import add_sentences
from simp_core.errors import InputError, UnreadableError
from simp_core.io import storage
from simp_core.results import Status

_FOOTER_KEY = b"simp.shard"
# This stands in the checksum's place while the file is hashed.
_NO_CHECKSUM = "-" * 64


class Footer(BaseModel):
    """`decoder` is the fingerprint of the model and all settings, and `rewriter` that of those which can
    affect any sentence. `run` describes the run that wrote it, as its manifest does. Shards with
    the same `content` have the same ids, texts and outputs."""

    format_version: Literal[1, 2] = 2
    decoder: str
    rewriter: str
    columns: tuple[str, ...]
    counts: Counts
    run: dict[str, Any] = {}
    content: str | None = None
    ledger_bytes: int = 0
    checksum: str = _NO_CHECKSUM

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("format_version") != 1:
            return values
        return values | {"columns": [values.get("column")], "rewriter": values.get("decoder")}

    @property
    def text_columns(self) -> tuple[TextColumn, ...]:
        return text_columns(self.columns)


class Stored(NamedTuple):
    """A shard that a run wrote."""

    file: storage.Listed
    footer: Footer

    def column_names(self) -> list[str]:
        with storage.open_parquet(self.file.path) as parquet:
            return list(parquet.schema_arrow.names)

    def read(self, names: Sequence[str] | None = None) -> pa.Table:
        with storage.open_parquet(self.file.path) as parquet:
            return parquet.read(names and list(names), use_threads=False)

    def results(self, column: TextColumn, rows: Sequence[int] | None = None) -> pa.Table:
        """Gives the columns that were added for a text column, under their plain names."""
        is_current = self.footer.format_version > 1
        table = self.read(column.added if is_current else [column.source, SIMPLIFIED, STATUS, EDITS])
        if rows is not None:
            table = table.take(pa.array(rows, pa.int64()))
        return table.rename_columns(ADDED.names).cast(ADDED) if is_current else add_sentences(table)

    def ledger(self) -> pa.Table:
        """Gives a row for each text, column after column. A shard of version 1 has no ledger."""
        size = self.footer.ledger_bytes
        with storage.open_binary(self.file.path) as file:
            file.seek(-8, io.SEEK_END)
            file.seek(-_footer_bytes(file.read(8)) - size, io.SEEK_END)
            return decode_table(file.read(size))

    def is_intact(self) -> bool:
        """Reads the whole file, and tells whether it is as it was written."""
        try:
            if self.footer.format_version == 1:
                self.read().validate(full=True)
                return True
            content = storage.read_bytes(self.file.path)
        except (UnreadableError, pa.ArrowException):
            return False
        checksum = self.footer.checksum
        return _checksum(_replace_last(content, checksum, _NO_CHECKSUM)) == checksum


def encode_shard(table: pa.Table, ledger: pa.Table, footer: Footer) -> bytes:
    hidden = encode_table(ledger)
    footer = footer.model_copy(update={"ledger_bytes": len(hidden), "counts": footer.counts.as_stored()})
    plain = encode_parquet(table, {_FOOTER_KEY: footer.model_dump_json()})
    start = len(plain) - _footer_bytes(plain[-8:])
    content = plain[:start] + hidden + plain[start:]
    return _replace_last(content, _NO_CHECKSUM, _checksum(content))


def encode_parquet(table: pa.Table, metadata: dict[bytes, str]) -> bytes:
    """Refuses a table that Parquet cannot hold, or could not give back."""
    buffer = io.BytesIO()
    try:
        with pq.ParquetWriter(buffer, table.schema, compression="zstd") as writer:
            writer.write_table(table)
            writer.add_key_value_metadata(metadata)
        pq.ParquetFile(pa.BufferReader(buffer.getvalue())).read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        if table.num_columns > 1:
            for name in table.column_names:
                encode_parquet(table.select([name]), {})
        raise InputError(
            f"the input's column '{table.column_names[0]}' cannot be stored as Parquet and read back; "
            f"drop it or store it as text. The cause: {str(error).splitlines()[0]}"
        ) from None
    return buffer.getvalue()


def read_footer(path: str) -> Footer | None:
    """None for a damaged shard, which is then written again."""
    try:
        with storage.open_parquet(path) as parquet:
            footer = Footer.model_validate_json((parquet.metadata.metadata or {}).get(_FOOTER_KEY, b""))
    except (UnreadableError, ValidationError, UnicodeDecodeError):
        return None
    if footer.format_version == 1:
        footer.counts = replace(footer.counts, failed=footer.counts.statuses.get(Status.FAILED, 0))
    return footer


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def decode_table(content: bytes) -> pa.Table:
    return pa.ipc.open_stream(content, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def _footer_bytes(ending: bytes) -> int:
    """A Parquet file ends in eight bytes: the length of the metadata before them, and a signature."""
    return int.from_bytes(ending[:4], "little") + 8


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _replace_last(content: bytes, old: str, new: str) -> bytes:
    before, _, after = content.rpartition(old.encode())
    return before + new.encode() + after
