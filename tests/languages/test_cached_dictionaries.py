"""The cached tables against the libraries whose dictionaries they hold."""

import random

import lemminflect
import simplemma
import wordfreq
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from simp_core.languages.en import dictionaries

ODD = ["", "The", "don't", "e-mail", "café", "cafe\u0301", "2024", "xqzjk", "unfriendlinesses"]
WORDS = [*ODD, *random.Random(0).sample(wordfreq.top_n_list("en", 60_000), 3000)]


def test_frequencies_and_lemmas_are_those_of_the_libraries():
    for word in WORDS:
        assert dictionaries.zipf(word) == wordfreq.zipf_frequency(word, "en")
    for word in filter(None, WORDS):
        assert dictionaries.likeliest_lemma(word) == simplemma.lemmatize(word, "en")
        assert dictionaries.is_known(word) == simplemma.is_known(word, "en")


def test_forms_are_those_of_lemminflects_own_dictionaries(monkeypatch):
    def look_up():
        return [(dictionaries.lemmas_of(word), dictionaries.inflections_of(word)) for word in WORDS[1:]]

    found = look_up()
    lemmas, inflections = lemminflect.Lemmatizer(), lemminflect.Inflections()
    assert not isinstance(lemmas.lemma_dict, dict)
    monkeypatch.setattr(lemmas, "lemma_dict", LemmaLUCodec.load(lemmas.lemma_lu_fn))
    monkeypatch.setattr(inflections, "infl_dict", InflectionLUCodec.load(inflections.infl_lu_fn))
    assert found == look_up()
    assert sum(all(pair) for pair in found) > 300
