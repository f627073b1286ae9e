"""Cuts Japanese text into UniDic's short units, each with its place and its grammar."""

import csv
import os
import re
import shlex
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import fugashi
import unidic_lite

# MeCab stops at the first, and cannot take the others.
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
# MeCab's time grows with the square of a run of unknown characters, and it fails on a very long text.
_LONGEST_PIECE = 1000
_UP_TO_A_MARK = re.compile(r".*[。！？、，\s]", re.DOTALL)
_FIELDS = 26


class Unit(NamedTuple):
    """A short unit. `kind`, `subkind` and `detail` are UniDic's part of speech, `conjugation` is a class such
    as 五段-カ行, `form` is a form such as 連用形-一般, and `base` is the dictionary form as spelled here."""

    surface: str
    start: int
    end: int
    kind: str
    subkind: str
    detail: str
    conjugation: str
    form: str
    base: str
    lemma: str
    kana: str

    @property
    def tag(self) -> str:
        return f"{self.kind}-{self.subkind}" if self.subkind else self.kind

    @property
    def is_noun(self) -> bool:
        return self.kind in ("名詞", "代名詞") or self.subkind == "名詞的"

    @property
    def is_number(self) -> bool:
        return self.subkind == "数詞" or self.surface.isdecimal()

    @property
    def is_adverbial(self) -> bool:
        """Whether it is a noun that can stand without a particle, as 現在 and the 回 of 3回 can."""
        return self.detail in ("副詞可能", "助数詞", "助数詞可能")

    @property
    def is_mark(self) -> bool:
        """Whether it is a comma, a full stop or the edge of the text."""
        return self.surface in ("", "、", "，", ",", "。", "．", "！", "？", "!", "?", "）", ")")


EDGE = Unit("", 0, 0, "", "", "", "", "", "", "", "")
"""What stands before the first unit and after the last."""


class Sentence:
    """A text and its units. Any place outside them holds `EDGE`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.units = tag(text)

    def __getitem__(self, place: int) -> Unit:
        return self.units[place] if 0 <= place < len(self.units) else EDGE

    @cached_property
    def starting_at(self) -> dict[int, int]:
        return {unit.start: place for place, unit in enumerate(self.units)}

    @cached_property
    def ending_at(self) -> dict[int, int]:
        return {unit.end: place for place, unit in enumerate(self.units)}


def tag(text: str) -> list[Unit]:
    """Gives the units of a text. White space belongs to none."""
    units, end = [], 0
    for piece in _pieces(text):
        offset, seen = end, 0
        for word in _mecab()(piece):
            surface = word.surface
            start = piece.index(surface, seen)
            seen = start + len(surface)
            units.append(Unit(surface, offset + start, offset + seen, *_features(surface, word.feature_raw)))
        end += len(piece)
    return units


def surfaces(text: str) -> list[str]:
    """Gives the spellings of the units, several times faster than `tag`."""
    return [word.surface for piece in _pieces(text) for word in _mecab()(piece)]


@cache
def _mecab() -> fugashi.Tagger:
    # Named outright, since fugashi prefers the full UniDic where it is installed, which splits otherwise.
    folder = unidic_lite.DICDIR
    return fugashi.Tagger(shlex.join(["-d", folder, "-r", os.path.join(folder, "mecabrc")]))


def _pieces(text: str) -> Iterator[str]:
    """Cuts a long text after punctuation, where there is any."""
    text, start = _UNREADABLE.sub("?", text), 0
    while len(text) - start > _LONGEST_PIECE:
        found = _UP_TO_A_MARK.match(text, start, start + _LONGEST_PIECE)
        end = found.end() if found else start + _LONGEST_PIECE
        yield text[start:end]
        start = end
    yield text[start:]


@lru_cache(maxsize=100_000)
def _features(surface: str, row: str) -> tuple[str, str, str, str, str, str, str, str]:
    """A word that is not in the dictionary has only its part of speech."""
    fields = ["" if field == "*" else field for field in next(csv.reader([row]))] + [""] * _FIELDS
    kind, subkind, detail, _, conjugation, form, _, lemma, _, _, base = fields[:11]
    lemma = (lemma or surface).partition("-")[0]
    return kind, subkind, detail, conjugation, form, base or surface, lemma, fields[17]
