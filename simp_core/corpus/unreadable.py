"""Input rows that could not be read, as JSON Lines that keep their bytes."""

import base64
import json
from collections.abc import Iterable, Sequence

import pyarrow as pa

from simp_core.corpus.readers.reader import BadRow
from simp_core.corpus.shards import Stored

_LEDGER_KEY = b"unreadable"
_MOST_NAMED = 20


def encode_rows(rows: Iterable[BadRow]) -> bytes:
    lines = []
    for row in rows:
        values = {
            "file": row.path,
            "line": row.line,
            "cause": row.cause,
            "text": row.content.decode(errors="replace"),
            "base64": base64.b64encode(row.content).decode(),
        }
        lines.append(json.dumps(values) + "\n")
    return "".join(lines).encode()


def decode_rows(content: bytes) -> list[BadRow]:
    rows = map(json.loads, content.splitlines())
    return [BadRow(row["file"], row["line"], row["cause"], base64.b64decode(row["base64"])) for row in rows]


def with_rows(ledger: pa.Table, rows: Sequence[BadRow]) -> pa.Table:
    """Puts the rows that only a worker could find into its shard's ledger, where they outlive the run."""
    return ledger.replace_schema_metadata({_LEDGER_KEY: encode_rows(rows)}) if rows else ledger


def rows_of(shard: Stored) -> list[BadRow]:
    return decode_rows(shard.ledger().schema.metadata[_LEDGER_KEY]) if shard.footer.counts.unreadable else []


def name_some(faults: Iterable[str | BadRow]) -> str:
    distinct = list(dict.fromkeys(map(str, faults)))
    more = f"; and {len(distinct) - _MOST_NAMED:,} more" if len(distinct) > _MOST_NAMED else ""
    return "; ".join(distinct[:_MOST_NAMED]) + more
