"""Reads published rule files and users' lists into a rule table."""

import math
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple
from unicodedata import normalize

from simp_core.errors import InputError
from simp_core.io import storage, tables
from simp_core.languages.registry import language_of
from simp_core.languages.tokens import tokens
from simp_core.rules.lists import OMIT, SCORE, read_list
from simp_core.rules.table import Rule, RuleTable

_NOT_RULES = re.compile(r"(?:^|/)(?:\.[^/]|readme|licen[cs]e)", re.IGNORECASE)


class _Line(NamedTuple):
    hard: str
    simple: str
    weight: float
    paraphrase_score: float = math.inf
    category: str | None = None


def _simple_ppdb(paraphrase: str, simplification: str, category: str, hard: str, simple: str) -> _Line:
    return _Line(hard, simple, float(simplification), float(paraphrase), category.strip("[]"))


def _unscored_ppdb(paraphrase: str, category: str, hard: str, simple: str) -> _Line:
    return _Line(hard, simple, min(1, float(paraphrase) / 5), float(paraphrase), category.strip("[]"))


def _simple_ppdb_plus(first: str, second: str, complexity: str, paraphrase: str) -> _Line:
    hard, simple = (first, second) if float(complexity) > 0 else (second, first)
    return _Line(hard, simple, min(1, abs(float(complexity))), float(paraphrase))


def _levelled(hard: str, simple: str, probability: str, cosine: str, level: str, simple_level: str) -> _Line:
    """The Japanese lexicon of Nishihara & Kajiwara 2020."""
    return _Line(hard, simple, min(1, float(probability)) if int(simple_level) < int(level) else 0)


_CELL = r"[^\t]*"
# The first line, its number of cells, and how to read them.
_PUBLISHED: list[tuple[str, int, Callable[..., _Line]]] = [
    (rf"{SCORE}\t{SCORE}\t\[{_CELL}\]\t{_CELL}\t.*", 5, _simple_ppdb),
    (rf"{SCORE}\t\[{_CELL}\]\t{_CELL}\t.*", 4, _unscored_ppdb),
    (rf"{_CELL}\t{_CELL}\t{SCORE}\t{SCORE}\t\d\t\d", 6, _levelled),
    (rf"{_CELL}\t{_CELL}\t{SCORE}\t{SCORE}", 4, _simple_ppdb_plus),
]


def read_rules(path: str) -> RuleTable:
    """A rule table, or any file that `import_rules` reads."""
    with storage.open_binary(path) as file:
        is_table = file.read(4) == b"PAR1"
    return RuleTable.read(path) if is_table else import_rules(path)[0]


def import_rules(
    path: str, min_weight: float = 0, min_paraphrase_score: float = 0
) -> tuple[RuleTable, dict[str, int]]:
    """The table, and how many lines were read, dropped for each reason, and added as inflected forms."""
    counts = Counter(dict.fromkeys(("read", "low_score", "unchanged", "forms_clash", "inflected"), 0))
    lines = ((number, line) for number, line in enumerate(_lines(path), 1) if line.strip())
    head = [] if tables.is_workbook(path) else list(islice(lines, 1))
    first = "\t".join(_cells(head[0][1])) if head else ""
    published = next((form for form in _PUBLISHED if re.fullmatch(form[0], first)), None)

    def kept(parsed: Iterable[_Line]) -> Iterator[Rule]:
        for hard, simple, weight, paraphrase_score, category in parsed:
            counts["read"] += 1
            if weight <= 0 or weight < min_weight or paraphrase_score < min_paraphrase_score:
                counts["low_score"] += 1
                continue
            hard, simple = phrase_key(hard), spaced_phrase(_untokenise(simple) if published else simple)
            if hard == simple.lower():
                counts["unchanged"] += 1
            elif published and " " not in hard + simple and _forms_clash(hard, simple, category):
                counts["forms_clash"] += 1
            else:
                yield Rule(hard, simple, weight, 0, None if category == "X" else category)

    if published:
        table = RuleTable.of(kept(_read_published(path, chain(head, lines), *published[1:])))
    else:
        entries = read_list(path, list(_lines(path)) if _is_archive(path) else None)
        rules = list(kept(_Line(e.hard, e.simple, e.weight) for e in entries if e.simple != OMIT))
        table = RuleTable.of(_with_inflections(rules))
        counts["inflected"] = len(table) - len({rule[:2] for rule in rules})
    if not len(table):
        raise InputError(f"{path}: no rule is left of the {counts['read']:,} that were read")
    return table, {**counts, "rules": len(table)}


def _is_archive(path: str) -> bool:
    return path.lower().endswith((".tgz", ".tar.gz", ".tar"))


def _lines(path: str) -> Iterator[str]:
    if not _is_archive(path):
        yield from storage.stream_lines(path, storage.detect_encoding(path))
        return
    try:
        with storage.open_binary(path) as file, tarfile.open(fileobj=file) as archive:
            for member in archive:
                if not _NOT_RULES.search(member.name) and (stream := archive.extractfile(member)):
                    yield from storage.decode_lines(stream, path, "utf-8")
    except tarfile.TarError as error:
        raise InputError(f"{path}: cannot be read as an archive: {error}") from None


def _read_published(
    path: str, lines: Iterable[tuple[int, str]], width: int, parse: Callable[..., _Line]
) -> Iterator[_Line]:
    for number, line in lines:
        cells = _cells(line)
        try:
            if len(cells) != width or not all(cells):
                raise ValueError(f"expected {width} filled cells with tabs between them")
            parsed = parse(*cells)
            if not parsed.weight <= 1:
                raise ValueError(f"the score {parsed.weight} is not from 0 to 1")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        yield parsed


def _cells(line: str) -> list[str]:
    """A published file has quotes as tokens, so they mark cells only where every cell has them."""
    cells = [cell.strip() for cell in normalize("NFC", line).rstrip().split("\t")]
    if all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def phrase_key(phrase: str) -> str:
    if phrase.islower() and phrase.replace(" ", "").isalpha():
        return phrase
    return " ".join(token.key for token in tokens(spaced_phrase(_untokenise(phrase))))


def spaced_phrase(phrase: str) -> str:
    return phrase if phrase.isascii() else language_of(phrase).spaced(phrase)


def _forms_clash(hard: str, simple: str, category: str | None) -> bool:
    return language_of(hard).grammar.forms_clash(hard, simple, category)


def _untokenise(phrase: str) -> str:
    if phrase.replace(" ", "").isalpha():
        return phrase
    return re.sub(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b|[,.;:!?])", "", phrase)


def _with_inflections(rules: list[Rule]) -> Iterable[Rule]:
    found = {rule[:2]: rule for rule in rules}
    for rule in rules:
        for hard, simple, tag in language_of(rule.hard).grammar.inflect_both(rule.hard, rule.simple):
            earlier = found.get((hard, simple))
            # A form that is both verb and noun, or past and participle, has no one category.
            found[hard, simple] = (
                earlier._replace(category=None) if earlier else Rule(hard, simple, rule.weight, 0, tag)
            )
    return found.values()
