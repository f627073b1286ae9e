"""The text column that a run reads, and the columns that it adds."""

from collections.abc import Sequence

import pyarrow as pa

from simp_core.corpus.schemas import plain_type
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
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.null())


def check_columns(path: str, schema: pa.Schema, column: str) -> None:
    kind = schema.field(column).type
    if plain_type(kind) not in _TEXT_TYPES:
        raise InputError(f"{path}: column '{column}' holds {kind}, not text; choose another with --column")
    if clashes := [name for name in ADDED.names if name in schema.names]:
        raise InputError(f"{path}: already has the column '{clashes[0]}', which simp adds; rename or drop it")


def results_table(results: Sequence[Result]) -> pa.Table:
    columns = [
        [result.text for result in results],
        [result.status.value for result in results],
        [[vars(edit) for edit in result.edits] for result in results],
    ]
    return pa.table(columns, schema=ADDED)
