import pyarrow.parquet as pq
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import Edit, SimpError, Simplifier, Status
from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import setup_for
from simp_core.lexicon.glossary import Glossary
from simp_core.lexicon.lists import UserLists
from simp_core.lexicon.terms import Terms
from simp_core.model.folder import read_model
from simp_core.options import Options
from simp_core.pipeline.sentences import Pipeline
from simp_core.rules.edits import apply_edits
from simp_core.search.beam import Hypothesis
from simp_core.search.torch_engine import TorchEngine
from simp_core.systems.copy import Copier
from simp_core.systems.neural import NeuralProposer

PAIRS = {
    "commence": "begin",
    "automobile": "car",
    "residence": "apartment",
    "minor": "child",
    "request": "ask for",
    "address": "discuss",
    "in order to": "to",
    "in order": "fine",
    "tax": "sales tax",
    "be advised that": "(omit)",
    "currently": "(omit)",
    "PIP": "disability benefit",
    "scan": "MRI",
    "subtenancy": "sublet",
    "書籍": "本",
}
GLOSSARY = Glossary(PAIRS.items())
ALONE = Simplifier(Pipeline(Copier(), UserLists(GLOSSARY, Terms(["Minor Planet"]))))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Commence now. It commences, commencing slowly.", "Begin now. It begins, beginning slowly."),
        ("It commenced. It has not yet commenced.", "It began. It has not yet begun."),
        ("Have you commenced?", "Have you begun?"),
        ("An automobile hit a residence.", "A car hit an apartment."),
        ("AN AUTOMOBILE HIT A RESIDENCE", "A CAR HIT AN APARTMENT"),
        ("Block A residences get a scan.", "Block A apartments get an MRI."),
        ("Minors may use a minor's automobiles.", "Children may use a child's cars."),
        ("She requested two subtenancies.", "She asked for two sublets."),
        ("We address it at your address.", "We discuss it at your address."),
        ("It is in order in order to pay tax.", "It is fine to pay sales tax."),
        ("Be advised that we are currently shut.", "We are shut."),
        ("Currently, we are shut, currently.", "We are shut."),
        ("PIP is paid. Claim PIP.", "Disability benefit is paid. Claim disability benefit."),
        (
            "See tax.gov/minor, `tax` or Minor Planet taxis.",
            "See tax.gov/minor, `tax` or Minor Planet taxis.",
        ),
        ("彼は書籍を買った。", "彼は本を買った。"),
    ],
)
def test_replacements_get_their_case_form_and_article(source, expected):
    assert ALONE.simplify([source])[0].text == expected


PIECES = ["a", "An", "automobile", "Residence", "currently", "Currently", "we", ",", ".", "\n", '"', "(", "İ"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(" ".join))
def test_no_hard_phrase_is_left_and_no_other_word_is_lost(text):
    [result] = ALONE.simplify([text])
    assert apply_edits(text, result.edits) == result.text
    assert not any(hard in result.text.lower() for hard in PAIRS)
    assert (result.text.lower().count("we"), result.text.count("\n")) == (text.count("we"), text.count("\n"))


@pytest.mark.parametrize(
    ("output", "expected", "status"),
    [
        ("We got a car.", "We got a car.", "simplified"),
        ("We got a car and a residence.", "We got a car and an apartment.", "simplified"),
        ("We got a boat.", "We obtained a car.", "unsafe"),
    ],
)
def test_a_model_can_neither_undo_a_replacement_nor_bring_in_a_hard_phrase(
    toy_model, monkeypatch, output, expected, status
):
    model = read_model(toy_model).assemble()
    found = [[Hypothesis(model.tokenizer.encode(output), 0, True)]]
    monkeypatch.setattr("simp_core.search.batches.beam_search", lambda *_: found)
    lists = UserLists(GLOSSARY)
    source = "We obtained an automobile."
    [result] = Pipeline(
        NeuralProposer(TorchEngine(model), model.description.levels["medium"], 1, retry=True),
        lists,
        guard=True,
    ).rewrite([source])
    assert (result.text, result.status) == (expected, status)
    assert apply_edits(source, result.edits) == expected


def test_it_holds_where_the_model_is_not_asked(fluent_model, tmp_path):
    path = toy.write_lines(tmp_path / "ours.csv", ["Avoid;Use", "Automobile;Car", "automobile;van"])
    long = "An automobile, " + "and a table, " * 80 + "came."
    heading, passed = Simplifier.load(fluent_model, glossary=path).simplify(["Automobiles", long])
    assert heading.edits == (Edit(0, 11, "Cars", "automobiles -> cars"),)
    assert (passed.text, passed.status) == (long.replace("An automobile", "A car"), Status.TOO_LONG)


def test_the_plain_language_list_is_read_as_published(simp, data):
    source = "Commence assistance in accordance with the appropriate form, which is adjacent to an aircraft."
    _, output, _ = simp("text", source, "--model", "copy", "--glossary", data / "rules/plainlanguage.md")
    assert output == "Begin help by the proper form, which is next to a plane.\n"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["hard,simple"], "holds no replacements"),
        (["a,b", "", "c,"], "line 3: expected a hard phrase"),
        (["| a | b |", "|---|---|", "| c | |"], "line 3: expected a hard phrase"),
    ],
)
def test_a_bad_glossary_is_named(tmp_path, lines, message):
    with pytest.raises(SimpError, match=message):
        Simplifier.load("copy", glossary=toy.write_lines(tmp_path / "ours.csv", lines))


def test_a_corpus_is_decoded_again_when_the_glossary_changes(tmp_path):
    source, output = toy.write_lines(tmp_path / "in.txt", ["We remit fines."]), str(tmp_path / "out")
    for simple in ("pay", "send"):
        options = Options(model="copy", glossary=toy.write_lines(tmp_path / "g.csv", [f"remit,{simple}"]))
        Job(Request(source, output)).run(setup_for(options), toy.InProcess())
        assert pq.read_table(output)["simplified"].to_pylist() == [f"We {simple} fines."]
