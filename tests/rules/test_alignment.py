import random
from difflib import SequenceMatcher

import pytest

from simp_core.languages.tokens import tokens
from simp_core.results import Edit
from simp_core.rules import alignment, matching
from simp_core.rules.edits import apply_edits, find_edits
from simp_core.rules.matching import find_changes, match_rules
from simp_core.rules.table import Rule, RuleTable
from simp_core.rules.tokenised import Tokenised


def rewrite(words, generator, edits):
    words = list(words)
    for _ in range(edits):
        place = generator.randrange(len(words) + 1)
        words[place : place + generator.randrange(3)] = ["new"] * generator.randrange(3)
    return words


def test_an_ordinary_sentence_is_aligned_as_difflib_does_it():
    generator = random.Random(0)
    for _ in range(300):
        source = generator.choices("abcdefg", k=generator.randrange(60))
        target = rewrite(source, generator, 6)
        operations = SequenceMatcher(None, source, target, autojunk=False).get_opcodes()
        expected = [(range(a, b), range(c, d)) for kind, a, b, c, d in operations if kind != "equal"]
        assert find_changes(source, target) == expected


@pytest.mark.parametrize("kinds", [1, 5, 300, 100_000])
def test_a_long_sentence_gets_small_edits_and_only_windows_are_compared(monkeypatch, kinds):
    generator, compared, opcodes = random.Random(kinds), [], alignment.Indel.opcodes
    monkeypatch.setattr(alignment, "SequenceMatcher", None)
    monkeypatch.setattr(
        alignment.Indel, "opcodes", lambda a, b: compared.append(len(a) * len(b)) or opcodes(a, b)
    )
    words = [f"w{generator.randrange(kinds)}" for _ in range(20_000)]
    source, target = " ".join(words), " ".join(rewrite(words, generator, 100))
    edits = find_edits(source, target)
    assert apply_edits(source, edits) == target
    assert sum(len(edit.replacement.split()) for edit in edits) <= 400
    assert sum(compared) < 2000 * len(words)


@pytest.mark.parametrize("filler", ["so it goes ", "`", "1,000.5 o’clock well-known İ ", "a", "本、", " "])
@pytest.mark.parametrize("length", [1990, 2003, 4001, 9002])
def test_a_change_between_long_equal_stretches_is_whole_words_and_names_its_rule(filler, length):
    edge = (filler * length)[:length]
    source, target = (f"{edge} we {word} it {edge}" for word in ("recommence", "commence"))
    matches = match_rules(RuleTable.of([Rule("recommence", "commence", 1)]), source)
    edit = Edit(length + 4, length + 14, "commence", "recommence -> commence")
    assert find_edits(source, target, matches) == (edit,)


def test_what_is_far_from_any_change_is_not_aligned(monkeypatch):
    lengths, align = [], matching.common_runs
    monkeypatch.setattr(matching, "common_runs", lambda a, b: lengths.append(len(a)) or align(a, b))
    edge = "`" * 100_000
    assert find_edits(f"{edge}old{edge}", f"{edge}new{edge}") == (Edit(100_000, 100_003, "new"),)
    assert 0 < sum(lengths) < 10_000


def test_the_alignment_finds_its_way_back_after_a_long_deletion():
    source = [str(number) for number in range(5000)]
    assert find_changes(source, source[:1000] + source[3000:]) == [(range(1000, 3000), range(1000, 1000))]


def test_plain_lists_hold_what_the_tokens_do():
    generator = random.Random(0)
    for _ in range(500):
        text = "".join(generator.choices("aA1.,’'- \u00a0éİΣẞ本", k=generator.randrange(12)))
        found = Tokenised(text)
        expected = [(token.key, token.start, token.end) for token in tokens(text)]
        assert list(zip(found.keys, found.starts, found.ends, strict=True)) == expected
