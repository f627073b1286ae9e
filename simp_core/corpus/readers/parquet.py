"""Parquet, which is surveyed from its footer alone."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from simp_core.corpus.readers.reader import BATCH_BYTES, BATCH_ROWS, Dialect, Reader, Survey
from simp_core.errors import UnreadableError
from simp_core.io import storage


class ParquetReader(Reader):
    def detect(self, column: str, encoding: str | None) -> Dialect:
        return Dialect(column)

    def survey(self, dialect: Dialect) -> Survey:
        try:
            with storage.open_parquet(self.path) as parquet:
                metadata, schema = parquet.metadata, parquet.schema_arrow.remove_metadata()
        except UnreadableError as error:
            if self.path.lower().endswith((".parquet", ".pq")):
                raise
            raise UnreadableError(
                f"{error} (a file is taken for Parquet unless it is named .csv, .tsv, .jsonl or .txt)"
            ) from None
        if not metadata.num_rows and dialect.column not in schema.names:
            return Survey(dialect, pa.schema([]), 0, 0, 0)
        column = self.find_column(schema.names, dialect.column)
        leaves = [leaf for leaf in range(metadata.num_columns) if metadata.schema.column(leaf).path == column]
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        text_bytes = sum(group.column(leaf).total_uncompressed_size for group in groups for leaf in leaves)
        total_bytes = sum(group.total_byte_size for group in groups)
        return Survey(Dialect(column), schema, metadata.num_rows, text_bytes, total_bytes)

    def batches(self, dialect: Dialect, needed: Callable[[], int]) -> Iterator[tuple[int, pa.RecordBatch]]:
        with storage.open_parquet(self.path) as parquet:
            end = 0
            for index in range(parquet.num_row_groups):
                group = parquet.metadata.row_group(index)
                position, end = end, end + group.num_rows
                rows = min(BATCH_ROWS, 1 + BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
                if end <= needed():
                    continue
                for batch in parquet.iter_batches(rows, row_groups=[index], use_threads=False):
                    yield position, batch
                    position += len(batch)
                    if end <= needed():
                        break
