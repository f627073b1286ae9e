import json
from pathlib import Path

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError, Simplifier, Status
from simp_core.checks.guard import Guard
from simp_core.documents.protected import protected_spans
from simp_core.languages.analysis import Analysis
from simp_core.languages.registry import detect_language, get_language
from simp_core.metrics.facts import find_faults
from simp_core.model.folder import read_model
from simp_core.pipeline.explanations import explained_term
from simp_core.pipeline.sentences import Pipeline
from simp_core.rules.edits import apply_edits
from simp_core.search.beam import Hypothesis
from simp_core.search.torch_engine import TorchEngine
from simp_core.systems.neural import NeuralProposer

EN = get_language("en")


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("It costs 5,000 pounds.", "It costs £5000.", None),
        ("Six weeks later, 12% left.", "6 weeks later, 12 per cent left.", None),
        ("They met on 13 January 1888.", "They met in January 1888.", "numbers"),
        ("They met in May.", "They met on 3 May.", "numbers"),
        ("Go once in your lifetime.", "Go once a year.", "intervals"),
        ("Take it twice daily.", "Take it daily.", "intervals"),
        ("Take one tablet fortnightly.", "Take one tablet weekly.", "intervals"),
        ("Take one tablet fortnightly.", "Take one tablet every two weeks.", None),
        ("It is paid annually.", "It is paid once a month.", "intervals"),
        ("It is paid annually.", "It is paid each year.", None),
        ("Store it at −5 degrees.", "Keep it at 5 degrees.", "signs"),
        ("Store it at -5 degrees for 3-4 days.", "Keep it at minus 5 degrees for 3 to 4 days.", None),
        ("Administer 1/2 of it.", "Give 1 or 2 of it.", "fractions"),
        ("The score was <5 overall.", "The score was >5 overall.", "comparisons"),
        ("The score was <5 overall.", "The score was under 5 overall.", None),
        ("You need at least six points.", "You need six points.", "comparisons"),
        ("The UK contributed £300m.", "The UK gave £300.", "magnitudes"),
        ("The rate increased from 3% to 4%.", "The rate rose from 4% to 3%.", "number_order"),
        ("In 1990 we purchased 12 boats.", "We bought 12 boats in 1990.", None),
        ("Take 2.5 mg and 10 ml.", "Take 2.5 ml and 10 mg.", "units"),
        ("It costs $5 million.", "It costs 5 million.", "units"),
        ("You are not obliged to pay.", "You don't have to pay.", None),
        ("You are not obliged to pay.", "You have to pay.", "negation"),
        ("If you do not pay, we will not come.", "If you pay, we will not come.", "negation"),
        ("Smoking is prohibited.", "Smoking is not allowed.", None),
        ("It is contraindicated in asthma.", "It can be used in asthma.", "negation"),
        ("Both towns grew.", "The two towns grew.", None),
        ("A Sudanese militia came.", "A dental militia came.", "names"),
        ("We met Dr Okafor.", "We met Dr Okafo.", "names"),
        ("We saw Ann Lee and Tom Bell.", "We saw Ann Bell.", "names"),
        ("We saw Ann Mary Lee there.", "We saw Ann Lee there.", None),
        ("Later we met Okafor.", "Later we met him.", None),
        ("Tenants must ask the landlord.", "The landlord must ask the landlord.", "repeats"),
        ("The motive is unclear.", "The reason is not clear.", None),
        ("The motive is unclear.", "The reason is clear.", "negation"),
        ("The drug is effective.", "The drug is ineffective.", "negation"),
        ("The gas is odourless.", "The gas has no smell.", None),
        ("Unusual signs must be reported.", "Unusual signs must not be reported.", "negation"),
        ("The uniform is important.", "It does not matter.", "negation"),
        ("It lasted a decade.", "It lasted ten years.", None),
        ("It lasted a decade.", "It lasted five years.", "numbers"),
        ("It is increasingly rare.", "It is more and more rare.", None),
        ("It is vast and immense.", "It is big and big.", "repeats"),
        ("The old mill, which shut, is sold.", "The old mill shut. The old mill is sold.", None),
        ("We purchased a residence.", "We bought a", "ending"),
        ("We purchased a residence.", "We bought the.", "ending"),
        ("Did you purchase it?", "You bought it.", "ending"),
        ("Kindly submit the following:", "Please send these.", "ending"),
        ("We purchased it (at cost).", "We bought it (at cost.", "ending"),
        ("You do not need to pay.", "You are not able to pay.", "opposites"),
        ("Residents are exempt.", "Residents are not allowed.", "opposites"),
        ("Symptoms usually improve.", "Symptoms usually get worse.", "opposites"),
        ("You are not obliged to reply.", "You are not urged to reply.", "duty"),
        ("You are not obliged to reply.", "You do not have to reply.", None),
        ("The fee has been halved.", "The fee has doubled.", "opposites"),
        ("A claim may be reopened.", "A claim may be closed.", "opposites"),
        ("Pay prior to arrival.", "Pay after you come.", "opposites"),
        ("Prices rose, and wages fell.", "Prices went up. Wages went down.", None),
        ("It is for convenience only.", "It is only for ease only.", "repeats"),
        ("The film, which is new, includes songs.", "The film is new. Also includes songs.", "fragment"),
        ("If it rains, we remain.", "If it rains. We stay.", "fragment"),
        ("The song is a recent single.", "The song is a new single. It is.", "fragment"),
        ("By May, the bridge was complete.", "By May, the bridge was done. By May.", "fragment"),
        ("If it rains, we remain, but leave later.", "If it rains, we stay. But we go later.", None),
        ("She died at home after a long series of severe heart attacks.", "She died at home.", "omission"),
        ("She died at home, sadly enough.", "She died at home.", None),
        ("Press <b>here</b> now.", "Press </b>here<b> now.", "protected"),
        ("彼は十冊の書籍を購入した。", "彼は全てで１０冊の本を買った。", None),
        ("せいぜい５０ドルしか払わない。", "少ししか払わない。", "numbers"),
        ("５０ドルを支払う。", "５０円を払う。", "units"),
        ("私は行く必要がある。", "私は行かなければならない。", None),
        ("それは不可能だ。", "それはできない。", None),
        ("船長は灯台を見失った。", "船長は灯台が見えなくなった。", None),
        ("彼は承諾しなかった。", "彼は認めた。", "negation"),
        ("田中さんが到着した。", "山田さんが着いた。", "names"),
        ("彼は書籍を購入した。", "彼は本を", "ending"),
    ],
)
def test_a_fault_is_named_and_a_fair_rewrite_passes(source, output, fault):
    language = detect_language([source], "")
    guard = Guard(Analysis(language.spaced(source), language))
    assert list(guard.faults(language.spaced(output))) == [fault] * bool(fault)


WORDS = st.sampled_from(
    ["we", "not", "pay", "Okafor", "Okaf", "5", "5,000", "six", "mg", "a", "(", ".", "_x"]
)
TEXTS = st.lists(WORDS, min_size=1, max_size=7).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, TEXTS)
def test_a_copy_passes_and_each_measured_change_of_a_fact_fails_its_own_check(source, output):
    guard = Guard(Analysis(source, EN))
    assert not any(guard.faults(source))
    assert all(guard.may_begin(source[:end]) for end in range(len(source) + 1))
    checks = {"invents_number": "numbers", "loses_number": "numbers", "invents_name": "names"}
    expected = {checks.get(fault, "negation") for fault in find_faults(source, output, EN)}
    assert expected <= set(guard.faults(output))


@pytest.mark.parametrize(
    ("start", "allowed"),
    [
        ("We paid 5,0", True),
        ("We paid 6", False),
        ("We met Oka", True),
        ("We met Oka ", False),
        ("We paid paid", False),
    ],
)
def test_the_search_is_stopped_at_the_token_that_adds_a_fact(start, allowed):
    assert Guard(Analysis("We remitted 5,000 to Okafor.", EN)).may_begin(start) == allowed


@pytest.mark.parametrize(
    "part",
    [
        "https://example.org/a_b?x=1&y=2",
        "help@example.org",
        "gov.uk/benefits",
        '<a href="x y">',
        "`pip install x`",
        "[the form](a.pdf)",
        "**very soon**",
        "{{ first name }}",
        "=SUM(A1:A9)",
        "/etc/hosts",
        "max_size",
        "--dry-run",
    ],
)
def test_addresses_code_and_markup_are_protected(part):
    text = f"The tenant(s) and/or owner, e.g. a U.S. firm, see {part}."
    assert [text[start:end] for start, end in protected_spans(text)] == [part]


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Die Sitzung wurde aufgrund unvorhergesehener Umstände verschoben.", True),
        ("Le chat est sur la table.", True),
        ("Los pacientes deben tomar la dosis.", True),
        ("Заседание было перенесено, says Anna.", True),
        ("Subcutaneous heparin precipitates thrombocytopenia.", False),
        ("Lech Wałęsa visited Łódź.", False),
    ],
)
def test_other_languages_are_told_from_english(text, foreign):
    assert EN.is_foreign(text) == foreign


@pytest.fixture(scope="module")
def model(toy_model):
    return read_model(toy_model).assemble()


SOURCE, FAIR, LOSS = "The tenant purchased 2 boats.", "The tenant bought 2 boats.", "The tenant bought boats."


@pytest.mark.parametrize(
    ("searches", "expected", "status"),
    [
        ([[LOSS, FAIR]], FAIR, "simplified"),
        ([[SOURCE, FAIR]], SOURCE, "unchanged"),
        ([[LOSS], [LOSS, FAIR]], FAIR, "simplified"),
        ([[LOSS], [SOURCE], [FAIR]], FAIR, "simplified"),
        ([[LOSS], [LOSS], [LOSS, SOURCE, FAIR]], SOURCE, "unsafe"),
    ],
)
def test_the_next_hypothesis_then_a_lighter_level_then_a_wider_beam_then_the_source(
    model, monkeypatch, searches, expected, status
):
    calls = []

    def search(engine, sources, beam_size, limits, constraints, *_):
        calls.append((beam_size, len(constraints[0]), sources[0].controls.similarity))
        return [[Hypothesis(model.tokenizer.encode(text), 0, True) for text in searches[len(calls) - 1]]]

    monkeypatch.setattr("simp_core.search.batches.beam_search", search)
    level = model.description.levels["medium"]
    [result] = Pipeline(NeuralProposer(TorchEngine(model), level, 2, retry=True), guard=True).rewrite(
        [SOURCE]
    )
    assert (result.text, result.status) == (expected, status)
    assert [call[:2] for call in calls] == [(2, 0), (2, 1), (4, 1)][: len(searches)]
    assert [call[2] > level.similarity for call in calls] == [False, True, True][: len(searches)]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("It is a small island.", "It is a island.", "It is an island."),
        ("Wait an entire day", "Wait an whole day.", "Wait a whole day"),
        ("Add a and b, an herb.", "Mix a and b, an herb.", "Mix a and b, an herb."),
    ],
)
def test_it_mends_what_the_model_brought_in(source, output, expected):
    assert Guard(Analysis(source, EN)).mended(output) == expected


def test_no_guard_lets_through_what_the_guard_refuses(simp, fluent_model):
    # The toy model has seen no sentence like these.
    sources = [
        "a nurse purchased the old boat.",
        "The tenant purchased the river",
        "Our team the old spring.",
    ]

    def faults(*flag):
        outputs = (simp("text", source, "--model", fluent_model, *flag)[1].strip() for source in sources)
        return [
            fault
            for old, new in zip(sources, outputs, strict=True)
            for fault in Guard(Analysis(old, EN)).faults(new)
        ]

    assert faults("--no-guard")
    assert not faults()


def test_alternatives_differ_pass_the_guard_and_start_with_the_best(fluent_model):
    simplifier, text = Simplifier.load(fluent_model, beam_size=5), f"- {toy.SENTENCES[0]}\n- Fees"
    results = simplifier.alternatives(text, 5)
    assert results[0] == simplifier.simplify([text])[0]
    assert 1 < len({result.text for result in results}) == len(results) <= 5
    for result in results:
        assert apply_edits(text, result.edits) == result.text
        assert not any(Guard(Analysis(text, EN)).faults(result.text))
    with pytest.raises(SimpError, match="from 1 to 64"):
        simplifier.alternatives(text, 0)


def test_every_hard_text_keeps_what_it_must(data):
    path = Path(data.parent, "inputs/hard-texts.jsonl")
    if not path.exists():
        pytest.skip("needs inputs/hard-texts.jsonl beside the corpora")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    results = dict(
        zip((r["kind"] for r in rows), Simplifier.load().simplify(r["text"] for r in rows), strict=True)
    )
    for row in rows:
        text = results[row["kind"]].text or ""
        assert [part for part in row["must_contain"] if part not in text] == []
        changes = [edit for edit in results[row["kind"]].edits if not explained_term(edit)]
        assert find_faults(row["text"] or "", apply_edits(row["text"] or "", changes), EN) == []
    assert results["other-language"].status == Status.OTHER_LANGUAGE
    assert sum(result.status == Status.SIMPLIFIED for result in results.values()) >= 8
