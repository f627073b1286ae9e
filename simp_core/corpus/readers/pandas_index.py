"""The index of a pandas frame, which Parquet keeps in the metadata of its schema."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa

_KEY = b"pandas"
_DAMAGED = (ValueError, TypeError, KeyError, IndexError, OverflowError)


class CountedIndex(NamedTuple):
    """An index such as 1, 2, 3, of which pandas stores only the name, the ends and the step."""

    name: str
    values: range


def counted_index(schema: pa.Schema, rows: int) -> CountedIndex | None:
    """One without a name is only the number of each row, and is left behind."""
    with suppress(*_DAMAGED):
        index = _described(schema)["index_columns"][0]
        values = range(index["start"], index["stop"], index["step"])
        if isinstance(index["name"], str) and index["name"] not in schema.names and len(values) == rows:
            return CountedIndex(index["name"], values)
    return None


def schema_with_index(schema: pa.Schema, rows: int) -> pa.Schema:
    """Gives a schema whose only metadata tells pandas which columns are the index, if any are."""
    bare = schema.remove_metadata()
    with suppress(*_DAMAGED):
        described = _described(schema)
        names = [name for name in described["index_columns"] if name in schema.names]
        columns = described["columns"]
        if counted := counted_index(schema, rows):
            bare, names = bare.append(pa.field(counted.name, pa.int64())), [counted.name]
            kind = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            columns = [*columns, {"name": counted.name, "field_name": counted.name, **kind}]
        if names:
            # The types of other columns are left out, since files that differ may have widened them.
            own = [column for column in columns if column["field_name"] in names]
            kept = {"index_columns": names, "column_indexes": [], "columns": own}
            return bare.with_metadata({_KEY: json.dumps(kept)})
    return bare


def _described(schema: pa.Schema) -> Any:
    return json.loads((schema.metadata or {})[_KEY])
