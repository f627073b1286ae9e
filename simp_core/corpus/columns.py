"""The text columns that a run reads, and the columns that it adds for each."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from simp_core.corpus.schemas import plain_type
from simp_core.errors import InputError
from simp_core.results import Edit, Result, Sentence, Status

_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_EDIT = [*_SPAN, ("replacement", pa.string()), ("rule", pa.string()), ("reason", pa.string())]
_SENTENCE = [
    *_SPAN,
    ("text", pa.string()),
    ("status", pa.string()),
    ("confidence", pa.float64()),
    ("checks", pa.list_(pa.string())),
    ("edits", pa.list_(pa.struct([*_EDIT, ("confidence", pa.float64())]))),
]
SIMPLIFIED, STATUS, EDITS = "simplified", "simplify_status", "simplify_edits"
CONFIDENCE, SENTENCES = "simplify_confidence", "simplify_sentences"
ADDED = pa.schema(
    [
        (SIMPLIFIED, pa.string()),
        (STATUS, pa.string()),
        (EDITS, pa.list_(pa.struct(_EDIT))),
        (CONFIDENCE, pa.float64()),
        (SENTENCES, pa.list_(pa.struct(_SENTENCE))),
    ]
)
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.null())


class TextColumn(NamedTuple):
    """The name of a column of text, and the names of the columns that hold its results."""

    source: str
    simplified: str
    status: str
    edits: str
    confidence: str
    sentences: str

    @property
    def added(self) -> list[str]:
        return list(self[1:])


def text_columns(names: Sequence[str]) -> tuple[TextColumn, ...]:
    """One column gets the plain names. With several, each name ends in that of its source."""
    if len(names) == 1:
        return (TextColumn(names[0], *ADDED.names),)
    return tuple(TextColumn(name, *(f"{added}_{name}" for added in ADDED.names)) for name in names)


def output_schema(path: str, schema: pa.Schema, names: Sequence[str]) -> pa.Schema:
    """Gives the input's schema, with its metadata, followed by the columns that a run adds."""
    added = [
        field.with_name(name)
        for column in text_columns(names)
        for field, name in zip(ADDED, column.added, strict=True)
    ]
    if clashes := [field.name for field in added if field.name in schema.names]:
        raise InputError(f"{path}: already has the column '{clashes[0]}', which simp adds; rename or drop it")
    return pa.schema([*schema, *added], metadata=schema.metadata)


def check_columns(path: str, schema: pa.Schema, column: str) -> None:
    kind = schema.field(column).type
    if plain_type(kind) not in _TEXT_TYPES:
        raise InputError(f"{path}: column '{column}' holds {kind}, not text; choose another with --column")


def results_table(results: Sequence[Result]) -> pa.Table:
    """Gives the added columns, under their plain names."""
    columns = [
        [result.text for result in results],
        [result.status.value for result in results],
        [[vars(edit) for edit in result.edits] for result in results],
        [result.confidence for result in results],
        [[_sentence_values(sentence) for sentence in result.sentences] for result in results],
    ]
    return pa.table(columns, schema=ADDED)


def table_results(added: pa.Table) -> list[Result]:
    """Gives the results that `results_table` was made from."""
    results = []
    for row in added.to_pylist():
        sentences = tuple(map(_sentence, row[SENTENCES]))
        # Only a sentence's edits have their confidence stored. Furigana belongs to no sentence.
        with_confidence = {edit: edit for sentence in sentences for edit in sentence.edits}
        edits = tuple(with_confidence.get(edit, edit) for edit in map(stored_edit, row[EDITS]))
        checks = tuple(dict.fromkeys(check for sentence in sentences for check in sentence.checks))
        results.append(
            Result(row[SIMPLIFIED], Status(row[STATUS]), edits, row[CONFIDENCE], sentences, checks)
        )
    return results


def stored_edit(values: Mapping[str, Any]) -> Edit:
    return Edit(**{**values, "reason": values["reason"] and Status(values["reason"])})


def _sentence_values(sentence: Sentence) -> dict[str, Any]:
    return vars(sentence) | {"edits": [vars(edit) for edit in sentence.edits]}


def _sentence(values: Mapping[str, Any]) -> Sentence:
    return Sentence(
        values["start"],
        values["end"],
        values["text"],
        Status(values["status"]),
        values["confidence"],
        tuple(values["checks"]),
        tuple(map(stored_edit, values["edits"])),
    )
