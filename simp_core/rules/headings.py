"""Tells from its headings which column of a list has the hard phrases, and which the simple ones."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from simp_core.io.tables import heading

_NOUN = r"(?:words?|terms?|phrases?|expressions?|wording|english|language|text|version|form)"
_FILLER = re.compile(rf"\b(?:{_NOUN}|the|this|these|it|or|and)\b|\(s\)|[^\w' ]")
_HARD = re.compile(
    r"hard|harder|complex|complicated|difficult|original|source|input|from|avoid|to avoid|jargon|formal"
    r"|technical|legal|medical|official|wordy|old|find|replace|before|bad|instead of|rather than"
    r"|(?:don't|do not|never) (?:say|use|write)|難しい(?:言葉|ことば|語|表現)?|難語|難解語|置換前|変換前"
)
_SIMPLE = re.compile(
    r"(?:simple|simpler|simplified|plain|easy|easier|everyday|lay|preferred|suggested|new|better)"
    r"(?: (?:alternative|replacement|equivalent)s?)?|replacements?|alternatives?|suggestions?|substitutes?"
    r"|target|output|to|after|with|(?:use|say|try|write|prefer|consider)(?: instead)?|instead|to use"
    r"|(?:replace|change) (?:with|by|to)"
    r"|(?:やさしい|易しい|簡単な)(?:日本語|言葉|ことば|語|表現)|言い換え|置換後|変換後"
)
# These are the hard side only where no other column says so, and likewise the simple side.
_ANY_PHRASE = re.compile(rf"{_NOUN}(?:(?: or | ?/ ?){_NOUN})?|acronym|abbreviation|用語|単語|言葉|語句")
_EXPLANATION = re.compile(r"meanings?|means|definitions?|explanations?|意味")
# No rule would have such a cell, so it makes a header even beside a heading that is not known.
_ONLY_A_HEADING = re.compile(
    rf"(?:hard|complex|difficult|original|simple|simpler|plain|easy|preferred) {_NOUN}"
    r"|use instead|replace with"
)


class Columns(NamedTuple):
    hard: int
    simple: int
    weight: int | None = None


def find_columns(cells: Sequence[str]) -> Columns | None:
    """Gives None if the cells are no header."""
    names = [heading(cell[:100]) for cell in cells]
    cores = [" ".join(_FILLER.sub(" ", name).split()) for name in names]
    hard = _first(_HARD, cores, _first(_ANY_PHRASE, names, None))
    simple = _first(_SIMPLE, cores, _first(_EXPLANATION, names, None))
    if (hard is None) != (simple is None) and any(map(_ONLY_A_HEADING.fullmatch, names)):
        other = next(
            (place for place, name in enumerate(names) if name and place not in (hard, simple)), None
        )
        hard, simple = (other, simple) if hard is None else (hard, other)
    if hard is None or simple is None:
        return None
    return Columns(hard, simple, names.index("weight") if "weight" in names else None)


def _first(pattern: re.Pattern[str], names: Sequence[str], default: int | None) -> int | None:
    return next((place for place, name in enumerate(names) if pattern.fullmatch(name)), default)
