"""The `simp` command. Each command imports what it needs when it runs, so that help is quick."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter
from pydantic import ValidationError

from simp_core.cli import downloading, evaluating, rating, rules, simplifying, sweeping, training
from simp_core.errors import InputError, SimpError
from simp_core.options import describe_faults

app = App(
    name="simp",
    help="Rewrites text into simpler language.",
    default_parameter=Parameter(negative_bool=(), negative_iterable=()),
    result_action="return_value",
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
app.command(evaluating.report)
app.command(downloading.data)
ratings = app.command(App(name="ratings", help="Have people rate outputs."))
ratings.command(rating.export)
ratings.command(rating.score)


def run(arguments: Sequence[str]) -> int:
    """Runs a command and gives its exit code: 2 for a mistake in the input, 1 for a job that failed."""
    try:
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
        return _fail("interrupted", 130)
    except OSError as error:
        return _fail(str(error), 1)
    return 0


def _fail(message: str, code: int) -> int:
    print("simp:", " ".join(message.splitlines()), file=sys.stderr)
    return code


def main() -> None:
    # A scheduler may set no locale, and input is read as UTF-8 too.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    # Imports make many objects that all stay, and collecting among them slows the start.
    gc.set_threshold(200_000)
    sys.exit(run(sys.argv[1:]))
