"""`simp text` and `simp simplify`."""

import sys
import time
from collections.abc import Iterator
from itertools import islice

from simp_core.cli.console import DEFAULT_OPTIONS, Address, Count, Json, OptionFlags, Workers, progress, show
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
    shard_rows: Count | None = None,
    workers: Workers = None,
    address: Address = None,
    options: OptionFlags = DEFAULT_OPTIONS,
    as_json: Json = False,
) -> None:
    """Simplify a Parquet corpus on Ray. The same command resumes it.

    Args:
        input: A Parquet file or a folder of them, local or s3://.
        output: The folder to write, local or s3://.
        column: The column that holds the text.
        shard_rows: Rows in each output file. The default depends on the amount of text.
    """
    started = time.monotonic()
    from simp_core.corpus.inputs import open_corpus
    from simp_core.corpus.output import Output

    corpus = open_corpus(input, column)
    destination = Output(output, corpus)
    # Imported only now, so that a mistake in the paths is answered at once.
    from simp_core.cluster.simplify import simplify_corpus
    from simp_core.corpus.job import Job

    job = Job(corpus, destination, options, shard_rows)
    with progress("rows") as update:
        counts = simplify_corpus(job, options, workers, address, update)
    summary = {
        "rows": counts.rows,
        "statuses": counts.statuses,
        "decoded": counts.decoded,
        "reused": counts.sentences - counts.decoded,
        "seconds": round(time.monotonic() - started, 1),
        "output": destination.path,
    }
    show(summary, as_json)
