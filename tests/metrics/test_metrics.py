import random
from decimal import Decimal

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from simp_core.evaluation.bootstrap import interval, p_value, resample
from simp_core.languages.en.language import syllables
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.metrics.bleu import bleu
from simp_core.metrics.facts import find_faults
from simp_core.metrics.measure import percentages
from simp_core.metrics.operations import operations
from simp_core.metrics.readability import readability, simplicity
from simp_core.metrics.rule_use import rule_use
from simp_core.metrics.sari import sari
from simp_core.metrics.tokenization import tokens_13a
from simp_core.rules.table import Rule, RuleTable

EN, JA = get_language("en"), get_language("ja")


def test_corpus_sari_by_hand():
    # Unigrams: add 1 of 1 against 2; keep 2 of 2 against 2; delete 2 of 2 against 2.
    # Bigrams: add 1 of 1 against 2; nothing is kept; delete 2 of 2 against 2.
    scores = sari(["a b"], ["A c"], [["a c", "a d"]]).scores()
    assert scores == pytest.approx({"add": 100 / 3, "keep": 25, "delete": 50, "sari": (100 / 3 + 75) / 3})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("a1.,- &;'()<>\t", max_size=20))
def test_tokens_are_those_of_sacrebleu(text):
    assert tokens_13a(text) == Tokenizer13a()(text).split()


def test_bleu_is_that_of_sacrebleu():
    generator = random.Random(0)
    outputs, *columns = (
        [" ".join(generator.choices(["a", "B,", "c."], k=generator.randint(0, 12))) or "a" for _ in range(30)]
        for _ in range(3)
    )
    expected = sacrebleu.corpus_bleu(outputs, columns, lowercase=True).score
    assert 5 < expected < 95
    assert bleu(outputs, list(zip(*columns, strict=True))).scores()["bleu"] == pytest.approx(expected)


def test_syllables():
    counts = {"the": 1, "make": 1, "table": 2, "walked": 1, "wanted": 2, "houses": 2, "rules": 1, "nation": 2}
    counts |= {"radio": 3, "being": 2, "lately": 2, "simplification": 5, "1888": 1}
    assert {word: syllables(word) for word in counts} == counts


def test_reading_grade_by_hand_and_the_same_for_tokenised_text():
    expected = {"slen": 5, "wlen": 0.8, "fkgl": 0.39 * 5 + 11.8 * 0.8 - 15.59}
    for text in ("The cat's here, too. It is happy.", "the cat 's here , too . it is happy ."):
        assert readability([text, ""], EN).scores() == pytest.approx(expected)


def test_simplicity_counts_inflections_and_exempts_names_and_numbers():
    vocabulary = Vocabulary(frozenset(["buy", "house", "do", "not", "買う", "を", "は", "た"]))
    assert simplicity(["Okafor bought 12 houses.", "Commence, don't buy."], vocabulary, EN).scores()[
        "simplicity"
    ] == pytest.approx(100 * (1 + 2 / 3) / 2)
    assert simplicity(["太郎は住宅を買った。"], vocabulary, JA).scores()["simplicity"] == pytest.approx(
        100 * 6 / 7
    )


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        (EN, "Fifty-four of 5,000 paid 2.50 in 1990-91.", ["54", "5000", "2.5", "1990", "91"]),
        (EN, "two million, 1.5 billion and three hundred and six", ["2000000", "1500000000", "306"]),
        (EN, "One came on the 3rd, the twenty-first and between two and four.", ["3", "21", "2", "4"]),
        (JA, "五十四人が５，０００円と3万円を十分に払った。", ["54", "5000", "30000"]),
    ],
)
def test_numbers_are_read_by_value(language, text, values):
    assert language.numbers(text) == set(map(Decimal, values))


@pytest.mark.parametrize(
    ("language", "source", "output", "faults"),
    [
        (EN, "Ann paid fifty-four and 5,000.", "She paid 54. Then Ann paid 5000.", []),
        (EN, "Take 2.5 mg.", "Take 25 mg.", ["invents_number", "loses_number"]),
        (EN, "Fees\n\n  - Residents pay.\nTenants too", "Fees\n\n  - People pay.\nOthers too", []),
        (EN, "A Sudanese group came.", "A Syrian group came.", ["invents_name"]),
        (EN, "You are not obliged.", "You don't have to.", []),
        (EN, "You are not obliged.", "You have to.", ["changes_negation"]),
        (JA, "東京へ三回行きません。", "東京へ3回行かない。", []),
        (
            JA,
            "東京へ三回行きません。",
            "大阪へ行きます。",
            ["loses_number", "invents_name", "changes_negation"],
        ),
    ],
)
def test_changed_facts_are_found(language, source, output, faults):
    assert find_faults(source, output, language) == faults


def test_operations():
    outputs = ["he came , and he saw", "He came. And he saw.", "He came.", ""]
    assert operations(["He came, and he saw."] * 4, outputs, EN).scores() == {
        "copied": 25,
        "split": 25,
        "shortened": 50,
    }


def test_rule_use_by_hand():
    rules = RuleTable.of(
        [
            Rule("purchased", "bought", 1, 9),
            Rule("purchased", "got", 1, 2),
            Rule("large", "big", 1, 1),
            Rule("we", "it", 1, 9),
        ]
    )
    references = [["We bought it, large.", "We purchased it, big."]]
    scores = rule_use(["We purchased it, large."], ["We bought it, bigger."], references, rules).scores()
    assert [scores[f"rule_{part}"] for part in ("precision", "recall", "f1")] == pytest.approx(
        [100, 50, 200 / 3]
    )
    assert (scores["frequent_rule_f1"], scores["rare_rule_recall"]) == (100, 0)
    assert rule_use(["We purchased it."], ["We got it."], references, rules).scores()["rule_precision"] == 0


def test_the_interval_of_a_share_is_the_binomial_one():
    [samples] = resample([percentages("", {"share": [0, 1] * 200})])
    assert interval(samples["share"]) == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.6)


def test_pairing_finds_a_small_steady_gain_but_not_noise():
    generator = np.random.default_rng(0)
    base, noise = generator.random(300), generator.normal(0, 0.2, 300)
    columns = {"base": base, "steady": base + 0.01 + noise / 20, "noisy": base + 0.01 + noise - noise.mean()}
    measure = percentages("", columns)
    scores, [samples] = measure.scores(), resample([measure])
    p = {name: p_value(scores[name] - scores["base"], samples[name] - samples["base"]) for name in columns}
    assert p["steady"] < 0.01 < 0.2 < p["noisy"] < p["base"] == 1
