"""The bundled models."""

import json
import os
from pathlib import Path

import pytest

from simp_core import Simplifier
from simp_core.model.folder import LEXICON, find_model
from simp_core.pipeline.sentences import DECODING_VERSION
from simp_core.rules.lexicon import read_lexicon

GOLDEN = Path(__file__).with_name("golden.json")


@pytest.fixture(scope="module")
def bundled():
    return {name: Simplifier.load(name) for name in ("en", "ja")}


def test_outputs_change_only_together_with_the_decoding_version(bundled):
    """After raising the version, run this once with SIMP_WRITE_GOLDEN=1 and read the file's changes."""
    golden = json.loads(GOLDEN.read_text("utf-8"))
    outputs = {}
    for name, simplifier in bundled.items():
        sources = list(golden["outputs"][name])
        outputs[name] = {s: r.text for s, r in zip(sources, simplifier.simplify(sources), strict=True)}
    found = {"decoding_version": DECODING_VERSION, "outputs": outputs}
    if os.environ.get("SIMP_WRITE_GOLDEN") and golden["decoding_version"] < DECODING_VERSION:
        GOLDEN.write_text(json.dumps(found, ensure_ascii=False, indent=1) + "\n", "utf-8")
    assert found == json.loads(GOLDEN.read_text("utf-8"))


@pytest.mark.parametrize(
    ("corpus", "level", "target"),
    [
        ("asset/asset.test", "medium", 43),
        pytest.param("asset/asset.test", "strong", 44.2, marks=pytest.mark.thorough),
        pytest.param("turkcorpus/test.truecase.detok", "medium", 41.4, marks=pytest.mark.thorough),
    ],
)
def test_free_rewriting_reaches_its_sari_and_keeps_numbers_and_names(simp, data, corpus, level, target):
    flags = ["--source", data / f"{corpus}.orig", "--references", *data.glob(f"{corpus}.simp.*")]
    options = ["--model", "en", "--level", level, "--min-confidence", 0, "--json"]
    scores = json.loads(simp("evaluate", *flags, *options)[1])
    assert scores["sari"] >= target
    assert scores["invents_number"] == scores["loses_number"] == scores["invents_name"] == 0
    assert scores["copied"] <= 12


def test_no_known_wrong_rewrite_remains(data, bundled):
    path = data.parent / "inputs/wrong-rewrites.jsonl"
    if not path.exists():
        pytest.skip("needs inputs/wrong-rewrites.jsonl beside the corpora")
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        text = bundled[case["model"]].simplify([case["text"]])[0].text
        assert [part for part in case["must_contain"] if part not in text] == [], text
        assert [part for part in case["must_not_contain"] if part in text] == [], text


@pytest.mark.parametrize(("name", "least"), [("en", 12_000), ("ja", 10_000)])
def test_the_lexicon_is_large_and_has_no_rule_twice(name, least):
    rules = read_lexicon(f"{find_model(name)}/{LEXICON}")
    assert len(rules) == len(set(rules)) >= least


def test_an_output_and_its_confidence_do_not_depend_on_the_batch(bundled):
    sources = list(json.loads(GOLDEN.read_text("utf-8"))["outputs"]["en"])[:20]
    together = bundled["en"].simplify(sources)
    alone = [bundled["en"].simplify([source])[0] for source in sources]
    assert [(r.text, r.confidence) for r in alone] == [(r.text, r.confidence) for r in together]


def test_it_keeps_layout_addresses_and_characters_that_it_cannot_spell(bundled):
    kept = {
        "Eligibility\r\n\r\n  - You must obtain a permit.\r\n  - Residents are exempt.\r\n": [
            "Eligibility\r\n\r\n  - ",
            ".\r\n  - ",
        ],
        "Lech Wałęsa subsequently purchased a residence in Łódź.": ["Wałęsa", "Łódź"],
        "Additional information can be obtained from help@example.org.": ["help@example.org"],
    }
    for simplifier in (bundled["en"], Simplifier.load(min_confidence=0)):
        for (text, parts), result in zip(kept.items(), simplifier.simplify(kept), strict=True):
            assert result.text != text
            assert [part for part in parts if part not in result.text] == []


@pytest.mark.parametrize("min_confidence", [None, 0])
def test_the_japanese_model_simplifies_and_keeps_a_word_that_it_has_no_way_round(min_confidence):
    options = {"vocabulary": "core", "vocabulary_mode": "strict", "min_confidence": min_confidence}
    sources = ["兄は高価な書籍を購入した。", "兄は鼈甲を購入した。"]
    easy, unseen = Simplifier.load("ja", **options).simplify(sources)
    assert (easy.text, easy.status) == ("兄は高い本を買った。", "simplified")
    assert (unseen.text, unseen.status) == ("兄は鼈甲を買った。", "hard_words")
