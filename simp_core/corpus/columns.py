"""The text column that a run reads, and the columns that it adds."""

from collections.abc import Sequence

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.results import Result

_EDIT = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("replacement", pa.string()),
        ("rule", pa.string()),
        ("reason", pa.string()),
    ]
)
SIMPLIFIED, STATUS, EDITS = "simplified", "simplify_status", "simplify_edits"
ADDED = pa.schema([(SIMPLIFIED, pa.string()), (STATUS, pa.string()), (EDITS, pa.list_(_EDIT))])
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def check_text_column(path: str, schema: pa.Schema, column: str) -> None:
    if len(set(schema.names)) < len(schema):
        raise InputError(f"{path}: two columns have the same name; it has {', '.join(schema.names)}")
    if column not in schema.names:
        raise InputError(
            f"{path}: no column '{column}'; choose one of {', '.join(schema.names)} with --column"
        )
    kind = schema.field(column).type
    if (kind.value_type if pa.types.is_dictionary(kind) else kind) not in _TEXT_TYPES:
        raise InputError(f"{path}: column '{column}' holds {kind}, not text; choose another with --column")


def add_results(table: pa.Table, results: Sequence[Result]) -> pa.Table:
    columns = (
        [result.text for result in results],
        [result.status.value for result in results],
        [[vars(edit) for edit in result.edits] for result in results],
    )
    for field, values in zip(ADDED, columns, strict=True):
        table = table.append_column(field, pa.array(values, field.type))
    return table
