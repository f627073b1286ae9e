"""A user's terms, which must come through as they are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Self
from unicodedata import category, normalize

import ahocorasick

from simp_core.documents.sentences import Span
from simp_core.errors import InputError
from simp_core.io import delimited, tables
from simp_core.languages.registry import language_of
from simp_core.rules.lists import log_list, name_column, tidy, warn_of_entries

_HEADING = re.compile(
    r"(?:(?:keep|protected|defined) )?(?:term|word|phrase|name)s?(?: to keep)?"
    r"|keep|do not (?:change|simplify|translate)|用語|単語|語句"
)
_WORD_CHARACTER = re.compile("[a-zß-öø-ɏ0-9\u0300-\u036f]")
_WORD = re.compile(f"{_WORD_CHARACTER.pattern}+")
_SPACES = re.compile("  +")
_IRREGULAR_SPACE = re.compile(r"[^\S ]|  ")
_ALIKE = str.maketrans("’‘‐‑", "''--", "\u00ad\u200b\u2060\ufeff")


class Terms:
    """A term is found as whole words, in any letter case, normal form and kind of space.

    In a language without spaces, any are ignored. The time of a search does not depend on the terms' number.
    """

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self.terms = tuple(dict.fromkeys(terms))
        self._automata: dict[bool, ahocorasick.Automaton] = {}
        # The first two words of each term that has spaces, or as many as it has.
        self._openings: set[tuple[str, ...]] = set()
        for term in self.terms:
            spaces = language_of(term).writes_spaces
            if key := _fold(term, spaces).strip():
                if spaces:
                    self._openings.add(tuple(_WORD.findall(key)[:2]))
                if spaces not in self._automata:
                    self._automata[spaces] = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
                self._automata[spaces].add_word(key)
        for automaton in self._automata.values():
            automaton.make_automaton()

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[str, ...]]]:
        # The terms are far smaller than their automata.
        return type(self), (self.terms,)

    @classmethod
    def read(cls, path: str) -> Self:
        """Reads a term a line, or a table with a column such as `term`."""
        column, cells = _read_cells(path)
        entries = [(line, term) for line, cell in cells if (term := tidy(cell, path, line))]
        if not entries:
            raise InputError(f"{path}: holds no terms; give one a line")
        log_list(path, len(entries), column)
        odd = [(line, term) for line, term in entries if not any(map(str.isalnum, term)) or "*" in term]
        warn_of_entries(
            path, [(line, f"'{term}' is taken literally, and so matches no word") for line, term in odd]
        )
        return cls(term for _, term in entries)

    def __bool__(self) -> bool:
        return bool(self._automata)

    def spans(self, text: str) -> list[Span]:
        """Gives the longest term at each place, from the left."""
        found = [span for spaces in self._automata for span in self._occurrences(text, spaces)]
        spans: list[Span] = []
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if not spans or spans[-1][1] <= start:
                spans.append((start, end))
        return spans

    def found_in(self, text: str) -> set[str]:
        return {_fold(text[start:end], False) for start, end in self.spans(text)}

    def spans_of_all(self, text: str) -> list[Span] | None:
        """Gives every place of every term, or None if the text lacks one of them."""
        spans = [span for spaces in self._automata for span in self._occurrences(text, spaces)]
        found = {_fold(phrase, False) for phrase in {text[start:end] for start, end in spans}}
        return spans if all(_fold(term, False) in found for term in self.terms) else None

    def _occurrences(self, text: str, spaces: bool) -> Iterator[Span]:
        folded = _fold(text, spaces)
        if spaces and not self._has_opening(folded):
            return
        places: Sequence[int] = ()
        for last, length in self._automata[spaces].iter(folded):
            first = last + 1 - length
            if spaces and _WORD_CHARACTER.search(
                folded[max(0, first - 1) : first] + folded[last + 1 : last + 2]
            ):
                continue
            places = places or _places(text, spaces)
            # か is no match for the start of が, which folds to two characters.
            following = folded[last + 1 : last + 2]
            if not following or (places[last + 1] != places[last] and category(following) != "Mn"):
                yield places[first], places[last] + 1

    def _has_opening(self, folded: str) -> bool:
        """Spares most sentences the walk through an automaton, which is slower the more it branches."""
        words = _WORD.findall(folded)
        return not self._openings.isdisjoint(chain([()], zip(words), pairwise(words)))


NO_TERMS = Terms()


def whole_words(spaced: str, spans: Iterable[Span]) -> set[str]:
    """What stands at these spans, widened to whole words."""
    found = set()
    reached = (0, 0)
    for start, end in spans:
        if reached[0] <= start and end <= reached[1] and spaced[start:end].isalnum():
            continue
        while start and spaced[start - 1].isalnum():
            start -= 1
        while spaced[end : end + 1].isalnum():
            end += 1
        found.add(spaced[start:end])
        reached = (start, end) if spaced[start:end].isalnum() else (0, 0)
    return found


def _fold(text: str, spaces: bool) -> str:
    """Gives the form in which texts are compared. White space becomes one space, or none."""
    folded = text.lower() if text.isascii() and text.isprintable() else "".join(map(_fold_character, text))
    return _SPACES.sub(" ", folded) if spaces else folded.replace(" ", "")


def _places(text: str, spaces: bool) -> Sequence[int]:
    """Gives the source of each character of the folded text."""
    if spaces and text.isascii() and not _IRREGULAR_SPACE.search(text):
        return range(len(text))
    places = []
    previous = ""
    for place, character in enumerate(text):
        for part in _fold_character(character):
            if part != " " or (spaces and previous != " "):
                places.append(place)
            previous = part
    return places


@lru_cache(maxsize=20_000)
def _fold_character(character: str) -> str:
    if character.isspace():
        return " "
    # Symbols are left whole, or ™ would become letters that lengthen the word before it.
    form = normalize("NFD" if category(character).startswith(("S", "No")) else "NFKD", character)
    return form.casefold().translate(_ALIKE)


def _heading_place(cells: Sequence[str]) -> int | None:
    return next((place for place, cell in enumerate(cells) if _HEADING.fullmatch(tables.heading(cell))), None)


def _is_header(cells: Sequence[str]) -> bool:
    return _heading_place(cells) is not None


def _read_cells(path: str) -> tuple[str, list[tuple[int, str]]]:
    """Gives the name of the column that holds the terms, and its cells with their lines."""
    table = tables.read_word_table(path, _is_header)
    index = _header_index(table)
    header = None if index is None else table.rows[index]
    place = (_heading_place(header.cells) or 0) if header else 0
    rows = table.rows if index is None else table.rows[index + 1 :]
    as_written = tables.unguarded if table.form == "delimited" else str
    return name_column(header, place), [(row.line, as_written(row.at(place))) for row in rows]


def _header_index(table: tables.Table) -> int | None:
    if table.form in ("markdown", "json"):
        return 0
    index = None if table.form == "lines" else table.header_index(_is_header)
    if not index or delimited.width(table.rows[index].cells) > 1:
        return index
    # In a single column, only a blank row tells a title from the terms above the term "Name".
    return index if index <= 2 and table.rows[index].line > table.rows[index - 1].line + 1 else None
