import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import Edit, Result, SimpError, Simplifier, Status
from simp_core.documents.sentences import sentence_spans
from simp_core.rules.edits import apply_edits


def simplify(text):
    return Simplifier(toy.Substituter()).simplify([text])[0]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Okafor came on Jan. 3. She left.", ["Dr. Okafor came on Jan. 3.", "She left."]),
        ("Rules\r\n\r\n  - You must pay.\r\n  2) We wait\r\n", ["Rules", "You must pay.", "We wait"]),
        (
            "The tenant must pay\n  the rent. He may\nleave.",
            ["The tenant must pay\n  the rent.", "He may\nleave."],
        ),
        ("The tenant must pay the rent to\nMr Okafor.", ["The tenant must pay the rent to\nMr Okafor."]),
        ("\ufeff# A title\nsmall print follows.", ["A title", "small print follows."]),
        ("Our fees\nYou pay monthly.\nName\tSum due", ["Our fees", "You pay monthly.", "Name", "Sum due"]),
    ],
)
def test_sentences_are_found_inside_the_layout(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("“I dream. I feel fear.”", ["I dream.", "I feel fear."]),
        ('"We won," he said. "It was hard. Very."', ['"We won," he said.', "It was hard.", "Very."]),
        ("She said “stop it.” We left.", ["She said “stop it.”", "We left."]),
        ("“Why?” he asked.", ["“Why?” he asked."]),
        ('It is called "home".', ['It is called "home".']),
    ],
)
def test_a_quotation_is_split_into_its_sentences(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_layout_survives_and_edits_point_into_the_text():
    text = "Costs\r\n\r\n  - We purchased it.  They\r\n    required an\r\n    automobile today.\r\n"
    result = simplify(text)
    assert result.text == "Costs\r\n\r\n  - We bought it.  They\r\n    needed a\r\n    car today.\r\n"
    assert result.edits[0] == Edit(16, 25, "bought", "purchased -> bought")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (None, "empty"),
        ("", "empty"),
        (" \n", "empty"),
        ("12.5 | 13", "unchanged"),
        ("purchased " * 100_001, "too_long"),
    ],
    ids=["null", "empty", "blank", "no words", "over 1 MB"],
)
def test_what_cannot_be_simplified_comes_through_with_a_status(text, status):
    assert simplify(text) == Result(text, status)


def test_a_sentence_that_was_passed_through_is_named_in_the_status_and_the_edits():
    result = simplify("We purchased it. It was unsafe.")
    assert (result.text, result.status) == ("We bought it. It was unsafe.", Status.UNSAFE)
    assert result.edits[1] == Edit(17, 31, "It was unsafe.", reason=Status.UNSAFE)


def test_a_repeated_sentence_is_decoded_once():
    rewriter = toy.Substituter()
    Simplifier(rewriter).simplify(["We won. We won.", "We\nwon."])
    assert rewriter.seen == ["We won."]


@pytest.mark.parametrize(
    ("texts", "message"), [("One text.", "takes a list"), (["a", 3], r"texts\[1\] is int")]
)
def test_what_is_not_a_list_of_texts_is_refused(texts, message):
    with pytest.raises(SimpError, match=message):
        Simplifier(toy.Substituter()).simplify(texts)


PIECES = [
    "We ",
    "purchased",
    " an ",
    "an",
    "automobile",
    "unsafe",
    ". ",
    "\n",
    "\r\n",
    "  ",
    "\t",
    "- ",
    "é🎉",
    "\xa0",
    "\ud800",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join))
def test_edits_give_the_output_and_no_line_break_or_other_character_is_lost(text):
    result = simplify(text)
    assert apply_edits(text, result.edits) == result.text
    for kept in ("\n", "\r", "\t", "🎉", "We", "-", "\ud800"):
        assert result.text.count(kept) == text.count(kept)


def test_a_sentence_over_the_models_limit_is_passed_through_beside_others(fluent_model):
    long = "The council shall maintain " + ", ".join(f"register {n}" for n in range(1, 201)) + "."
    [result] = Simplifier.load(fluent_model).simplify([f"{long} {toy.SENTENCES[0]}"])
    assert result.status == Status.TOO_LONG
    assert result.text.startswith(f"{long} ")
