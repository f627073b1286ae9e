"""Shapes on which work that grows with the square of the size would take many minutes."""

import pytest
import toy

from simp_core import Simplifier


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("We commence" + " " * 300_000 + "now.", "We begin" + " " * 300_000 + "now."),
        ("We commence " + "`" * 30_000 + " now.", "We begin " + "`" * 30_000 + " now."),
        ("We " + "commence and " * 4000 + "end.", "We " + "begin and " * 4000 + "end."),
        ("彼は書籍を購入し、" * 1000, "彼は本を購入し、" * 1000),
    ],
    ids=["spaces", "backticks", "one sentence", "one line of Japanese"],
)
def test_a_long_run_is_rewritten_like_a_short_one(tmp_path, source, expected):
    glossary = toy.write_lines(tmp_path / "g.csv", ["commence,begin", "書籍,本"])
    assert Simplifier.load("copy", glossary=glossary).simplify([source])[0].text == expected


def test_a_long_keep_list_keeps_its_terms_and_no_others(tmp_path):
    glossary = toy.write_lines(tmp_path / "g.csv", ["purchase,buy"])
    keep = toy.write_lines(tmp_path / "k.txt", [f"purchase {number}" for number in range(0, 20_000, 2)])
    results = Simplifier.load("copy", glossary=glossary, keep=keep).simplify(
        [f"We purchase {number} vans." for number in range(19_000, 20_000)]
    )
    assert [result.text.split()[1] for result in results] == ["purchase", "buy"] * 500
