"""Japanese, in UniDic short units."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

import fugashi
import unidic_lite

from simp_core.languages.base import Language, PairLimits, Word
from simp_core.languages.en import frequency as english_frequency
from simp_core.languages.ja import closed, units
from simp_core.languages.ja.script import JAPANESE, KANA, common_kanji
from simp_core.languages.ja.suggesting import JapaneseSuggester
from simp_core.languages.suggestions import LexiconRule, Suggester
from simp_core.languages.tokens import has_letters
from simp_core.languages.units import Units

# Spaces beside Japanese characters are someone else's segmentation, and would steer ours.
_SEGMENTING_SPACE = re.compile(r"(?<=[^\x00-\x7f])\s+|\s+(?=[^\x00-\x7f])")
_OWN_SPACE = re.compile(rf"(?<={JAPANESE.pattern}) +| +(?={JAPANESE.pattern})")
_FOREIGN = re.compile(f"[^{JAPANESE.pattern[1:]}")
# MeCab stops at the first, and cannot take the others.
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
# A stem such as 書い is only recognised before its ending.
_ENDINGS = ("", "て", "で", "ない", "ます", "ば", "う", "れる")
_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789", ",")
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "億": 10**8, "兆": 10**12}
_NUMERAL = re.compile(r"(?:\d+(?:,\d{3})*(?:\.\d+)?|[〇一二三四五六七八九十百千万億兆])+")
_COUNTED = re.compile(r"[一二三四五六七八九十](?:人|日|つ)")
_NEGATIONS = ("ない", "無い", "ず")
_NEGATIVE = re.compile(
    "[無不未非否禁嫌]|欠席|駄目|下手|苦手|留守|滅多|まい|[詰つ]まらない|下らない|偶然|難い|見?失う|取り消す"
)
# "Must", "may", "surely", "sorry" and "isn't it".
_NOT_NEGATING = re.compile(
    "(?:なければ|なくては|なくちゃ|なきゃ|ないと|ねば)(?:な[らり]|いけ)(?:な[いかく]|ません|ぬ|ん)"
    "|(?:かも[し知]れ|違いあり|すみ|申し訳あり)ません|(?:かも[し知]れ|違い|相違|すま|申し訳)な[いかく]|ませんか"
)
_LABEL = re.compile("(?=.*[\u3400-\u9fff])[^。，]*")
_PARTICLE = re.compile("[ぁ-ん]{1,3}")
_QUOTING = re.compile("(?<=[」』）])(?:と|って|[、，]|[のをがにはも])")
# The splitter would end a sentence at these points, and would not before these letters.
_MISLEADING = re.compile(r"(?<=\d)[.．](?=\d)|(?<=[A-Za-z])\.(?=\S)|(?<=[。！？])[a-z]")
_DANGLING = re.compile("[,、] ?[.。]")
_UNITS = Units(units.SPELLINGS)


class _Unit(NamedTuple):
    surface: str
    base: str
    lemma: str
    kind: str
    subkind: str


class Japanese(Language):
    code = "ja"
    name = "Japanese"
    writes_spaces = False
    longest_mined_phrase = 5
    # Easy Japanese explains a hard word with several, and leaves a sentence without one alone.
    pair_limits = PairLimits(overlap=0, longest=3, unchanged=True)
    # Many short sentences differ in one word, which is the word that a test is about.
    near_copies_leak = False

    def __init__(self) -> None:
        self._units = lru_cache(maxsize=20_000)(self._tag)

    @cached_property
    def _tagger(self) -> fugashi.Tagger:
        # Named outright, since fugashi prefers the full UniDic where it is installed, which splits otherwise.
        folder = unidic_lite.DICDIR
        return fugashi.Tagger(shlex.join(["-d", folder, "-r", os.path.join(folder, "mecabrc")]))

    @property
    def signature(self) -> str:
        return "ja-unidic-lite"

    def writes(self, text: str) -> bool:
        return not text.isascii() and bool(JAPANESE.search(text))

    def recognises(self, text: str) -> bool:
        return not text.isascii() and bool(KANA.search(text))

    def sentence_ends(self, line: str) -> list[int]:
        ends = super().sentence_ends(_MISLEADING.sub("あ", line))
        return [end for end in ends if not _QUOTING.match(line, end)]

    def hangs(self, line: str) -> bool:
        return line.endswith((",", "、", "，"))

    def segment(self, text: str) -> str:
        return " ".join(self._surfaces(text))

    def spaced(self, text: str) -> str:
        """Text in other scripts keeps its own spaces, and gets no more."""
        if not _FOREIGN.search(text):
            return self.segment(text)
        pieces, previous = [], 0
        for start, end in self._spans(text):
            joined = start == previous and not JAPANESE.search(text[max(0, start - 1) : start + 1])
            pieces += ["" if joined else " ", "".join(text[start:end].split())]
            previous = end
        return " ".join("".join(pieces).split())

    def unspaced(self, text: str) -> str:
        return _OWN_SPACE.sub("", text)

    def is_foreign(self, text: str) -> bool:
        """Without kana, only a label in kanji is taken for Japanese."""
        return not KANA.search(text) and not _LABEL.fullmatch(text)

    def words(self, text: str) -> list[str]:
        return [unit.surface for unit in self._units(text) if unit.kind != "補助記号"]

    def analyse(self, text: str) -> list[Word]:
        return [
            Word(
                (unit.surface, unit.lemma, unit.base),
                "記号" in unit.kind or unit.subkind in ("固有名詞", "数詞") or not has_letters(unit.surface),
                *span,
            )
            for unit, span in zip(self._units(text), self._spans(text), strict=True)
        ]

    def readings(self, word: str) -> Iterator[Word]:
        for ending in _ENDINGS:
            for before in ("", "私は"):
                yield from (
                    found
                    for found in self.analyse(before + word + ending)
                    if (found.start, found.end) == (len(before), len(before + word))
                )

    def is_function_word(self, word: str) -> bool:
        return bool(_PARTICLE.fullmatch(word)) or english_frequency.is_function_word(word)

    def rarity(self, word: str) -> float:
        """Only words in Latin letters have one. Models with controls were trained with these values."""
        return english_frequency.rarity(word)

    def count_sentences(self, text: str) -> int:
        return super().count_sentences(self.unspaced(text))

    def units(self, text: str) -> dict[str, set[str]]:
        return _UNITS.find(self.unspaced(text))

    def count_dangling(self, text: str) -> int:
        return len(_DANGLING.findall(text))

    def alphabet(self) -> list[str]:
        return common_kanji()

    def numbers(self, text: str, *, ambiguous: bool = False) -> set[Decimal]:
        # The 十 of 十分 ("enough") is no number, so only numerals and counted words are read.
        numerals = "".join(
            unit.surface
            if unit.subkind == "数詞"
            or unit.surface.isdecimal()
            or unit.surface in (",", ".", "，", "．")
            or _COUNTED.fullmatch(unit.surface)
            else " "
            for unit in self._units(text)
        )
        found = _NUMERAL.findall(unicodedata.normalize("NFKC", numerals))
        return {_value(numeral) for numeral in found if ambiguous or numeral != "一"}

    def new_names(self, source: str, output: str) -> set[str]:
        known = "".join(source.split())
        return {
            unit.surface
            for unit in self._units(output)
            if unit.subkind == "固有名詞" and unit.surface not in known
        }

    def negations(self, text: str, *, ambiguous: bool = False) -> int:
        plain = _NOT_NEGATING.sub("、", self.unspaced(text))
        units = self._units(text if plain == self.unspaced(text) else plain)
        return sum(u.lemma in _NEGATIONS or (ambiguous and bool(_NEGATIVE.match(u.lemma))) for u in units)

    def suggester(self, rules: Sequence[LexiconRule]) -> Suggester:
        return JapaneseSuggester(rules)

    def explained_terms(self, sentence: str) -> set[str]:
        return closed.explained_terms(sentence)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each unit stands. One may have a space inside, where a line was wrapped."""
        places, seen = [place for place, character in enumerate(text) if not character.isspace()], 0
        for surface in self._surfaces(text):
            yield places[seen], places[(seen := seen + len(surface)) - 1] + 1

    def _surfaces(self, text: str) -> list[str]:
        """Several times faster than reading the units' features too."""
        return [word.surface for word in self._tagger(_readable(text))]

    def _tag(self, text: str) -> list[_Unit]:
        return [
            _Unit(
                word.surface,
                word.feature.orthBase or word.surface,
                (word.feature.lemma or word.surface).partition("-")[0],
                word.feature.pos1,
                word.feature.pos2,
            )
            for word in self._tagger(_readable(text))
        ]


def _readable(text: str) -> str:
    return _UNREADABLE.sub("?", " ".join(_SEGMENTING_SPACE.sub("", text).split()))


def _value(numeral: str) -> Decimal:
    total = group = last = Decimal(0)
    for piece in re.findall(r"\d+(?:\.\d+)?|[^\d.]", numeral.translate(_DIGITS)):
        if piece in _SMALL_UNITS:
            group, last = group + (last or 1) * _SMALL_UNITS[piece], Decimal(0)
        elif piece in _LARGE_UNITS:
            total, group, last = total + (group + last or 1) * _LARGE_UNITS[piece], Decimal(0), Decimal(0)
        else:
            last = Decimal(piece)
    return total + group + last
