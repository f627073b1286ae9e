"""The cached tables against the libraries whose dictionaries they hold."""

import random

import inflect
import lemminflect
import pytest
import simplemma
import wordfreq

from simp_core.languages.en import dictionaries
from simp_core.languages.en.inflection import article_for

ODD = ["", "The", "don't", "e-mail", "café", "cafe\u0301", "2024", "xqzjk", "unfriendlinesses"]
ODD += [
    "well-known",
    "well-xqzjk",
    "1,250.5",
    "b12",
    "l'eau",
    "Straße",
    "İyi",
    "ţară",
    "добро",
    "...",
    "CATS",
]
WORDS = [*ODD, *random.Random(0).sample(wordfreq.top_n_list("en", 60_000), 3000)]


def test_frequencies_and_lemmas_are_those_of_the_libraries():
    for word in WORDS:
        assert dictionaries.zipf(word) == wordfreq.zipf_frequency(word, "en")
    for word in filter(None, WORDS):
        assert dictionaries.likeliest_lemma(word) == simplemma.lemmatize(word, "en")
        assert dictionaries.is_known(word) == simplemma.is_known(word, "en")


@pytest.mark.parametrize("code", ["de", "fr", "tr", "ro", "sh", "vi"])
def test_frequencies_in_other_languages_are_those_of_the_small_lists(code):
    for word in [*ODD, *wordfreq.top_n_list(code, 10_000, "small")[::30]]:
        assert dictionaries.zipf(word, code) == wordfreq.zipf_frequency(word, code, "small")


def test_forms_are_those_that_lemminflect_gives():
    words = [
        *WORDS,
        *map(str.upper, WORDS[:200]),
        *map(str.title, WORDS[:200]),
        "can",
        "be",
        "burn",
        "people",
    ]
    for word in words:
        assert dictionaries.lemmas_of(word) == lemminflect.getAllLemmas(word)
        for kind in (None, "VERB", "AUX", "NOUN", "ADJ", "ADV"):
            assert dictionaries.inflections_of(word, kind) == lemminflect.getAllInflections(word, kind)
    assert sum(bool(dictionaries.inflections_of(word)) for word in words) > 300


def test_articles_are_those_that_inflect_gives():
    engine = inflect.engine()
    tricky = ["heir", "honest", "hour", "house", "once", "one", "euro", "ewe", "unit", "uninformed", "usual"]
    for word in [*tricky, *(word for word in WORDS if word.isalpha() and word[0] in "aehiouy")]:
        assert f"{article_for(word)} {word}" == engine.a(word)
