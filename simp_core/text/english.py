"""English words, names and negation."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from simplemma import is_known, lemmatize

from simp_core.options import LanguageCode
from simp_core.text.foreign import is_not_english
from simp_core.text.inflection import all_forms
from simp_core.text.language import Word
from simp_core.text.negation import negations
from simp_core.text.numbers import numbers
from simp_core.text.sentences import count_sentences
from simp_core.text.words import rarity, tokens, words

_LETTERS = re.compile(r"[^\W\d_]+")
_PART = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['’]\w+)*")
_CLITIC = re.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$")
# Tokenised text has "he 's" for "he's".
_SPLIT_CLITIC = re.compile(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)")
_SENTENCE_START = re.compile(r"(?:^|\n|(?:^|\n)\s*[-*+•‣◦▪–>#]+\s|[.!?:][\"'”’)]*\s|[\"“‘(])[\s\"'“‘(]*$")
_TOKENISED_END = re.compile(r" [.!?] (?=\W*\w)")
# Any word has a capital at the start of a sentence, so only one rarer than this is taken for a name there.
_NAME_RARITY = 5.0


class English:
    code: LanguageCode = "en"

    def segment(self, text: str) -> str:
        return text

    spaced = unspaced = segment

    def is_foreign(self, text: str) -> bool:
        return is_not_english(text)

    def words(self, text: str) -> list[str]:
        return words(_SPLIT_CLITIC.sub("", text))

    def analyse(self, text: str) -> list[Word]:
        return [
            Word(_forms(part[0].lower()), _is_exempt(part), *part.span()) for part in _PART.finditer(text)
        ]

    def readings(self, word: str) -> Iterator[Word]:
        yield Word(_forms(word.lower()), not word[0].isalpha(), 0, len(word))

    def inflections(self, word: str) -> set[str]:
        return {spelling for form in all_forms(word) for spelling in (form, form.capitalize())}

    def count_sentences(self, text: str) -> int:
        return sum(count_sentences(piece) for piece in _TOKENISED_END.split(text))

    def numbers(self, text: str, *, ambiguous: bool = False) -> set[Decimal]:
        return numbers(text, ambiguous=ambiguous)

    def new_names(self, source: str, output: str) -> set[str]:
        """Capitalised words of the output that the source has in no letter case."""
        known = {word.lower() for word in _LETTERS.findall(source)}
        return {
            word[0] for word in _LETTERS.finditer(output) if word[0].lower() not in known and _is_name(word)
        }

    def negations(self, text: str, *, ambiguous: bool = False) -> int:
        return negations(text, ambiguous=ambiguous)


def count_tokens(text: str) -> int:
    """Words, numbers and punctuation marks."""
    return len(tokens(_SPLIT_CLITIC.sub("", text)))


def _is_name(word: re.Match[str]) -> bool:
    if not word[0][0].isupper() or word[0] == "I":
        return False
    return not _opens_sentence(word) or rarity(word[0].lower()) > _NAME_RARITY


def _is_exempt(word: re.Match[str]) -> bool:
    """A number or a name. Rare words are what a vocabulary is about, so "Commence" must not pass for one."""
    if not word[0][0].isalpha():
        return True
    return _is_name(word) and not (_opens_sentence(word) and is_known(word[0].lower(), "en"))


def _opens_sentence(word: re.Match[str]) -> bool:
    return bool(_SENTENCE_START.search(word.string[max(0, word.start() - 20) : word.start()]))


@lru_cache(maxsize=200_000)
def _forms(word: str) -> tuple[str, ...]:
    word = word.replace("’", "'")
    stem = {"can't": "can", "won't": "will"}.get(word) or _CLITIC.sub("", word) or word
    return word, stem, lemmatize(stem, "en").lower()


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
