"""One schema for files that differ, and fitting their rows to it."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from simp_core.errors import InputError, UnreadableError

# Arrow reads no Parquet schema deeper than 100 nodes, and a list takes two.
DEEPEST = 32


class ConflictError(InputError):
    def __init__(self, summary: str, message: str = "") -> None:
        super().__init__(message or summary)
        self.summary = summary


class SchemaUnion:
    def __init__(self) -> None:
        self._fields: dict[str, pa.Field] = {}
        self._origins: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._schemas = 0

    def add(self, schema: pa.Schema, origin: str) -> None:
        if doubled := [name for name, count in Counter(schema.names).items() if count > 1]:
            raise InputError(f"{origin}: two columns are named '{doubled[0]}'; rename one")
        for field in schema:
            known = self._fields.get(field.name)
            try:
                self._fields[field.name] = field if known is None else _widen(known, field)
            except pa.ArrowException:
                was = f"column '{field.name}' is {self._fields[field.name].type}"
                raise ConflictError(
                    f"{was}, but {field.type}",
                    f"{was} in {self._origins[field.name]} but {field.type} in {origin}",
                ) from None
            if not pa.types.is_null(field.type):
                self._origins.setdefault(field.name, origin)
        self._uses.update(schema.names)
        self._schemas += 1

    def schema(self) -> pa.Schema:
        return pa.schema(
            field if self._uses[name] == self._schemas else field.with_nullable(True)
            for name, field in self._fields.items()
        )


def _widen(known: pa.Field, new: pa.Field) -> pa.Field:
    if known == new and pa.types.is_dictionary(known.type):
        # Two files' values together may outgrow a narrow index.
        return known.with_type(pa.dictionary(pa.int32(), known.type.value_type, known.type.ordered))
    if known == new:
        return known
    plain = [pa.schema([field.with_type(plain_type(field.type))]) for field in (known, new)]
    return pa.unify_schemas(plain, promote_options="permissive").field(0)


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The type of a column's values, however they are laid out."""
    if pa.types.is_dictionary(kind):
        return kind.value_type
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def with_times_as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(with_times_as_text(field.type)) for field in kind)
    if pa.types.is_map(kind):
        return pa.map_(with_times_as_text(kind.key_type), with_times_as_text(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.large_list(with_times_as_text(kind.value_type))
    return pa.string() if pa.types.is_temporal(kind) else kind


def check_storable(path: str, schema: pa.Schema) -> None:
    """Refuses columns that a shard could hold but not give back."""
    for field in schema:
        buffer = pa.BufferOutputStream()
        try:
            pq.write_table(pa.schema([field]).empty_table(), buffer)
            pq.ParquetFile(pa.BufferReader(buffer.getvalue())).read(use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path}: Parquet cannot hold the column '{field.name}': {error}") from None


def conform(batch: pa.RecordBatch, schema: pa.Schema, defaults: Mapping[str, object], path: str) -> pa.Table:
    """The batch with exactly the schema's columns. Those that it lacks hold their default, or null."""
    columns = []
    for column in schema:
        try:
            if column.name in batch.schema.names:
                values = batch[column.name]
            else:
                values = pa.repeat(defaults.get(column.name), len(batch))
            if pa.types.is_dictionary(values.type) and not values.type.ordered:
                values = values.dictionary_decode()  # Or each shard would hold the file's whole dictionary.
            if pa.types.is_dictionary(column.type) and not pa.types.is_dictionary(values.type):
                values = values.cast(column.type.value_type).dictionary_encode()
            values.validate(full=True)
            columns.append(values.cast(column.type))
        except pa.ArrowException as error:
            raise UnreadableError(
                f"{path}: column '{column.name}' cannot be read as {column.type}: {error}"
            ) from None
    return pa.table(columns, schema=schema)
