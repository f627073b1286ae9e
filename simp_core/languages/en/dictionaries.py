"""The dictionaries of lemminflect, simplemma and wordfreq, as cached tables.

The libraries parse theirs at every start, which takes two seconds and gives each process its own copy.
"""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version

Forms = dict[str, tuple[str, ...]]
# Raise this with any change to what a table holds.
_VERSION = 2
_TAG_BEGINNINGS = {"VERB": "VB", "AUX": "VB", "ADJ": "JJ", "ADV": "RB", "NOUN": "NN"}
# Any other word, wordfreq would first normalise, or take apart in a way that depends on the language.
_PLAIN = re.compile("[a-z]+(?:-[a-z]+)*")
_LOWEST_FREQUENCY = 1e-9


def _table(library: str, name: str, make: Callable[[], Mapping[str, str]]) -> Mapping[str, str]:
    from simp_core.io.cache import cached_table  # NumPy is slow to import.

    return cached_table(f"en-{name}", [str(_VERSION), library, version(library)], make)


def lemmas_of(word: str) -> Forms:
    """Gives the lemmas that a spelling may have, by their parts of speech."""
    return _look_up("lemmas", word)


def inflections_of(lemma: str, kind: str | None = None) -> Forms:
    """Gives a lemma's spellings by their tags, for one part of speech or for all."""
    found = _look_up("inflections", lemma)
    return {tag: forms for tag, forms in found.items() if not kind or tag.startswith(_TAG_BEGINNINGS[kind])}


def _look_up(name: str, word: str) -> Forms:
    """The forms get the word's capitals."""
    text = _lemminflect(name).get(word.lower())
    if not text:
        return {}
    recase = str.upper if word.isupper() else str.capitalize if word[0].isupper() else str.lower
    return {tag: tuple(map(recase, forms)) for tag, forms in json.loads(text).items()}


@cache
def _lemminflect(name: str) -> Mapping[str, str]:
    def make() -> dict[str, str]:
        from lemminflect import config
        from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
        from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec
        from lemminflect.codecs.OverridesCodec import OverridesCodec

        if name == "lemmas":
            listed, overrides = LemmaLUCodec.load(config.lemma_lu_fn), config.lemma_overrides_fn
        else:
            listed, overrides = InflectionLUCodec.load(config.inflection_lu_fn), config.infl_overrides_fn
        for word, forms in OverridesCodec.load(overrides).items():
            listed[word] = listed.get(word, {}) | forms
        return {word: json.dumps(forms) for word, forms in listed.items()}

    return _table("lemminflect", name, make)


def likeliest_lemma(word: str) -> str:
    """Gives simplemma's one choice, which may be a guess."""
    return _simplemma()[0](word)


def is_known(word: str) -> bool:
    return _simplemma()[1](unicodedata.normalize("NFC", word)) is not None


@cache
def _simplemma() -> tuple[Callable[[str], str], Callable[[str], str | None]]:
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy, DictionaryLookupStrategy

    table = _table("simplemma", "words", lambda: DefaultDictionaryFactory().get_dictionary("en"))

    class Factory:
        def get_dictionary(self, lang: str) -> Mapping[str, str]:
            return table

    lemmatizer = Lemmatizer(lemmatization_strategy=DefaultStrategy(dictionary_factory=Factory()))
    lookup = DictionaryLookupStrategy(Factory())
    return lambda word: lemmatizer.lemmatize(word, "en"), lambda word: lookup.get_lemma(word, "en")


def zipf(word: str, code: str = "en") -> float:
    """Gives wordfreq's Zipf frequency, or 0 for a word that it lacks.

    English has wordfreq's large list, and any other language its small one.
    """
    parts = _frequencies_of_parts(word, code)
    if not parts or not all(parts):
        return 0.0
    frequency = max(1 / sum(1 / part for part in parts), _LOWEST_FREQUENCY)
    to_three_digits = round(frequency, math.floor(-math.log(frequency, 10)) + 3)
    return round(math.log(to_three_digits, 10) + 9, 2)


def _frequencies_of_parts(word: str, code: str) -> list[float]:
    if _PLAIN.fullmatch(word):
        return [_frequency(part, code) for part in word.split("-")]
    from wordfreq.numbers import digit_freq, smash_numbers
    from wordfreq.tokens import lossy_tokenize

    parts = []
    for part in lossy_tokenize(word, code):
        # All numbers of one shape share an entry, in which their digits are zeros.
        entry = smash_numbers(part)
        frequency = _frequency(entry, code)
        parts.append(frequency * digit_freq(part) if frequency and entry != part else frequency)
    return parts


def _frequency(entry: str, code: str) -> float:
    centibels = _centibels(code).get(entry)
    return 10 ** (int(centibels) / 100) if centibels else 0.0


@cache
def _centibels(code: str) -> Mapping[str, str]:
    def make() -> dict[str, str]:
        from wordfreq import available_languages, read_cBpack

        # `get_frequency_list` would keep the list for as long as the process lives.
        by_centibels = read_cBpack(available_languages("large" if code == "en" else "small")[code])
        table: dict[str, str] = {}
        for centibels, words in enumerate(by_centibels):
            table |= dict.fromkeys(words, str(-centibels))
        return table

    return _table("wordfreq", f"frequencies-{code}", make)
