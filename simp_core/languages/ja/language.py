"""Japanese, in UniDic short units."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, pairwise

from simp_core.languages.base import Language, PairLimits, Word
from simp_core.languages.en import frequency as english_frequency
from simp_core.languages.ja import negation, sentences, slips, units
from simp_core.languages.ja.intervals import intervals
from simp_core.languages.ja.numerals import NUMERAL, value_of
from simp_core.languages.ja.phrases import starts_of_phrases
from simp_core.languages.ja.script import JAPANESE, KANA, common_kanji
from simp_core.languages.ja.tagger import Sentence, Unit, surfaces, tag
from simp_core.languages.suggestions import LexiconRule, Suggester
from simp_core.languages.tokens import has_letters
from simp_core.languages.units import Units

# Spaces beside Japanese characters are someone else's segmentation, and would steer ours.
_SEGMENTING_SPACE = re.compile(r"(?<=[^\x00-\x7f])\s+|\s+(?=[^\x00-\x7f])")
_OWN_SPACE = re.compile(rf"(?<={JAPANESE.pattern}) +|(?<! ) +(?={JAPANESE.pattern})")
_FOREIGN = re.compile(f"[^{JAPANESE.pattern[1:]}")
# A stem such as 書い is only recognised before its ending.
_ENDINGS = ("", "て", "で", "ない", "ます", "ば", "う", "れる")
_COUNTED = re.compile(r"[一二三四五六七八九十](?:人|日|つ)")
# Words that hold a number which easy Japanese may spell out: 複数 is 2つ以上, and 月額 is 1か月の金額.
_IMPLIED = {1: re.compile("[年月日][額収俸給間]|[単唯片毎各隔]"), 2: re.compile("複数|[両双隔]|[前後]者")}
_LABEL = re.compile("(?=.*[\u3400-\u9fff])[^。，]*")
_PARTICLE = re.compile("[ぁ-ん]{1,3}")
_HANGING = re.compile("(?:[,、，をがはにのでとへもや]|から|より)$")
_FIRST_YEAR = re.compile("(?<=[\u3400-\u9fff])元年|^元年")
_LONGEST_CACHED = 2000
_UNITS = Units(units.SPELLINGS)


class Japanese(Language):
    code = "ja"
    name = "Japanese"
    writes_spaces = False
    longest_mined_phrase = 5
    # Easy Japanese explains a hard word with several, and leaves a sentence without one alone.
    pair_limits = PairLimits(overlap=0, longest=3, unchanged=True)
    # Many short sentences differ in one word, which is the word that a test is about.
    near_copies_leak = False

    @property
    def signature(self) -> str:
        return "ja-unidic-lite"

    def writes(self, text: str) -> bool:
        return not text.isascii() and bool(JAPANESE.search(text))

    def recognises(self, text: str) -> bool:
        return not text.isascii() and bool(KANA.search(text))

    def sentence_ends(self, line: str) -> list[int]:
        return sentences.sentence_ends(line)

    def hangs(self, line: str) -> bool:
        return bool(_HANGING.search(line[-2:]))

    def segment(self, text: str) -> str:
        return " ".join(surfaces(_readable(text)))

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
        return [unit.surface for unit in _units(text) if unit.kind != "補助記号"]

    def analyse(self, text: str) -> list[Word]:
        return [
            Word(
                (unit.surface, unit.lemma, unit.base),
                "記号" in unit.kind or unit.subkind in ("固有名詞", "数詞") or not has_letters(unit.surface),
                *span,
            )
            for unit, span in zip(_units(text), self._spans(text), strict=True)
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
        return _UNITS.find(_in_digits(text))

    def intervals(self, text: str) -> set[str]:
        return intervals(_in_digits(text))

    def is_fragment(self, sentence: str) -> bool:
        """A model may leave half of a verb behind, as in 向した for 向上した."""
        return any(
            unit.is_noun and unit.detail == "一般" and len(unit.surface) == 1 and after.lemma == "為る"
            for unit, after in pairwise(_units(sentence))
        )

    def count_dangling(self, text: str) -> int:
        return len(slips.DANGLING.findall(self.unspaced(text)))

    def count_doubled(self, text: str) -> int:
        return len(slips.DOUBLED.findall(self.unspaced(text)))

    def alphabet(self) -> list[str]:
        return common_kanji()

    def numbers(self, text: str, *, ambiguous: bool = False) -> set[Decimal]:
        numerals = "".join(unit.surface if _is_numeral(unit) else " " for unit in _units(text))
        found = NUMERAL.findall(unicodedata.normalize("NFKC", numerals))
        values = {value_of(numeral) for numeral in found if ambiguous or numeral != "一"}
        plain = _readable(text)
        if _FIRST_YEAR.search(plain):
            values.add(Decimal(1))
        if ambiguous:
            values.update(Decimal(value) for value, words in _IMPLIED.items() if words.search(plain))
        return values

    def new_names(self, source: str, output: str) -> set[str]:
        """A quotation, and a word with its reading, must stay as they are written, just as a name must."""
        known, written = "".join(source.split()), "".join(output.split())
        names = {
            unit.surface
            for unit in _units(output)
            if unit.subkind == "固有名詞" and unit.surface not in known
        }
        return names.union(slips.changed_quotations(known, written), slips.changed_readings(known, written))

    def negations(self, text: str, *, ambiguous: bool = False) -> int:
        plain = negation.without_false_negations(self.unspaced(text), ambiguous=ambiguous)
        units = _units(text if plain == self.unspaced(text) else plain)
        return sum(negation.negates(unit, ambiguous=ambiguous) for unit in units)

    def suggester(self, rules: Sequence[LexiconRule]) -> Suggester:
        # Its patterns are slow to compile, and a run in English has no use for them.
        from simp_core.languages.ja.suggesting import JapaneseSuggester

        return JapaneseSuggester(rules)

    def explained_terms(self, sentence: str) -> set[str]:
        from simp_core.languages.ja.closed import explained_terms

        return explained_terms(sentence)

    def furigana(self, sentence: str) -> list[tuple[int, int, str]]:
        from simp_core.languages.ja.furigana import furigana

        return furigana(sentence)

    def phrase_starts(self, sentence: str) -> list[int]:
        return list(starts_of_phrases(Sentence(sentence)))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each unit stands. One may have a space inside, where a line was wrapped."""
        places, seen = [place for place, character in enumerate(text) if not character.isspace()], 0
        for surface in surfaces(_readable(text)):
            yield places[seen], places[(seen := seen + len(surface)) - 1] + 1


def _readable(text: str) -> str:
    return _SEGMENTING_SPACE.sub("", " ".join(text.split()))


def _units(text: str) -> list[Unit]:
    """The places of these units are not those in `text`, whose spaces are left out."""
    return _cached_units(text) if len(text) <= _LONGEST_CACHED else tag(_readable(text))


@lru_cache(maxsize=4000)
def _cached_units(text: str) -> list[Unit]:
    return tag(_readable(text))


def _is_numeral(unit: Unit) -> bool:
    """The 十 of 十分 ("enough") is no number, so only numerals and counted words are read."""
    return unit.is_number or unit.surface in (",", ".", "，", "．") or bool(_COUNTED.fullmatch(unit.surface))


def _in_digits(text: str) -> str:
    """Gives the text with 2錠 for 二錠, 30000円 for 3万円, and 1年 for the first year of an era."""
    pieces = []
    for is_numeral, run in groupby(_units(text), _is_numeral):
        piece = unicodedata.normalize("NFKC", "".join(unit.surface for unit in run))
        pieces.append(NUMERAL.sub(lambda found: f"{value_of(found[0]):f}", piece) if is_numeral else piece)
    return _FIRST_YEAR.sub("1年", "".join(pieces))
