"""The bundled models."""

import json

import pytest

from simp_core import Simplifier


@pytest.mark.parametrize(
    ("corpus", "level", "target"),
    [
        ("asset/asset.test", "medium", 42.5),
        pytest.param("asset/asset.test", "strong", 44.2, marks=pytest.mark.thorough),
        pytest.param("turkcorpus/test.truecase.detok", "medium", 41.4, marks=pytest.mark.thorough),
    ],
)
def test_it_reaches_its_sari_and_keeps_numbers_and_names(simp, data, corpus, level, target):
    flags = ["--source", data / f"{corpus}.orig", "--references", *data.glob(f"{corpus}.simp.*")]
    scores = json.loads(simp("evaluate", *flags, "--model", "en", "--level", level, "--json")[1])
    assert scores["sari"] >= target
    assert scores["invents_number"] == scores["loses_number"] == scores["invents_name"] == 0
    assert scores["copied"] <= 12


def test_it_keeps_layout_addresses_and_characters_that_it_cannot_spell():
    kept = {
        "Eligibility\r\n\r\n  - You must demonstrate income.\r\n  - Residents are exempt.\r\n": [
            "Eligibility\r\n\r\n  - ",
            ".\r\n  - ",
        ],
        "Lech Wałęsa subsequently purchased a residence in Łódź.": ["Wałęsa", "Łódź"],
        "Additional information can be obtained from help@example.org.": ["help@example.org"],
    }
    for (text, parts), result in zip(kept.items(), Simplifier.load().simplify(kept), strict=True):
        assert result.text != text
        assert [part for part in parts if part not in result.text] == []


def test_the_japanese_model_simplifies_and_copies_a_word_that_it_never_saw():
    simplifier = Simplifier.load("ja", vocabulary="core", vocabulary_mode="strict")
    easy, unseen = simplifier.simplify(["兄は高価な書籍を購入した。", "兄は鼈甲を購入した。"])
    assert (easy.text, easy.status) == ("兄は高い本を買った。", "simplified")
    assert (unseen.text, unseen.status) == ("兄は鼈甲を買った。", "hard_words")
