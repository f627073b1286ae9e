import random
from difflib import SequenceMatcher

import pytest

from simp_core.languages.tokens import tokens
from simp_core.rules import alignment
from simp_core.rules.edits import apply_edits, find_edits
from simp_core.rules.matching import find_changes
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
