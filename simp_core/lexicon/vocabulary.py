"""A core vocabulary: the words that a reader is expected to know."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self
from unicodedata import normalize

from simp_core.errors import InputError
from simp_core.io import delimited, storage, tables
from simp_core.languages.base import Language, Word
from simp_core.languages.registry import language_of
from simp_core.languages.tokens import key_of
from simp_core.rules.lists import log_list, name_column, tidy, warn_of_entries

# The likelier a heading is to stand over the words, the earlier it comes.
_HEADINGS = (
    *("word", "words", "headword", "headwords", "head word", "lemma", "lemmas", "vocabulary", "vocab"),
    *("expression", "term", "terms", "entry", "base word", "kanji", "単語", "見出し語", "語彙", "表記", "語"),
)
# Of a graded Japanese list, only the beginners' words are core.
_ADVANCED = re.compile("[中上]級(?:[前後]半)?")
_LEVEL = re.compile(r"[ABC][12]\+?|N[1-5]|[初中上]級(?:[前後]半)?|[\d.,]+")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[（【][^（）【】]*[）】]")
_OPTIONAL = re.compile(r"(?<=[^\W\d])[(（]([^\W\d]{1,4})[)）]")
_BETWEEN_WORDS = re.compile(r"[\s_/;,|／；，、]+")
_EDGES = '.…~～〜*!?"“”'
_LEAST_KEPT = 0.25
# Some content words are spelled like a particle.
_MOST_SEEMING_PARTICLES = 2


@dataclass(frozen=True)
class Vocabulary:
    """A list of content words `implies_particles`, in a language that writes them without spaces."""

    words: frozenset[str]
    implies_particles: bool = False

    @classmethod
    def read(cls, path: str) -> Self:
        """Reads a word a line, any table of words, or JSON such as the NGSL's."""
        column, cells = _from_json(path) or _from_table(path)
        entries = [(line, cell, _words_in(tidy(cell, path, line))) for line, cell in cells if cell.strip()]
        words = frozenset(word for _, _, own in entries for word in own)
        if not any(word[0].isalpha() for word in words):
            raise InputError(f"{path}: holds no words; put them in the first column, or in one named 'word'")
        log_list(path, len(entries), column)
        idle = [(line, cell) for line, cell, own in entries if not any(word[0].isalnum() for word in own)]
        warn_of_entries(path, [(line, f"'{cell}' matches no word") for line, cell in idle])
        particles = sum(len(word) == 1 and _is_particle([word]) for word in words)
        language = cls(words).language()
        if language.writes_spaces or particles > _MOST_SEEMING_PARTICLES + len(words) // 1000:
            return cls(words)
        # Such a list is made for people, so one entry may be several words to the analyser: 勉強する.
        parts = {part.forms[-1].lower() for word in words for part in language.analyse(word)}
        return cls(words | parts, implies_particles=True)

    @classmethod
    def derive(cls, pairs: Sequence[tuple[str, str]], language: Language, size: int) -> Self:
        """The targets' most frequent base forms, but for those that were nearly always replaced."""
        hard, simple = (
            Counter(
                word.forms[-1].lower() for text in side for word in language.analyse(text) if not word.exempt
            )
            for side in zip(*pairs, strict=True)
        )
        kept = (word for word, count in simple.items() if count >= _LEAST_KEPT * hard[word])
        return cls(frozenset(sorted(kept, key=lambda word: (-simple[word], word))[:size]))

    def write(self, path: str) -> None:
        storage.write_bytes(path, "".join(f"{word}\n" for word in sorted(self.words)).encode())

    def language(self) -> Language:
        """Gives the language of most of its words."""
        return Counter(map(language_of, self.words)).most_common(1)[0][0]

    def allows(self, word: Word) -> bool:
        if word.exempt or any(form.lower() in self.words for form in word.forms):
            return True
        return self.implies_particles and _is_particle(word.forms[1:])


def _is_particle(forms: Sequence[str]) -> bool:
    """A content word may be spelled like a particle or an ending, but its dictionary forms are not."""
    language = language_of(forms[0])
    return not language.writes_spaces and all(map(language.is_function_word, forms))


def _words_in(entry: str) -> set[str]:
    """Gives each word and each variant, as in color/colour, colo(u)r, Mr., 足; 脚 and ～円."""
    entry = key_of(entry)
    if entry.isalpha():
        return {entry}
    spellings = {_REMARK.sub("", entry), _REMARK.sub("", _OPTIONAL.sub(r"\1", entry))}
    words = {part.strip(_EDGES) for spelling in spellings for part in _BETWEEN_WORDS.split(spelling)}
    # A hyphen or a stop divides words in a text too: "e-mail", "a.m.".
    pieces = {piece for word in words for piece in re.split("[-.～〜]", word)}
    return {form for word in words | pieces if word for form in (word, normalize("NFKC", word))}


def _heading_place(cells: Sequence[str]) -> int | None:
    names = [tables.heading(cell) for cell in cells]
    return next((names.index(heading) for heading in _HEADINGS if heading in names), None)


def _is_header(cells: Sequence[str]) -> bool:
    """A line of its own that says "word" is a word, and so is one beside a number or a level."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) > 1 and not any(map(_LEVEL.fullmatch, filled)) and _heading_place(cells) is not None


def _from_table(path: str) -> tuple[str, list[tuple[int, str]]]:
    """Gives the name of the column that holds the words, and its cells with their lines."""
    table = tables.read_word_table(path, _is_header)
    index = 0 if table.form in ("markdown", "json") else table.header_index(_is_header)
    header = None if index is None else table.rows[index]
    rows = table.rows if index is None else table.rows[index + 1 :]
    place = _heading_place(header.cells) if header else None
    if place is None:
        place = _first_column_of_words(rows[:100])
    return name_column(header, place), [(row.line, row.at(place)) for row in rows if _is_core(row, place)]


def _is_core(row: tables.Row, place: int) -> bool:
    return not any(_ADVANCED.fullmatch(cell.strip()) for cell in row.cells[:place] + row.cells[place + 1 :])


def _first_column_of_words(rows: Sequence[tables.Row]) -> int:
    """Passes over columns of ranks and levels."""
    for place in range(min(20, max((len(row.cells) for row in rows), default=0))):
        if 2 * sum(bool(row.at(place)) and not _LEVEL.fullmatch(row.at(place)) for row in rows) > len(rows):
            return place
    return 0


def _from_json(path: str) -> tuple[str, list[tuple[int, str]]] | None:
    """Gives every string of a JSON file. None if the file is none, or has an object for each word."""
    lines = [] if tables.is_workbook(path) else storage.stream_lines(path, storage.detect_encoding(path))
    text = "".join("\n" if delimited.FENCE.fullmatch(line) else line for line in lines)
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = json.loads(text)
        strings = [(1, string) for string in _strings(value)]
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") == "Extra data":
            return None
        raise InputError(f"{path}: not valid JSON: {error}") from None
    first = value[0] if isinstance(value, list) and value else None
    is_table = isinstance(first, dict) and _heading_place(list(first)) is not None
    return None if is_table else ("its keys and strings", strings)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.encode(errors="replace").decode()
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(part)
