"""The `simp` command. Each command imports what it needs when it runs, so that help is quick."""

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Parameter
from pydantic import ValidationError

from simp_core.cli import (
    downloading,
    evaluating,
    exporting,
    rating,
    reviewing,
    rules,
    simplifying,
    sweeping,
    training,
)
from simp_core.cli.console import logged_notes
from simp_core.errors import InputError, SimpError
from simp_core.options import describe_faults

app = App(
    name="simp",
    help="Rewrites text into simpler language.",
    default_parameter=Parameter(negative_bool=(), negative_iterable=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(simplifying.text)
app.command(simplifying.simplify)
app.command(evaluating.evaluate)
app.command(training.prepare)
app.command(training.train)
app.command(sweeping.sweep)
rule_commands = app.command(App(name="rules", help="Work with paraphrase rules and vocabularies."))
rule_commands.command(rules.mine)
rule_commands.command(rules.import_, name="import")
rule_commands.command(rules.vocabulary)
rule_commands.command(rules.show_, name="show")
app.command(exporting.export)
app.command(reviewing.review)
app.command(reviewing.report)
app.command(downloading.data)
ratings = app.command(App(name="ratings", help="Have people rate outputs."))
ratings.command(rating.export)
ratings.command(rating.score)


def run(arguments: Sequence[str]) -> int:
    """Runs a command and gives its exit code: 2 for a mistake in the input, 1 for a job that failed."""
    terminated = threading.Event()
    try:
        with logged_notes(), _interrupted_by_sigterm(terminated):
            app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        cause = error.__cause__
        return _fail(describe_faults(cause) if isinstance(cause, ValidationError) else str(error), 2)
    except SimpError as error:
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return _fail("stopped by SIGTERM", 143) if terminated.is_set() else _fail("interrupted", 130)
    except OSError as error:
        return _fail(str(error), 1)
    return 0


@contextmanager
def _interrupted_by_sigterm(terminated: threading.Event) -> Iterator[None]:
    """Makes SIGTERM unwind as Ctrl-C does, which is the one exception that Ray's waits let through."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        # A repeated signal must not cut the cleaning up short.
        if not terminated.is_set():
            terminated.set()
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except Exception:
        # Cleaning up may fail when the signal went to Ray's processes too.
        if terminated.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGTERM, earlier or signal.SIG_DFL)


def _fail(message: str, code: int) -> int:
    print("simp:", " ".join(message.splitlines()), file=sys.stderr)
    return code


def main() -> None:
    # A scheduler may set no locale, and input is read as UTF-8 too. Other bytes in an argument come through.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Imports make many objects that all stay, and collecting among them slows the start.
    gc.set_threshold(200_000)
    code = run(sys.argv[1:])
    gc.freeze()  # Collecting among torch's objects would slow the exit.
    sys.exit(code)
