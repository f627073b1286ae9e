"""Rules that training never saw."""

import json

import pytest
import torch
import toy

from simp_core import Simplifier
from simp_core.model.controls import Controls
from simp_core.model.folder import read_model
from simp_core.model.memory.entries import SCORING
from simp_core.rules.table import Rule, RuleTable
from simp_core.search.beam import beam_search
from simp_core.search.torch_engine import TorchEngine
from simp_core.training.recipe import Recipe

CONTROLS = Controls(0.9, 0.7, 0.8, 0)
RULES = RuleTable.of(
    [Rule("table", "old desk", 1), Rule("the tenant", "my lodger", 1), Rule("york", "town", 1)]
)


@pytest.fixture(scope="module")
def model(toy_model):
    return read_model(toy_model).assemble()


@pytest.mark.parametrize(
    ("sentence", "written"),
    [("A nurse got a table.", "an old desk"), ("The tenant left.", "My lodger"), ("We like New York.", "")],
)
def test_entries_spell_the_simple_side_with_its_capital_and_article(model, sentence, written):
    source = model.source(sentence, CONTROLS, RULES)
    start = source.made[0].place if source.made else 0
    text = model.tokenizer.decode(source.tokens[:start] + [entry.token for entry in source.made])
    assert text == {"an old desk": "A nurse got an old desk"}.get(written, written)


def test_beams_in_a_batch_score_as_one_sentence_in_one_pass(model):
    sources = [model.source(sentence, CONTROLS, RULES) for sentence in toy.SENTENCES]
    assert len({len(source.made) for source in sources}) > 1
    for source, hypotheses in zip(
        sources, beam_search(TorchEngine(model), sources, 3, [30] * 12), strict=True
    ):
        for hypothesis in hypotheses:
            assert hypothesis.score == pytest.approx(toy.score(model, source, hypothesis), abs=1e-3)


def test_hiding_stored_entries_trains_the_scoring_of_made_ones(recipe_file):
    trainer = toy.trainer(Recipe.read(recipe_file, ["model.memory.hide=0.5"]))
    source = trainer.model.source(toy.PAIRS[0][0], CONTROLS, withheld=lambda: True)
    assert (source.slots, bool(source.made)) == ([], True)
    for _ in range(3):
        trainer.train_step()
    assert (trainer.model.made_scoring != torch.tensor(SCORING)).sum() >= 4


def test_the_bundled_model_applies_a_list_and_names_its_rules(tmp_path):
    rules = toy.write_lines(tmp_path / "a.csv", ["gazebo,garden hut", "scrutinize,check"])
    texts = [
        "The council built a gazebo in the park.",
        "The auditors scrutinized the accounts.",
        "We went home.",
    ]
    plain, results = (Simplifier.load(level="light", rules=path).simplify(texts) for path in (None, rules))
    assert [[edit.rule for edit in result.edits if edit.rule][-1:] for result in results[:2]] == [
        ["gazebo -> garden hut"],
        ["scrutinized -> checked"],
    ]
    assert "garden hut" not in plain[0].text
    assert results[2] == plain[2]


def test_a_corpus_is_decoded_again_when_the_rules_change(tmp_path, toy_model):
    from simp_core.corpus.setup import setup_for
    from simp_core.options import Options

    def settings(name, line):
        rules = toy.write_lines(tmp_path / name, [line])
        return json.dumps(setup_for(Options(model=toy_model, rules=rules)).fingerprints)

    assert settings("a", "table,desk") == settings("renamed", "table,desk") != settings("a", "table,bench")
