"""The dictionaries of lemminflect, simplemma and wordfreq, as cached tables.

The libraries parse theirs at every start, which takes two seconds and gives each process its own copy.
"""

import json
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

Forms = dict[str, tuple[str, ...]]
# Raise this with any change to what a table holds.
_VERSION = 1


def _table(library: str, name: str, make: Callable[[], Mapping[str, str]]) -> Mapping[str, str]:
    from simp_core.io.cache import cached_table  # NumPy is slow to import.

    return cached_table(f"en-{name}", [str(_VERSION), library, version(library)], make)


def lemmas_of(word: str) -> Forms:
    """Gives the lemmas that a spelling may have, by their parts of speech."""
    found: Forms = _lemminflect().getAllLemmas(word)
    return found


def inflections_of(lemma: str, kind: str | None = None) -> Forms:
    """Gives a lemma's spellings by their tags, for one part of speech or for all."""
    found: Forms = _lemminflect().getAllInflections(lemma, kind)
    return found


class _FormsTable:
    """Stands in for one of lemminflect's dictionaries, on which it only calls `get`."""

    def __init__(self, name: str, load: Callable[[], dict[str, Forms]]) -> None:
        self._table = _table("lemminflect", name, lambda: {k: json.dumps(v) for k, v in load().items()})

    def get(self, word: str, default: Forms) -> Forms:
        text = self._table.get(word)
        return {tag: tuple(forms) for tag, forms in json.loads(text).items()} if text else default


@cache
def _lemminflect() -> Any:
    import lemminflect
    from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

    # Both are singletons, which load a dictionary only if they have none.
    lemmas, inflections = lemminflect.Lemmatizer(), lemminflect.Inflections()
    lemmas.lemma_dict = _FormsTable("lemmas", lambda: LemmaLUCodec.load(lemmas.lemma_lu_fn))
    inflections.infl_dict = _FormsTable("inflections", lambda: InflectionLUCodec.load(inflections.infl_lu_fn))
    return lemminflect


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


def zipf(word: str) -> float:
    """Gives wordfreq's Zipf frequency, or 0 for a word that it lacks."""
    if _is_plain(word):
        return float(_frequencies().get(word, 0))
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


def _is_plain(word: str) -> bool:
    """Any other word, wordfreq would first normalise or take apart."""
    return word.isascii() and word.isalpha() and word.islower()


@cache
def _frequencies() -> Mapping[str, str]:
    def make() -> dict[str, str]:
        from wordfreq import get_frequency_list, zipf_frequency

        table: dict[str, str] = {}
        for equally_frequent in get_frequency_list("en"):
            if words := list(filter(_is_plain, equally_frequent)):
                table |= dict.fromkeys(words, str(zipf_frequency(words[0], "en")))
        return table

    return _table("wordfreq", "frequencies", make)
