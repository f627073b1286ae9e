"""English words, names and negation."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from simp_core.languages.base import Language, Word
from simp_core.languages.en import (
    duties,
    foreign,
    frequency,
    negation,
    numbers,
    opposites,
    quantities,
    slips,
    units,
)
from simp_core.languages.en.dictionaries import is_known, likeliest_lemma
from simp_core.languages.en.frequency import rarity
from simp_core.languages.en.grammar import EnglishGrammar
from simp_core.languages.en.inflection import all_forms
from simp_core.languages.suggestions import LexiconRule, Suggester
from simp_core.languages.tokens import tokens, words
from simp_core.languages.units import Units

_LETTERS = re.compile(r"[^\W\d_]+")
_PART = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['’]\w+)*")
_CLITIC = re.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$")
# Tokenised text has "he 's" for "he's".
_SPLIT_CLITIC = re.compile(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)")
_SENTENCE_START = re.compile(r"(?:^|\n|(?:^|\n)\s*[-*+•‣◦▪–>#]+\s|[.!?:][\"'”’)]*\s|[\"“‘(])[\s\"'“‘(]*$")
_TOKENISED_END = re.compile(r" [.!?] (?=\W*\w)")
# Any word has a capital at the start of a sentence, so only one rarer than this is taken for a name there.
_NAME_RARITY = 5.0
_HANGING = re.compile(r"(?:,|\b(?:a|an|and|at|by|for|from|in|of|on|or|that|the|to|with|Mr\.|Mrs\.|Dr\.))$")


class English(Language):
    code = "en"
    name = "English"
    grammar = EnglishGrammar()
    has_grades = True
    has_frequencies = True
    empty_words = ("a", "an", "the", "and", "of")
    indefinite_articles = ("a", "an")
    has_entailment_model = True

    is_function_word = staticmethod(frequency.is_function_word)
    numbers = staticmethod(numbers.numbers)
    negations = staticmethod(negation.negations)
    negated_stems = staticmethod(negation.negated_stems)
    swaps_opposites = staticmethod(opposites.swaps_opposites)
    drops_duty = staticmethod(duties.drops_duty)
    is_foreign = staticmethod(foreign.is_not_english)
    limits = staticmethod(quantities.limits)
    magnitudes = staticmethod(quantities.magnitudes)
    intervals = staticmethod(quantities.intervals)
    units = staticmethod(Units(units.SPELLINGS).find)

    def sentence_ends(self, line: str) -> list[int]:
        return super().sentence_ends(line.replace("．", "."))

    def hangs(self, line: str) -> bool:
        return bool(_HANGING.search(line[-8:]))

    def words(self, text: str) -> list[str]:
        return words(_SPLIT_CLITIC.sub("", text))

    def analyse(self, text: str) -> list[Word]:
        return [
            Word(_forms(part[0].lower()), _is_exempt(part), *part.span()) for part in _PART.finditer(text)
        ]

    def names(self, text: str) -> list[Word]:
        """Only words with a capital are looked at, and no lemma is looked up."""
        capitalised = (part for part in _PART.finditer(text) if part[0][0].isupper())
        return [
            Word(_with_stem(part[0].lower()), True, *part.span())
            for part in capitalised
            if _is_exempt(part) and self.may_be_name(part[0].lower())
        ]

    def readings(self, word: str) -> Iterator[Word]:
        yield Word(_forms(word.lower()), not word[0].isalpha(), 0, len(word))

    def inflections(self, word: str) -> set[str]:
        return {spelling for form in all_forms(word) for spelling in (form, form.capitalize())}

    def count_sentences(self, text: str) -> int:
        return sum(1 for piece in _TOKENISED_END.split(text) for _ in self.sentences(piece))

    def rarity(self, word: str) -> float:
        return rarity(word)

    def length(self, text: str) -> int:
        """A punctuation mark counts as a word."""
        return len(tokens(_SPLIT_CLITIC.sub("", text)))

    def syllables(self, word: str) -> int:
        return syllables(word)

    def new_names(self, source: str, output: str) -> set[str]:
        """Capitalised words of the output that the source has in no letter case."""
        known = _lowered_words(source)
        new = {word for word in _LETTERS.findall(output) if word[0].isupper() and word.lower() not in known}
        if not new:
            return new
        return {word[0] for word in _LETTERS.finditer(output) if word[0] in new and _is_name(word)}

    def is_fragment(self, sentence: str) -> bool:
        return bool(slips.FRAGMENT.match(sentence))

    def count_dangling(self, text: str) -> int:
        return len(slips.DANGLING.findall(text))

    def count_doubled(self, text: str) -> int:
        return len(slips.DOUBLED.findall(text))

    def suggester(self, rules: Sequence[LexiconRule]) -> Suggester:
        from simp_core.languages.en.suggesting import EnglishSuggester  # NumPy is slow to import.

        return EnglishSuggester(rules)

    def explained_terms(self, sentence: str) -> set[str]:
        from simp_core.languages.en.closed import explained_terms

        return explained_terms(sentence)

    def repaired(self, line: str) -> str | None:
        from simp_core.languages.en.repair import repair_encoding  # ftfy is slow to import.

        return repair_encoding(line)

    def untokenised(self, line: str) -> str:
        from simp_core.languages.en.repair import undo_tokenisation

        return undo_tokenisation(line)


@lru_cache(maxsize=256)
def _lowered_words(source: str) -> frozenset[str]:
    """A guarded search asks about the same source at every step."""
    return frozenset(map(str.lower, _LETTERS.findall(source)))


def _is_name(word: re.Match[str]) -> bool:
    if not word[0][0].isupper() or word[0] == "I":
        return False
    return not _opens_sentence(word) or rarity(word[0].lower()) > _NAME_RARITY


def _is_exempt(word: re.Match[str]) -> bool:
    """A number or a name. Rare words are what a vocabulary is about, so "Commence" must not pass for one."""
    if not word[0][0].isalpha():
        return True
    return _is_name(word) and not (_opens_sentence(word) and is_known(word[0].lower()))


def _opens_sentence(word: re.Match[str]) -> bool:
    return bool(_SENTENCE_START.search(word.string[max(0, word.start() - 20) : word.start()]))


@lru_cache(maxsize=50_000)
def _forms(word: str) -> tuple[str, ...]:
    word, stem = _with_stem(word)
    return word, stem, likeliest_lemma(stem).lower()


def _with_stem(word: str) -> tuple[str, str]:
    word = word.replace("’", "'")
    return word, {"can't": "can", "won't": "will"}.get(word) or _CLITIC.sub("", word) or word


@lru_cache(maxsize=200_000)
def syllables(word: str) -> int:
    """Groups of vowels, less a silent ending, plus vowel pairs that are spoken apart. At least one."""
    word = re.sub(r"'s$", "", word)
    groups = len(re.findall(r"[aeiouyà-öø-ü]+", word))
    silent = re.findall(
        r"(?:[^aeiouyl]|[aeiouyl]l)e(?:ly|ment|ful)?\b|[^aeiouytd]ed\b|(?:[^aeiouyscxzghl]|[aeiou]l)es\b",
        word,
    )
    apart = re.findall(r"[^cgst]i[ao]|iu|[^gq]ua|[aeiouy]ing\b|ism\b", word)
    return max(1, groups - len(silent) + len(apart))
