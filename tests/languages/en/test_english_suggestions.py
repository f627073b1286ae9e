import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError
from simp_core.languages.registry import get_language
from simp_core.rules.lexicon import parse_rules

EN = get_language("en")
RULES = """
obtain | verb | get | always | active
purchase | verb | buy | always
comply with | verb | follow | sense | not _ NUM
provide | verb | give | sense | object; not _ ... with
expedite | verb | quickly finish | sense
individual | noun | person / people | sense | not _ NOUN
residence | noun | home | always
conflict of interest | noun | clash of duty | sense
additional | adj | extra | always
minor | adj | small | sense | only _ change/repair
however | adv | but | always | only START _
prior to | phrase | before | always
it should be noted that | phrase | - | always | only START _
deficit | noun | shortfall | sense
attention deficit | mass | (trouble paying attention) | always | not _ NOUN
biopsy | noun | (a test on tissue) (tests on tissue) | always
"""
SUGGESTER = EN.suggester(list(parse_rules(RULES.splitlines(), "rules")))


def outputs(sentence):
    found = SUGGESTER.suggest(sentence)
    return [sentence[: own.start] + own.replacement + sentence[own.end :] for own in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("She obtains a permit.", "She gets a permit."),
        ("They have purchased a car.", "They have bought a car."),
        ("They have purchased a bus.", "They have bought a bus."),
        ("We are complying with the law.", "We are following the law."),
        ("She expedited the work.", "She quickly finished the work."),
        ("Two individuals came.", "Two people came."),
        ("An individual came.", "A person came."),
        ("They declared their conflicts of interest.", "They declared their clashes of duty."),
        ("We made some minor repairs.", "We made some small repairs."),
        ("However, we stayed.", "But we stayed."),
        ("Prior to the vote, we met.", "Before the vote, we met."),
        ("It should be noted that the office is shut.", "The office is shut."),
        ("You may need a biopsy.", "You may need a biopsy (a test on tissue)."),
        ("The doctor took two biopsies.", "The doctor took two biopsies (tests on tissue)."),
    ],
)
def test_a_rule_is_applied_in_the_right_form(source, expected):
    assert outputs(source) == [expected]


@pytest.mark.parametrize(
    "source",
    [
        "A permit was obtained by the owner.",
        "The purchase was a mistake.",
        "We provide them with food.",
        "Each individual case is different.",
        "He has a minor role.",
        "She went to the Residence Hall today.",
        'Select "Obtain additional credit" from the menu.',
        "RESIDENTS MUST OBTAIN A PERMIT.",
        "They sell and/or purchase cars.",
        "Your residence or home is safe.",
        "He has attention deficit disorder.",
        "Each additional unit (AU) costs more.",
        "This test is called a biopsy.",
        "A biopsy is a test on a piece of tissue.",
        "The biopsy results came today.",
    ],
)
def test_a_rule_does_not_fire_against_its_conditions_or_in_a_name_quotation_or_definition(source):
    assert outputs(source) == []


FIRST, SECOND = (
    "The council repairs the roads in the north of the town",
    "it does not own the old stone bridge",
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{FIRST}, but {SECOND}.", [f"{FIRST}. But {SECOND}."]),
        (f"{FIRST}; {SECOND}.", [f"{FIRST}. I{SECOND[1:]}."]),
        (f"If t{FIRST[1:]}, and {SECOND}, you can claim.", []),
        (f"She said t{FIRST[1:]}, and {SECOND}.", []),
        (f"{FIRST}, and cleans the drains of the old stone bridge.", []),
        ("We repair roads, but we do not own them.", []),
    ],
)
def test_a_long_sentence_is_split_only_where_both_halves_stand_alone(source, expected):
    assert outputs(source) == expected


@pytest.mark.parametrize("line", ["obtain | verbb | get | always", "obtain | verb | get | always | activ"])
def test_a_rule_with_an_unknown_part_of_speech_or_condition_is_named(line):
    with pytest.raises(SimpError, match="the rule 'obtain -> get' has"):
        EN.suggester(list(parse_rules([line], "rules")))


@pytest.mark.parametrize(
    ("phrase", "article"),
    [("unanimous vote", "a"), ("hour", "an"), ("MRI scan", "an"), ("8", "an"), ("car", "a")],
)
def test_the_article_goes_by_sound(phrase, article):
    assert EN.grammar.article_for(phrase) == article


PIECES = 'an|An|individual|obtain|biopsy|prior to|However|,|;|.|(|)|"|but|which|It should be noted that|İ|5'


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=30).map(" ".join))
def test_every_suggestion_lies_inside_its_sentence_and_changes_it(sentence):
    for own in SUGGESTER.suggest(sentence):
        assert 0 <= own.start <= own.end <= len(sentence)
        assert own.replacement != sentence[own.start : own.end]
