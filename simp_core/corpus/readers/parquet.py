"""Parquet, which is surveyed from its footer alone."""

import io
from collections.abc import Callable, Iterator
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq

from simp_core.corpus.readers import pandas_index
from simp_core.corpus.readers.reader import BATCH_BYTES, BATCH_ROWS, BadRow, Dialect, Reader, Survey
from simp_core.corpus.schemas import plain_type
from simp_core.errors import UnreadableError
from simp_core.io import storage


class ParquetReader(Reader):
    def detect(self, asked: Dialect) -> Dialect:
        return Dialect(asked.columns)

    def survey(self, dialect: Dialect) -> Survey:
        try:
            with storage.open_parquet(self.path) as parquet:
                metadata, stored = parquet.metadata, parquet.schema_arrow
                paths = [metadata.schema.column(leaf).path for leaf in range(metadata.num_columns)]
        except UnreadableError as error:
            if self.path.lower().endswith((".parquet", ".pq")):
                raise
            raise UnreadableError(
                f"{error} (a file is taken for Parquet unless it is named "
                ".csv, .tsv, .jsonl, .json, .xlsx, .txt, .html or .md)"
            ) from None
        if not metadata.num_rows and not set(dialect.columns) <= set(stored.names):
            return Survey(dialect, pa.schema([]), 0, 0, 0)
        columns = self.find_columns(stored.names, dialect.columns)
        leaves = [leaf for leaf, path in enumerate(paths) if path in columns]
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        if not _has_sound_chunks(metadata, leaves):
            raise UnreadableError(f"{self.path}: cannot be read: its footer is damaged")
        text_bytes = sum(group.column(leaf).total_uncompressed_size for group in groups for leaf in leaves)
        total_bytes = sum(group.total_byte_size for group in groups)
        schema = pandas_index.schema_with_index(stored, metadata.num_rows)
        return Survey(Dialect(columns), schema, metadata.num_rows, text_bytes, total_bytes)

    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        with storage.open_parquet(self.path) as parquet:
            counted = pandas_index.counted_index(parquet.schema_arrow, parquet.metadata.num_rows)
            end = 0
            for index in range(parquet.num_row_groups):
                group = parquet.metadata.row_group(index)
                position, end = end, end + group.num_rows
                rows = min(BATCH_ROWS, 1 + BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
                if end <= needed():
                    continue
                for batch in parquet.iter_batches(max(1, rows), row_groups=[index], use_threads=False):
                    if counted:
                        values = counted.values[position : position + len(batch)]
                        batch = batch.append_column(counted.name, pa.array(values, pa.int64()))
                    yield position, batch
                    position += len(batch)
                    if end <= needed():
                        break


class _NoPages(io.RawIOBase):
    """Stands for a file of any length, and notes that its pages were asked for."""

    was_read = False

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return offset

    def tell(self) -> int:
        return 1 << 62

    def read(self, size: int = -1) -> bytes:
        self.was_read = True
        raise OSError("there are no pages")


def _has_sound_chunks(metadata: pq.FileMetaData, leaves: list[int]) -> bool:
    """Asking pyarrow for the size of a damaged column chunk ends the process, but reading it raises.

    So each chunk is read as far as the request for its first page, which costs no request to the storage.
    """
    pages = _NoPages()
    parquet = pq.ParquetFile(pages, metadata=metadata, buffer_size=1 << 10, pre_buffer=False)
    for index, leaf in product(range(metadata.num_row_groups), leaves):
        pages.was_read = False
        try:
            parquet.reader.read_row_group(index, [leaf], use_threads=False)
        except (OSError, pa.ArrowException):
            if not pages.was_read:
                return False
    return True


def without_bad_text(batch: pa.RecordBatch, path: str, first: int) -> tuple[pa.RecordBatch, list[BadRow]]:
    """Takes out the rows with text that is not UTF-8, as Spark may write it. `first` rows came before."""
    bad_rows: dict[int, BadRow] = {}
    for field, column in zip(batch.schema, batch.columns, strict=True):
        if plain_type(field.type) not in (pa.string(), pa.large_string()) or _is_valid(column):
            continue
        for place, content in enumerate(column.cast(pa.large_binary()).to_pylist()):
            if content and content.decode(errors="ignore").encode() != content:
                cause = f"column '{field.name}' is not UTF-8 text"
                bad_rows.setdefault(place, BadRow(path, first + place + 1, cause, content))
    if not bad_rows:
        return batch, []
    return batch.filter(pa.array(place not in bad_rows for place in range(len(batch)))), sorted(
        bad_rows.values()
    )


def _is_valid(column: pa.Array) -> bool:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
