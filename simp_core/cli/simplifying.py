"""`simp text` and `simp simplify`."""

import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from simp_core.cli.console import (
    DEFAULT_OPTIONS,
    Address,
    Count,
    Gpus,
    Json,
    OptionFlags,
    Share,
    Workers,
    note,
    progress,
    show,
)
from simp_core.errors import InputError

if TYPE_CHECKING:
    from simp_core.corpus.job import Summary

Columns = Annotated[list[str] | None, Parameter(json_list=False)]
_LINES_AT_ONCE = 512
_ENDPOINT_WORKERS = 2


def text(*texts: str, options: OptionFlags = DEFAULT_OPTIONS) -> None:
    """Simplify a few sentences, without Ray: one line out for each line in.

    Args:
        texts: What to simplify. The default is standard input, which with --markup html or markdown is one
            document.
    """
    from simp_core.simplifier import Simplifier

    simplifier = Simplifier.load(**options.model_dump())
    if not texts and options.markup in ("html", "markdown"):
        [result] = simplifier.simplify(["".join(_standard_input("utf-8"))])
        print(result.text, end="")
        return
    lines = iter(texts) if texts else (line.rstrip("\r\n") for line in _standard_input("utf-8-sig"))
    size = 1 if not texts and sys.stdin.isatty() else _LINES_AT_ONCE
    while batch := list(islice(lines, size)):
        for result in simplifier.simplify(batch):
            print(result.text, flush=True)


def _standard_input(encoding: str) -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode(encoding)
        except UnicodeDecodeError:
            raise InputError(f"standard input, line {number}: not UTF-8") from None


def simplify(
    input: str,
    output: str,
    /,
    *,
    column: Columns = None,
    id_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    shard_rows: Count | None = None,
    dry_run: bool = False,
    allow_shrink: bool = False,
    max_failed: Share = 0.01,
    max_unsafe: Share | None = None,
    workers: Workers = None,
    gpus: Gpus = None,
    address: Address = None,
    options: OptionFlags = DEFAULT_OPTIONS,
    as_json: Json = False,
) -> None:
    """Simplify a corpus on Ray. The same command resumes it, and later decodes only new sentences.

    Args:
        input: A file, folder or glob of tables, plain text, HTML or Markdown, local or s3://.
        output: The folder to write, local or s3://.
        column: The column that holds the text; the default is text. Repeat it for several.
        id_column: The column by which a row is named in reports, and known from night to night.
        sheet: The sheet of a workbook.
        encoding: Of input that is not Parquet, such as shift_jis. Unicode and Windows-1252 need none.
        shard_rows: Rows in each output file. The default depends on the amount of text.
        dry_run: Say what would be decoded and retired, and write nothing.
        allow_shrink: Accept an input that is empty, or has lost more than half of its rows.
        max_failed: The share of rows that may fail or be unreadable, from 0 to 1.
        max_unsafe: The share of sentences that may be unsafe, from 0 to 1. The default is any.
    """
    started = time.monotonic()
    from simp_core.corpus.job import Job, Request
    from simp_core.corpus.setup import setup_for

    _check_encoding(encoding)
    request = Request(
        input,
        output,
        column=column or "text",
        encoding=encoding,
        shard_rows=shard_rows,
        allow_shrink=allow_shrink,
        max_failed=max_failed,
        id_column=id_column,
        sheet=sheet,
        max_unsafe=max_unsafe,
    )
    if options.endpoint:
        # The server does the work, and its load must not grow with the size of the cluster.
        workers, gpus = workers or _ENDPOINT_WORKERS, gpus or 0
    job = Job(request)
    setup = setup_for(options)
    with progress("rows") as update:
        if dry_run:
            summary = job.preview(setup, update)
        else:
            from simp_core.cluster.simplify import RayScheduler

            with RayScheduler(workers, address, gpus) as scheduler:
                summary = job.run(setup, scheduler, update)
    if dry_run:
        note("A dry run: nothing was decoded, written or retired.")
        for name in summary.retired:
            note(f"would retire {name}")
    ending = {"seconds": round(time.monotonic() - started, 1), "output": job.output}
    figures = _figures(summary) | ending
    show(figures if as_json else {key: value for key, value in figures.items() if value != {}}, as_json)


def _figures(summary: "Summary") -> dict[str, Any]:
    """The sentences are the sum of the four counts that follow them. A dry run has no changes."""
    counts, changes = summary.counts, summary.changes
    figures: dict[str, Any] = {"rows": counts.rows}
    if counts.unreadable:
        figures["unreadable"] = counts.unreadable
    if changes:
        figures["statuses"] = counts.statuses
    figures |= {
        "sentences": counts.sentences,
        "decoded": counts.decoded,
        "repeated": counts.repeated,
        "reused": counts.reused,
        "approved": counts.approved,
    }
    if changes:
        figures["sentence_statuses"] = counts.sentence_statuses
        figures["refusals"] = counts.checks
        figures["rows_since_last"] = asdict(changes.rows)
        figures["sentences_since_last"] = asdict(changes.sentences)
    if counts.usage:
        figures["usage" if changes else "estimated_usage"] = counts.usage
    return figures | {"shards": {"written": len(summary.written), "retired": len(summary.retired)}}


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding {encoding}: unknown; try utf-8, cp1252 or shift_jis") from None
