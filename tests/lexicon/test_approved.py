import json
import random
import unicodedata

import pytest
import toy

from simp_core import SimpError, Simplifier
from simp_core.lexicon.approved import Approved, sentence_key
from simp_core.rules.edits import apply_edits


def load(tmp_path, *rows, **options):
    path = toy.write_lines(tmp_path / "approved.csv", ["source,approved", *rows])
    return Simplifier.load("copy", approved=path, **options)


def test_an_answer_is_used_wherever_its_sentence_occurs_and_goes_before_the_glossary(tmp_path):
    glossary = toy.write_lines(tmp_path / "g.csv", ["remit,pay"])
    simplifier = load(
        tmp_path, "We remit it.,We send it. It is free.", "They remit.,They remit.", glossary=glossary
    )
    [result] = simplifier.simplify(["You remit. We remit it.\n\nThey  remit."])
    assert result.text == "You pay. We send it. It is free.\n\nThey  remit."
    assert [sentence.status for sentence in result.sentences] == ["simplified", "approved", "approved"]
    assert [sentence.confidence for sentence in result.sentences[1:]] == [1, 1]


def test_white_space_and_normal_form_do_not_make_another_sentence(tmp_path):
    simplifier = load(tmp_path, "The  café closed.,The café shut.", "彼がパンを購入した。,彼がパンを買った。")
    texts = [unicodedata.normalize("NFD", text) for text in ("The café\xa0closed.", "彼がパンを 購入した。")]
    assert [sentence_key(r.text) for r in simplifier.simplify(texts)] == [
        "The café shut.",
        "彼がパンを買った。",
    ]
    assert sentence_key("It is 10².") != sentence_key("It is 102.") != sentence_key("It is 10 2.")


def test_two_answers_for_one_sentence_are_refused_with_both_lines(tmp_path):
    load(tmp_path, "We won.,We did.", "We  won.,We  did.")
    with pytest.raises(SimpError, match=r"approved.csv: line 2 and line 4 give different answers"):
        load(tmp_path, "We won.,We did.", "It rained.,It was wet.", "We  won.,We lost.")


def test_a_row_without_an_answer_is_skipped_and_one_without_a_source_is_refused(tmp_path):
    assert load(tmp_path, "We won.,").simplify(["We won."])[0].status == "unchanged"
    with pytest.raises(SimpError, match="line 2: has an approved text but no source"):
        load(tmp_path, ",We won.")


def test_a_source_of_several_sentences_is_warned_of(tmp_path, caplog):
    load(tmp_path, "We won.,We did.", "We won. They lost.,We did.")
    assert "the first on line 3, seem to hold several sentences" in caplog.text


def test_the_apostrophe_that_keeps_a_formula_text_belongs_only_to_delimited_files(tmp_path):
    assert load(tmp_path, "Add it up.,'=SUM(A1) it.").simplify(["Add it up."])[0].text == "=SUM(A1) it."
    assert load(tmp_path, "Add.,''=' adds.").simplify(["Add."])[0].text == "'=' adds."
    path = toy.write_lines(tmp_path / "a.jsonl", [json.dumps({"source": "Add.", "approved": "'=' adds."})])
    assert Approved.read(path).pairs() == [("Add.", "'=' adds.")]


def test_the_edits_of_an_answer_always_spell_it():
    generator = random.Random(0)
    pieces = ["We", " won", " it", ",", " 1.5", "(a)", "’s", "彼は", "本を", "買った", "。", " 🙂", "\xa0x"]
    for _ in range(300):
        source, answer = ("".join(generator.choices(pieces, k=5)).strip() for _ in range(2))
        source = " ".join(source.split())
        result = Approved([(source, answer)]).look_up(source)
        assert apply_edits(source, result.edits) == result.text
        assert sentence_key(result.text) == sentence_key(answer)
