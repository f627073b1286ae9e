"""Reads a user's list of replacements: CSV, TSV or a Markdown table."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from simp_core.errors import InputError

SCORE = r"-?\d*\.?\d+(?:[eE]-?\d+)?"
OMIT = "(omit)"
_HARD_HEADINGS = "hard|complex|difficult|original|source|input|from|word|term|avoid|don't say|instead of"
_SIMPLE_HEADINGS = "simple|plain|easy|replacement|target|output|to|use|say"
_TABLE_RULE = re.compile(r"\|? *:?-{3,}:? *(?:\| *:?-{3,}:? *)+\|?")

Lines = Sequence[tuple[int, str]]


class Replacement(NamedTuple):
    hard: str
    simple: str
    weight: float = 1


def read_list(path: str, lines: Lines) -> Iterator[Replacement]:
    """`lines` are those with content, and their numbers."""
    markdown = any(_TABLE_RULE.fullmatch(line.strip()) for _, line in lines)
    for entry in _from_markdown(path, lines) if markdown else _from_delimited(path, lines):
        # A spreadsheet's capital is no part of the word, but that of a name or acronym is.
        capitalised = entry.hard[0].isupper() and entry.simple == entry.simple.capitalize()
        yield entry._replace(simple=entry.simple.lower()) if capitalised else entry


def _tidy(cell: str) -> str:
    return " ".join(normalize("NFC", cell).split())


def _from_delimited(path: str, lines: Lines) -> Iterator[Replacement]:
    """Hard, simple and perhaps a weight. A title and a header may stand above them."""
    separator = max("\t;,", key=lambda mark: sum(mark in line for _, line in lines))
    rows = [(number, [*map(_tidy, next(csv.reader([line], delimiter=separator)))]) for number, line in lines]
    columns = [0, 1, 2]
    for index, (_, cells) in enumerate(rows[:10]):
        names = [cell.lower().replace("’", "'") for cell in cells]
        hard, simple, weight = (
            [place for place, name in enumerate(names) if re.fullmatch(headings, name)]
            for headings in (_HARD_HEADINGS, _SIMPLE_HEADINGS, "weight")
        )
        if hard and simple:
            rows, columns = rows[index + 1 :], [hard[0], simple[0], *weight[:1]]
            break
    for number, cells in rows:
        values = [cells[place] if place < len(cells) else "" for place in columns]
        if not any(cells):
            continue
        score = "".join(values[2:]).replace(",", ".") or "1"
        if not all(values[:2]) or not re.fullmatch(SCORE, score) or not 0 <= float(score) <= 1:
            raise InputError(
                f"{path}, line {number}: expected a hard phrase, a simple one and any weight from 0 to 1"
            )
        yield Replacement(values[0], values[1], float(score))


def _from_markdown(path: str, lines: Lines) -> Iterator[Replacement]:
    """The first two columns of each table. A cell may have several phrases, with commas between them."""
    inside = False
    for number, line in lines:
        if _TABLE_RULE.fullmatch(line.strip()):
            inside = True
        elif inside := inside and "|" in line:
            cells = [_tidy(re.sub(r"[*`]", "", cell)) for cell in line.strip().strip("|").split("|")]
            if len(cells) < 2 or not all(cells[:2]):
                raise InputError(f"{path}, line {number}: expected a hard phrase and a simple one")
            hard, simple = (re.split(r", +", cell) for cell in cells[:2])
            words = [phrase for phrase in (re.sub(r"\(.*?\)", "", s).strip() for s in simple) if phrase]
            # Brackets on the left, a blank to fill in, or only a remark on the right: advice to a writer.
            if not re.search(r"[(_]", cells[0]) and (choices := words or [OMIT] * (OMIT in simple)):
                for place, phrase in enumerate(hard):
                    yield Replacement(phrase, choices[place if len(choices) == len(hard) else 0])
