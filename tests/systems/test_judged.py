"""A model with a lexicon and an edit judge."""

import shutil

import pytest
import toy

from simp_core import SimpError, Simplifier, Status
from simp_core.model.judge import EditJudge, JudgeSettings

LEXICON = [
    "# format_version: 1",
    "purchase | verb | buy | always",
    "automobile | noun | car | sense",
    "residence | noun | dwelling | always",
    "fortnightly | phrase | weekly | always",
    "biopsy | noun | (a test, not a cure) | always",
]
# Logits of 4.6 and 1.4 are probabilities of 0.99 and 0.8.
WEIGHTS = {
    "replace": (4.6, 3.0),
    "explain": (4.6, 3.0),
    "reword": (0.0, 3.0),
    "simple car": (-3.2, 0.0),
    "simple dwelling": (0.0, -6.0),
}
LEVELS = {
    "light": {"min_confidence": 0.95, "min_easier": 0.5},
    "medium": {"min_confidence": 0.75, "min_easier": 0.5},
    "strong": {"min_confidence": 0.75, "min_easier": 0.5, "last_resort": 0.4, "rewording": True},
}
SOURCE = "The tenant purchased an automobile."


@pytest.fixture(scope="module")
def model(fluent_model, tmp_path_factory):
    folder = shutil.copytree(fluent_model, tmp_path_factory.mktemp("judged") / "model")
    toy.write_lines(folder / "lexicon.txt", LEXICON)
    EditJudge(JudgeSettings(levels=LEVELS), WEIGHTS).write(str(folder / "judge.parquet"))
    return str(folder)


def simplify(model, text, **options):
    return Simplifier.load(model, **options).simplify([text])[0]


def test_each_edit_has_its_rule_and_confidence_and_the_result_their_product(model):
    result = simplify(model, f"{SOURCE} We met.")
    assert result.text == "The tenant bought a car. We met."
    assert [(edit.rule, edit.confidence) for edit in result.edits] == [
        ("purchase -> buy", 0.99),
        ("automobile -> car", 0.802),
    ]
    assert result.confidence == pytest.approx(0.99 * 0.802)
    assert [(own.text, own.status) for own in result.sentences][1] == ("We met.", Status.UNCHANGED)


@pytest.mark.parametrize("options", [{"level": "light"}, {"min_confidence": 0.9}])
def test_a_doubtful_edit_is_left_out_alone(model, options):
    assert simplify(model, SOURCE, **options).text == "The tenant bought an automobile."


def test_a_noun_is_replaced_everywhere_in_a_sentence_or_nowhere(model):
    both = simplify(model, "We sold an automobile and kept an automobile.")
    assert both.text == "We sold a car and kept a car."
    assert simplify(model, "We sold an automobile to the Automobile Club.").status == Status.UNCHANGED


def test_an_edit_that_is_right_but_no_easier_is_not_made(model):
    assert simplify(model, "The tenant has a residence.").status == Status.UNCHANGED


def test_an_edit_that_the_guard_refuses_is_undone_alone_and_the_check_is_named(model):
    mixed, alone = (
        simplify(model, text) for text in ("We purchase it fortnightly.", "We pay it fortnightly.")
    )
    assert (mixed.text, mixed.checks) == ("We buy it fortnightly.", ("intervals",))
    assert (alone.text, alone.status, alone.checks) == (
        "We pay it fortnightly.",
        Status.UNSAFE,
        ("intervals",),
    )


def test_a_term_is_explained_at_its_first_use_unless_the_text_explains_it(model):
    texts = ["You need a biopsy. We book the biopsy.", "You need a biopsy. A biopsy is a small test."]
    first, second = Simplifier.load(model).simplify(texts)
    assert first.text == "You need a biopsy (a test, not a cure). We book the biopsy."
    assert (second.text, second.status) == (texts[1], Status.UNCHANGED)


def test_the_users_lists_go_before_the_lexicon(model, tmp_path):
    keep = toy.write_lines(tmp_path / "keep.txt", ["automobile"])
    glossary = toy.write_lines(tmp_path / "glossary.csv", ["automobile,van"])
    assert simplify(model, SOURCE, keep=keep).text == "The tenant bought an automobile."
    assert simplify(model, SOURCE, glossary=glossary).text == "The tenant bought a van."


@pytest.mark.parametrize("mode", ["prefer", "strict"])
def test_an_edit_does_not_lead_out_of_the_vocabulary_and_hard_words_are_flagged(model, tmp_path, mode):
    words = toy.write_lines(tmp_path / "words.txt", ["the", "an", "a", "purchase", "car"])
    result = simplify(model, SOURCE, vocabulary=words, vocabulary_mode=mode)
    assert (result.text, result.status) == ("The tenant purchased a car.", Status.HARD_WORDS)


def test_a_free_rewording_is_taken_only_where_the_level_and_the_judge_allow(model):
    source = "A nurse constructed the boat."
    assert simplify(model, source).text == source
    assert simplify(model, source, level="strong").text == "A nurse built the boat."
    assert simplify(model, source, level="strong", min_confidence=0.6).text == source


def test_a_doubtful_edit_is_made_only_where_no_sure_one_helps(model):
    result = simplify(model, "A nurse constructed an automobile.", level="strong")
    assert result.text == "A nurse constructed a car."


def test_a_users_own_rule_is_applied_where_the_search_chooses_it(model, tmp_path):
    rules = toy.write_lines(tmp_path / "rules.csv", ["constructed,built"])
    assert simplify(model, "A nurse constructed the boat.", rules=rules).text == "A nurse built the boat."


def test_a_least_confidence_of_zero_or_no_judge_gives_free_rewriting_without_confidence(model, fluent_model):
    free, plain = (
        simplify(model, SOURCE, min_confidence=0),
        simplify(fluent_model, SOURCE, min_confidence=0.9),
    )
    assert free == plain
    assert free.text != SOURCE
    assert {free.confidence, plain.confidence, *(edit.confidence for edit in free.edits)} == {None}


def test_alternatives_leave_out_the_least_sure_edit_first(model):
    texts = [result.text for result in Simplifier.load(model).alternatives(SOURCE, 4)]
    assert texts == ["The tenant bought a car.", "The tenant bought an automobile.", SOURCE]


def test_rules_show_gives_the_lexicons_lines(simp, model):
    assert LEXICON[2] in simp("rules", "show", "automobile", "--model", model)[1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [(LEXICON[1:], "has no format version"), ([*LEXICON[:2], "buy | verb"], "line 3: expected")],
)
def test_a_faulty_lexicon_is_refused_with_its_place(model, tmp_path, lines, message):
    folder = shutil.copytree(model, tmp_path / "model")
    toy.write_lines(folder / "lexicon.txt", lines)
    with pytest.raises(SimpError, match=message):
        Simplifier.load(str(folder))
