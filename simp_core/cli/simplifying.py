"""`simp text` and `simp simplify`."""

import sys
import time
from collections.abc import Iterator
from itertools import islice

from simp_core.cli.console import (
    DEFAULT_OPTIONS,
    Address,
    Count,
    Json,
    OptionFlags,
    Share,
    Workers,
    note,
    progress,
    show,
)
from simp_core.errors import InputError

_LINES_AT_ONCE = 512


def text(*texts: str, options: OptionFlags = DEFAULT_OPTIONS) -> None:
    """Simplify a few sentences, without Ray: one line out for each line in.

    Args:
        texts: What to simplify. The default is standard input.
    """
    from simp_core.simplifier import Simplifier

    simplifier = Simplifier.load(**options.model_dump())
    lines = iter(texts) if texts else _standard_input()
    size = 1 if not texts and sys.stdin.isatty() else _LINES_AT_ONCE
    while batch := list(islice(lines, size)):
        for result in simplifier.simplify(batch):
            print(result.text, flush=True)


def _standard_input() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise InputError(f"standard input, line {number}: not UTF-8") from None


def simplify(
    input: str,
    output: str,
    /,
    *,
    column: str = "text",
    encoding: str | None = None,
    shard_rows: Count | None = None,
    dry_run: bool = False,
    allow_shrink: bool = False,
    max_failed: Share = 0.01,
    workers: Workers = None,
    address: Address = None,
    options: OptionFlags = DEFAULT_OPTIONS,
    as_json: Json = False,
) -> None:
    """Simplify a corpus on Ray. The same command resumes it, and later decodes only new texts.

    Args:
        input: A file, folder or glob of Parquet, CSV, TSV, JSON Lines or plain text, local or s3://.
        output: The folder to write, local or s3://.
        column: The column that holds the text.
        encoding: Of input that is not Parquet, such as shift_jis. Unicode and Windows-1252 need none.
        shard_rows: Rows in each output file. The default depends on the amount of text.
        dry_run: Say what would be decoded and retired, and write nothing.
        allow_shrink: Accept an input that is empty, or has lost more than half of its rows.
        max_failed: The share of rows that may fail and be passed through, from 0 to 1.
    """
    started = time.monotonic()
    from simp_core.corpus.job import Job, Request
    from simp_core.corpus.setup import setup_for

    _check_encoding(encoding)
    job = Job(Request(input, output, column, encoding, shard_rows, allow_shrink, max_failed))
    decoder = setup_for(options)
    with progress("rows") as update:
        if dry_run:
            counts, written, retired = job.preview(decoder, update)
        else:
            from simp_core.cluster.simplify import RayScheduler

            with RayScheduler(workers, address) as scheduler:
                counts, written, retired = job.run(decoder, scheduler, update)
    if dry_run:
        note("A dry run: nothing was decoded, written or retired.")
        for name in retired:
            note(f"would retire {name}")
    summary = {
        "rows": counts.rows,
        **({} if dry_run else {"statuses": counts.statuses}),
        "decoded": counts.decoded,
        "reused": counts.sentences - counts.decoded,
        "shards": {"written": len(written), "retired": len(retired)},
        "seconds": round(time.monotonic() - started, 1),
        "output": job.output,
    }
    show(summary, as_json)


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding {encoding}: unknown; try utf-8, cp1252 or shift_jis") from None
