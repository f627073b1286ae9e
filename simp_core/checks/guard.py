"""The guard: every check of this package, applied to the rewrites of one source."""

import pkgutil
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module

from simp_core import checks
from simp_core.checks.base import Check
from simp_core.checks.ending import last_mark
from simp_core.checks.repeats import Repeats
from simp_core.languages.analysis import Analysis


@cache
def all_checks() -> list[Check]:
    for module in pkgutil.iter_modules(checks.__path__):
        import_module(f"{checks.__name__}.{module.name}")
    return [kind() for kind in Check.__subclasses__()]


class Guard:
    """Outputs are in the language's `spaced` form."""

    def __init__(self, source: Analysis) -> None:
        self._source = source
        self._verdicts: dict[str, bool] = {}

    def faults(self, output: str) -> Iterator[str]:
        """Gives the names of the checks that the output fails. They run only as far as they are asked for."""
        analysis = Analysis(output, self._source.language)
        return (check.name for check in all_checks() if check.refuses(self._source, analysis))

    def mended(self, output: str) -> str:
        """Puts articles right, and takes off the full stop that a model gives to a heading or a list item."""
        output = self._source.language.grammar.mended(output, self._source.text)
        if last_mark(self._source.text):
            return output
        return output.removesuffix(".").removesuffix("。").rstrip()

    def may_begin(self, start: str, *, ends_in_code: bool = False) -> bool:
        """Gives False once an unfinished output has added a number or a name, or repeated itself.

        Negation is left to the end. A model that may not write "not in good shape" for "faltered" writes
        "grew". The last word is judged only if it can no longer become one of the source's, or a code.
        """
        source, language = self._source, self._source.language
        settled, _, word = start.rpartition(" ")
        word = word.lstrip("(\"'“‘")
        if not ends_in_code and not self._begins_a_word(word.lower()):
            settled = start
            if language.numbers(word) - source.possible_numbers:
                return False
        if settled not in self._verdicts:
            adds_name = language.new_names(source.text, settled)
            self._verdicts[settled] = not (
                adds_name or Repeats().refuses(source, Analysis(settled, language))
            )
        return self._verdicts[settled]

    def _begins_a_word(self, start: str) -> bool:
        place = bisect_left(self._words, start)
        return place < len(self._words) and self._words[place].startswith(start)

    @cached_property
    def _words(self) -> list[str]:
        return sorted({*self._source.text.lower().split(), *self._source.keys})
