"""The metrics against the two papers, and against the reference implementations' scores."""

import json
import os

import numpy as np
import openpyxl
import pytest

from simp_core.evaluation.bootstrap import interval, resample
from simp_core.evaluation.testset import TestSet
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.metrics.bleu import bleu
from simp_core.metrics.facts import facts
from simp_core.metrics.meaning import EntailmentModel
from simp_core.metrics.readability import simplicity
from simp_core.metrics.sari import sari

EN, JA = get_language("en"), get_language("ja")
# Table 3 of Zhao et al. 2018: SARI and FKGL.
TABLE_3 = {
    "PBMT-R": (38.56, 8.35),
    "Hybrid": (31.40, 4.71),
    "SBMT-SARI": (39.96, 7.49),
    "EncDecA": (35.66, 8.67),
    "Dress": (37.08, 6.80),
    "Dress-Ls": (37.27, 6.92),
    "DMASS": (39.81, 7.41),
    "DCSS": (39.26, 7.34),
    "DMASS-DCSS": (40.42, 7.18),
}


@pytest.fixture(scope="module")
def sets(data):
    files = {
        "turkcorpus": ("turkcorpus/test.truecase.detok.orig", "turkcorpus/test.*.simp.*"),
        "asset": ("asset/asset.test.orig", "asset/asset.test.simp.*"),
        "tokenized": ("turkcorpus/tokenized/test.8turkers.tok.norm", "turkcorpus/tokenized/*.turk.*"),
    }
    return {
        name: TestSet.read(str(data / source), [*map(str, data.glob(refs))])
        for name, (source, refs) in files.items()
    }


@pytest.fixture(scope="module")
def expected(data):
    path = data / "published-outputs/expected-sari.json"
    if not path.exists():
        pytest.skip("needs the reference implementations' scores")
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def dmass(data, sets):
    return sets["turkcorpus"].read_output(str(data / "published-outputs/DMASS-DCSS.txt"))


@pytest.fixture(scope="module")
def snow(data):
    rows = openpyxl.load_workbook(data / "snow/T15-2020.1.7.xlsx", read_only=True).active.iter_rows(
        2, values_only=True
    )
    pairs = [(JA.segment(row[1]), JA.segment(row[2])) for row in rows if row[0] % 10 == 0]
    return [source for source, _ in pairs], [[target] for _, target in pairs]


def test_corpus_sari_matches_the_reference_implementation(data, sets, expected):
    for system, by_set in expected["corpus"].items():
        for name, scores in by_set.items():
            test = sets[name]
            outputs = (
                test.sources
                if system == "copy"
                else test.read_output(f"{data}/published-outputs/{system}.txt")
            )
            assert sari(test.sources, outputs, test.references).scores() == pytest.approx(
                scores, abs=0.0051
            ), system


def test_legacy_and_sentence_sari_match_the_reference_implementations(data, sets, expected):
    test = sets["tokenized"]
    for system in TABLE_3:
        arguments = (
            test.sources,
            test.read_output(f"{data}/published-outputs/tokenized/{system}.txt"),
            test.references,
        )
        assert sari(*arguments, "legacy").scores() == pytest.approx(expected["legacy"][system], abs=0.0051)
        assert sari(*arguments, "sentence").scores()["sari"] == pytest.approx(
            expected["sentence"][system], abs=0.0051
        )


def test_one_command_gives_the_sari_of_table_3_and_its_order_of_grades(simp, data):
    tokenized = data / "turkcorpus/tokenized"
    _, out, _ = simp(
        "evaluate", "--source", tokenized / "test.8turkers.tok.norm",
        "--references", *tokenized.glob("*.turk.*"),
        "--output", *(data / f"published-outputs/tokenized/{name}.txt" for name in TABLE_3),
        "--sari", "legacy", "--metrics", "readability", "--json",
    )  # fmt: skip
    systems = json.loads(out)["systems"]
    assert {system["name"]: round(system["sari"], 2) for system in systems} == {
        n: row[0] for n, row in TABLE_3.items()
    }
    ranks = np.argsort(
        np.argsort([[system["fkgl"] for system in systems], [row[1] for row in TABLE_3.values()]])
    )
    assert np.corrcoef(ranks)[0, 1] >= 0.95


def test_the_interval_of_sari_on_359_sentences(sets, dmass):
    [samples] = resample([sari(sets["turkcorpus"].sources, dmass, sets["turkcorpus"].references)])
    low, high = interval(samples["sari"])
    assert (high - low) / 2 == pytest.approx(0.7, abs=0.15)


def test_facts_of_the_first_papers_output(sets, dmass):
    scores = facts(sets["turkcorpus"].sources, dmass, EN).scores()
    assert scores["invents_number"] * 3.59 == pytest.approx(15, abs=3)
    assert scores["invents_name"] * 3.59 == pytest.approx(34, abs=4)


def test_the_second_papers_baseline(snow):
    sources, references = snow
    assert sari(sources, sources, references, "sentence").scores()["sari"] == pytest.approx(27.7, abs=0.05)
    assert sari(sources, [row[0] for row in references], references, "sentence").scores()[
        "sari"
    ] == pytest.approx(69.6, abs=0.05)
    assert bleu(sources, references).scores()["s_bleu"] == pytest.approx(70.2, abs=0.05)


def test_simplicity_of_copying_japanese(data, snow):
    path = data / "vocabulary/ja-core.txt"
    if not path.exists():
        pytest.skip("needs the core vocabulary of the Easy Japanese corpus")
    assert simplicity(snow[0], Vocabulary.read(str(path)), JA).scores()["simplicity"] == pytest.approx(
        93, abs=1
    )


def test_s_bleu_of_table_i(data):
    paper = data.parent / "papers/maruyama-2017-core-vocabulary.txt"
    if not paper.exists():
        pytest.skip("needs the text of Maruyama & Yamamoto 2017 beside the data")
    rows = [line.split("\t") for line in paper.read_text().splitlines() if "\tOriginal Simplified\t" in line]
    pairs = [row[3].replace("。", "。\n", 1).split("\n") for row in rows]
    scores = [
        bleu([JA.segment(original)], [[JA.segment(simple)]]).scores()["s_bleu"] for original, simple in pairs
    ]
    # The paper prints 9.0 for the second row.
    assert scores == pytest.approx([0, 7.8, 51.7, 59.8, 70.2, 79.1], abs=0.05)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a 1.6 GB model: set CI=true")
def test_the_judge_of_meaning_tells_a_faithful_rewrite_from_a_false_one():
    source = "Pilgrims are required to visit the city </s> at least once in their lifetime."
    outputs = [
        "Pilgrims must visit the city at least once.",
        "Pilgrims must visit the city once a year.",
        source,
        "",
    ]
    assert EntailmentModel().meaning([source] * 4, outputs).statistics[:, 0].tolist() == [1, 0, 1, 0]
