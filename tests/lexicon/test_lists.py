"""Glossaries, keep lists and word lists as people keep and publish them."""

import logging
import pickle
from pathlib import Path
from unicodedata import normalize

import pytest
import toy

from simp_core import SimpError, Simplifier
from simp_core.languages.registry import get_language
from simp_core.lexicon.glossary import Glossary
from simp_core.lexicon.limit import WordLimit
from simp_core.lexicon.terms import Terms
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.rules.lists import read_list

FILES = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("difficult_easy", "Commence a difficult trip prior to May.", "Begin an easy trip before May."),
        ("reversed_header", "We commence in an automobile.", "We begin in a car."),
        ("instead_of", "Instead of that, commence.", "Instead of that, begin."),
        ("house", "We commence anticoagulants in HMOs.", "We start blood thinners in shared houses."),
        ("name", "Tell HMRC we commence in the Metropolis.", "Tell tax office we begin in London."),
        ("multiline_note", "We commence line two.", "We begin line two."),
    ],
)
def test_a_glossary_is_read_under_any_sensible_header(name, source, expected):
    assert Glossary.read(str(FILES / f"glossary_{name}.csv")).apply(source)[0] == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["Our words", "", "commence,begin"],
        ["```csv", "hard,simple", "commence,begin", "```"],
        ["Plain English;Council speak", "begin;commence"],
        ["No.,Notes,Say this,Don’t say", "1,,begin,commence"],
        ["Word or phrase\tSimpler alternative(s)", "commence\tbegin / start"],
        ["難しい言葉,やさしい日本語", "commence,begin"],
        ["| Use | Avoid |", "|---|---|", "| begin | **commence** |"],
        ['{"plain": "begin", "term": "commence"}'],
    ],
)
def test_the_columns_are_found_by_their_headings(tmp_path, lines):
    assert [entry[:2] for entry in read_list(toy.write_lines(tmp_path / "g", lines))] == [
        ("commence", "begin")
    ]


@pytest.mark.parametrize(
    ("entry", "source", "expected"),
    [
        ("LPA,power of attorney", "Two LPAs were made.", "Two powers of attorney were made."),
        (
            "annuity,a yearly payment",
            "An annuity and two annuities.",
            "A yearly payment and two yearly payments.",
        ),
        ("IT,computing", "IT is hard, and it is dear.", "Computing is hard, and it is dear."),
        ("COMMENCE,BEGIN\nPHYSICIAN,GP", "We commence with a physician.", "We begin with a GP."),
        ("prior\u00a0to,before", "Pay prior to or prior\u00a0to May.", "Pay before or before May."),
        ("résumé,CV", normalize("NFD", "Send the résumé."), "Send the CV."),
        ('annuity,"a fixed sum, paid each year"', "Get an annuity.", "Get a fixed sum, paid each year."),
        ("書籍,本", "書籍一覧", "本一覧"),
    ],
)
def test_copy_fits_plurals_capitals_spaces_and_kanji(tmp_path, entry, source, expected):
    simplifier = Simplifier.load("copy", glossary=toy.write_lines(tmp_path / "g.csv", [entry]))
    assert simplifier.simplify([source])[0].text == expected


def test_an_article_agrees_across_a_non_breaking_space():
    assert Glossary([("automobile", "car")]).apply("It is an\u00a0automobile.")[0] == "It is a\u00a0car."


def test_a_long_text_gets_what_each_of_its_sentences_would():
    glossary = Glossary([("automobile", "car"), ("currently", "(omit)")])
    text = "Currently, an automobile is here. " + "It is old. " * 9
    assert glossary.apply(text * 50)[0] == glossary.apply(text)[0] * 50 != text * 50


def test_loading_says_what_was_read_and_what_is_idle(tmp_path, caplog):
    caplog.set_level(logging.INFO, "simp_core")
    lines = ["Notes,Avoid,Use", ",remit,pay", ",Remit,send", ",utili*,use", ",gov.uk,our site"]
    Glossary.read(path := toy.write_lines(tmp_path / "g.csv", lines))
    read, *warnings = caplog.messages
    assert read == f"{path}: read 4 entries from column 'Avoid' and column 'Use'"
    assert [warning.removeprefix(path)[:8] for warning in warnings] == [", line 3", ", line 4", ", line 5"]
    caplog.clear()
    Terms.read(str(FILES / "keep.csv"))
    Vocabulary.read(toy.write_lines(tmp_path / "v.txt", ["house", "(none)"]))
    assert "read 1 entry from column 'term'" in caplog.text
    assert "line 2: '(none)' matches no word" in caplog.text


def test_a_comma_that_cuts_a_replacement_in_two_is_refused(tmp_path):
    with pytest.raises(SimpError, match="line 2: has 3 cells"):
        Glossary.read(toy.write_lines(tmp_path / "g.csv", ["hard,simple", "erythema,red, sore skin"]))


@pytest.mark.parametrize(
    ("name", "lines", "expected"),
    [
        ("k.csv", ["note,Term", "a scheme,Right to Buy"], ["Right to Buy"]),
        ("k.csv", ["Right to Buy,a scheme", "PIP,a benefit"], ["Right to Buy", "PIP"]),
        ("k.csv", ['\ufeff"term"', '"Smith, ""Jo"""', '"\'+1 rule"'], ['Smith, "Jo"', "+1 rule"]),
        ("k.csv", ["PIP", "Name", "ESA"], ["PIP", "Name", "ESA"]),
        (
            "k.txt",
            ["Term", "Name, image and likeness", '"A" list'],
            ["Term", "Name, image and likeness", '"A" list'],
        ),
    ],
)
def test_a_keep_list_is_a_table_or_a_term_a_line(tmp_path, name, lines, expected):
    assert list(Terms.read(toy.write_lines(tmp_path / name, lines)).terms) == expected


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("Café Noir", normalize("NFD", "At CAFÉ NOIR."), [normalize("NFD", "CAFÉ NOIR")]),
        (normalize("NFD", "café"), "A café, no cafe.", ["café"]),
        ("cafe", "A café or cafes.", []),
        ("Carer's Leave", "İ Carer’s\u00a0 leave™", ["Carer’s\u00a0 leave"]),
        ("ガス料金", "ｶﾞｽ 料金 と カス 料金", ["ｶﾞｽ 料金"]),
        ("すか", "すが すか", ["すか"]),
        (".NET 8 SDK", "The .net 8  SDK, not net 8 SDK.", [".net 8  SDK"]),
        ("налог", "Это Налог.", ["Налог"]),
        ("§", "See § 4.", ["§"]),
    ],
)
def test_a_term_is_found_in_any_case_normal_form_and_spacing(term, text, expected):
    terms = pickle.loads(pickle.dumps(Terms([term])))
    assert [text[start:end] for start, end in terms.spans(text)] == expected


def test_the_longest_whole_term_wins():
    assert Terms(["tax", "tax credit", "credit union", "tax cred"]).spans(
        "tax credit union, tax credits"
    ) == [
        (0, 10),
        (18, 21),
    ]


@pytest.mark.parametrize(
    ("name", "code", "text", "hard"),
    [
        ("level_first", "en", "house car level", ["level"]),
        ("variants", "en", "Mr. knows the colour of the red airplane wing", ["wing"]),
        (
            "content_words_ja",
            "ja",
            "脚が痛かったです。本は百円でしょう。あざができた書籍。",
            ["あざ", "でき", "書籍"],
        ),
    ],
)
def test_a_word_list_is_read_as_published(name, code, text, hard):
    limit = WordLimit(Vocabulary.read(str(FILES / f"vocabulary_{name}.csv")), "prefer", code)
    assert [text[word.start : word.end] for word in limit.hard_words(text)] == hard


def test_a_list_that_has_particles_implies_no_others(tmp_path):
    vocabulary = Vocabulary.read(toy.write_lines(tmp_path / "v.txt", ["本", "は", "が", "を", "に"]))
    assert [vocabulary.allows(word) for word in get_language("ja").analyse("本より")] == [True, False]


@pytest.mark.parametrize(
    "lines",
    [["1,A1,house", "2,A2,colo(u)r (n.)"], ['[{"pos": "n", "word": "house"}, {"word": "color/colour"}]']],
)
def test_ranks_levels_and_remarks_are_no_words(tmp_path, lines):
    assert Vocabulary.read(toy.write_lines(tmp_path / "v", lines)).words == {"house", "color", "colour"}


@pytest.mark.parametrize("entry", ["don't", "don’t", "Don’t (v.)"])
def test_an_entry_with_either_apostrophe_allows_both_spellings(tmp_path, entry):
    limit = WordLimit(Vocabulary.read(toy.write_lines(tmp_path / "v.txt", [entry])), "prefer", "en")
    assert [word.forms[0] for word in limit.hard_words("don't don’t isn’t")] == ["isn't"]


@pytest.mark.parametrize("text", ['{"be": ["is"]}', '[\n"be",\n"is"\n]', '[{"word": "be"}, {"word": "is"}]'])
def test_a_word_list_in_json_may_stand_in_a_code_fence(tmp_path, text):
    assert Vocabulary.read(toy.write_lines(tmp_path / "v", ["```json", text, "```"])).words == {"be", "is"}


@pytest.mark.parametrize(("cell", "weight"), [("1E+00", 1), ("5E-01", 0.5), ("0,05e+1", 0.5), ("+.5", 0.5)])
def test_a_weight_may_have_a_sign_and_an_exponent(tmp_path, cell, weight):
    path = toy.write_lines(tmp_path / "g.csv", ["hard;simple;weight", f"commence;begin;{cell}"])
    assert [entry.weight for entry in read_list(path)] == [weight]
