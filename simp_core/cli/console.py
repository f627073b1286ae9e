"""What the commands share: flag types, progress on standard error and results on standard output."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import PurePosixPath
from typing import Annotated, Any

from cyclopts import Parameter, validators
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from simp_core.errors import InputError
from simp_core.options import Options

# A flag of this type takes one file or more.
Files = Annotated[list[str], Parameter(consume_multiple=1)]
OptionFlags = Annotated[Options, Parameter(name="*", negative_bool="no-")]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Share = Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1))]
Json = Annotated[bool, Parameter(name="--json", help="Print one JSON object.")]
Address = Annotated[str | None, Parameter(help="A Ray cluster's HOST:PORT. The default is a private Ray.")]
Workers = Annotated[
    Count | None, Parameter(help="The default is one for each GPU or, without GPUs, each CPU.")
]
Gpus = Annotated[
    Annotated[int, Parameter(validator=validators.Number(gte=0))] | None,
    Parameter(help="GPUs to ask the cluster for, which may start them. The default is those that it has."),
]

DEFAULT_OPTIONS = Options()
_LOG_SECONDS = 30


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def logged_notes() -> Iterator[None]:
    """Sends what simp logs, from INFO up, to standard error."""
    logger, handler = logging.getLogger("simp_core"), _Notes()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def show(values: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(values))
        return
    width = max(map(len, values))
    for key, value in values.items():
        if isinstance(value, Mapping):
            value = ", ".join(f"{name} {round(count, 2):,}" for name, count in value.items())
        print(f"{key:<{width}}  {value:,}" if type(value) is int else f"{key:<{width}}  {value}")


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    for name, *cells in (header, *rows):
        print(
            name.ljust(first),
            *(cell.rjust(width) for cell, width in zip(cells, widths, strict=True)),
            sep="   ",
        )


def name_files(paths: Sequence[str]) -> dict[str, str]:
    """Each path under the shortest name that tells them all apart."""
    for shorten in (lambda path: PurePosixPath(path).stem, lambda path: PurePosixPath(path).name, str):
        named = {shorten(path): path for path in paths}
        if len(named) == len(paths):
            return named
    raise InputError(f"{max(paths, key=paths.count)}: is given twice")


def refuse_overwriting(output: str | None, inputs: Iterable[str | None]) -> None:
    from simp_core.io.storage import real

    if output and real(output) in [real(path) for path in inputs if path]:
        raise InputError(f"{output}: is also an input; choose another name for what is written")


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total): a bar on a terminal, and a line now and then in a log.

    Meanwhile standard output is kept for the result, since Ray prints its warnings there.
    """
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    logged = time.monotonic()
    bar = Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=False)
    with bar, redirect_stdout(sys.stderr):
        task = bar.add_task(unit, total=None, visible=False)

        def update(done: int, total: int) -> None:
            nonlocal logged
            bar.update(task, completed=done, total=total, visible=True)
            if not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                note(f"{done:,} of {total:,} {unit}")

        yield update
