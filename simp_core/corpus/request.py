"""What a user asks of a corpus run, and the limits past which it refuses to publish."""

from collections.abc import Sequence
from dataclasses import dataclass

from simp_core.corpus.counts import Counts
from simp_core.corpus.inputs import Corpus
from simp_core.corpus.readers.reader import BadRow, same_name
from simp_core.corpus.unreadable import name_some
from simp_core.errors import InputError, JobError

_DOCUMENT_ID = "path"


@dataclass(frozen=True)
class Request:
    """`column` is one name or several. `max_failed` is a share of rows, and `max_unsafe` of sentences."""

    input: str
    output: str
    column: str | Sequence[str] = "text"
    encoding: str | None = None
    shard_rows: int | None = None
    allow_shrink: bool = False
    max_failed: float = 0.01
    id_column: str | None = None
    sheet: str | None = None
    max_unsafe: float | None = None

    @property
    def columns(self) -> list[str]:
        return [self.column] if isinstance(self.column, str) else list(dict.fromkeys(self.column))

    def find_id_column(self, corpus: Corpus) -> str | None:
        """Gives the name as the corpus spells it. Files that are documents are known by their paths."""
        names: list[str] = corpus.schema.names
        if self.id_column is None:
            has_documents = any(file.dialect.markup for file in corpus.files)
            is_a_row_a_file = all(file.rows == 1 for file in corpus.files)
            return _DOCUMENT_ID if has_documents and is_a_row_a_file and _DOCUMENT_ID in names else None
        alike = [name for name in names if same_name(name, self.id_column)]
        found = [self.id_column] if self.id_column in names else alike
        if len(found) != 1 and corpus.files:
            raise InputError(
                f"{self.input}: no column '{self.id_column}'; "
                f"choose one of {', '.join(names)} with --id-column"
            )
        return found[0] if found else None

    def refuse_loss(self, rows: int, last_rows: int, faults: Sequence[str | BadRow], has_files: bool) -> None:
        """`faults` are the files and rows that could not be read."""
        if not rows and faults:
            raise InputError(name_some(faults))
        if self.allow_shrink or (rows and 2 * rows >= last_rows):
            return
        found = f"has {rows:,} rows, and had {last_rows:,}" if rows else "has no rows"
        cause = f". {name_some(faults)}" if faults else ""
        raise InputError(
            f"{self.input}: {found if has_files else 'no files found'}, so the output is left alone; "
            f"give --allow-shrink if that is meant{cause}"
        )

    def refuse_unreadable(self, unreadable: int, rows: int, causes: Sequence[str | BadRow]) -> None:
        """Here and below, `rows` counts every row of the input, readable or not."""
        if unreadable > self.max_failed * rows:
            raise InputError(
                f"{unreadable:,} of {rows:,} rows cannot be read, more than --max-failed {self.max_failed:g} "
                f"allows, so no output was replaced: {name_some(causes)}"
            )

    def refuse_failures(self, counts: Counts, rows: int, cause: str | None) -> None:
        self.refuse_unreadable(counts.unreadable, rows, [cause or ""])
        if (failed := counts.failed + counts.unreadable) > self.max_failed * rows:
            raise JobError(
                f"{failed:,} of {rows:,} rows failed, more than --max-failed {self.max_failed:g} "
                f"allows, so no output was replaced. The first cause: {cause}"
            )

    def refuse_unsafe(self, counts: Counts) -> None:
        if self.max_unsafe is None or counts.unsafe <= self.max_unsafe * counts.sentences:
            return
        commonest = sorted(counts.checks.items(), key=lambda item: -item[1])[:3]
        checks = ", ".join(f"{name} ({count:,})" for name, count in commonest)
        share = counts.unsafe / counts.sentences
        raise JobError(
            f"{counts.unsafe:,} of {counts.sentences:,} sentences ({share:.1%}) are "
            f"unsafe, more than --max-unsafe {self.max_unsafe:g} allows, so no output was replaced"
            + (f". The checks that fired most: {checks}" if checks else "")
        )
