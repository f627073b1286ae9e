import json

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import Edit, SimpError
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.rules.edits import apply_edits, find_edits
from simp_core.rules.matching import match_rules
from simp_core.rules.mining import mine_rules
from simp_core.rules.table import Rule, RuleTable, phrase_hash

RULES = RuleTable.of(
    [Rule("purchased", "bought", 0.5), Rule("prior to", "before", 0.9), Rule("chase", "run", 0.1)]
)


def test_a_rule_needs_two_sources_and_weighs_its_share_of_the_chances():
    pairs = [
        ("We left prior to dawn.", "We left before dawn."),
        ("Eat prior to noon.", "Eat before noon."),
        ("Run prior to lunch.", "Run prior to lunch today."),
        ("They commence now.", "They start now."),
        ("They commence now.", "They start now!"),
        ("We buy it.", "We purchase it."),
        ("You buy it.", "You purchase it."),
        ("We saw Quimby there.", "We saw John there."),
        ("I met Quimby here.", "I met John here."),
    ]
    table = mine_rules(pairs)
    assert [table[index] for index in range(len(table))] == [
        ("prior to", "before", pytest.approx(2 / 5), 2, None)
    ]


def test_the_command_writes_a_table_that_reads_back(simp, tmp_path):
    pairs = toy.write_lines(tmp_path / "pairs.tsv", map("\t".join, toy.PAIRS))
    code, out, _ = simp("rules", "mine", pairs, "--output", tmp_path / "rules.parquet", "--json")
    table = RuleTable.read(str(tmp_path / "rules.parquet"))
    assert (code, json.loads(out)["rules"]) == (0, len(table))
    assert "purchased -> bought" in [str(table[index]) for index in range(len(table))]


def test_candidates_are_whole_words_in_any_case_heaviest_first_up_to_the_limit():
    sentence = "Prior to May, he purchased what she purchased."
    assert [(c.rule.simple, c.places) for c in match_rules(RULES, sentence)] == [
        ("before", (0,)),
        ("bought", (5, 8)),
    ]
    assert [candidate.rule.simple for candidate in match_rules(RULES, sentence, limit=1)] == ["before"]


def test_phrases_with_the_same_hash_are_told_apart():
    assert phrase_hash("plumless") == phrase_hash("buckeroo")
    assert match_rules(RuleTable.of([Rule("plumless", "bare", 1)]), "A buckeroo.") == []


def test_edits_name_the_rule_that_they_applied():
    source, target = "He purchased a big car prior to May.", "He bought a car by May."
    assert find_edits(source, target, match_rules(RULES, source)) == (
        Edit(3, 12, "bought", "purchased -> bought"),
        Edit(14, 18, ""),
        Edit(23, 31, "by"),
    )


TEXTS = st.lists(st.sampled_from(["a", "purchased", "bought", " ", "  ", ".", "É", "\n", "🎉"])).map("".join)


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_applying_the_edits_gives_the_target(source, target):
    assert apply_edits(source, find_edits(source, target, match_rules(RULES, source))) == target


@pytest.mark.parametrize(
    "content",
    [
        "go\nice_cream\n",
        "Go,1\r\n\r\nice cream,2",
        "My list\nrank;Word\n1;go\n2;ice cream",
        '{"go": ["ice", "cream"]}',
    ],
)
def test_every_form_of_a_word_list_gives_the_same_words(tmp_path, content):
    (tmp_path / "list").write_text(content, encoding="utf-8-sig")
    assert Vocabulary.read(str(tmp_path / "list")).words == {"go", "ice", "cream"}


def test_a_list_without_words_is_refused(tmp_path):
    with pytest.raises(SimpError, match="holds no words"):
        Vocabulary.read(toy.write_lines(tmp_path / "list.csv", ["1,20", "2,30"]))
