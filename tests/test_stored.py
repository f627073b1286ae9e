"""What users stored with a release opens in every later one. The files under stored/ are never rewritten;
a new format version adds a folder."""

import json
import shutil
from glob import glob
from pathlib import Path

import pytest
import toy

from simp_core import Simplifier
from simp_core.corpus.counts import Changes, Tally
from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.shards import read_footer
from simp_core.io import storage
from simp_core.model.controls import Controls
from simp_core.model.folder import read_model
from simp_core.pairs.files import read_pairs
from simp_core.rules.table import RuleTable
from simp_core.search.beam import Hypothesis
from simp_core.training.checkpoints import read_progress
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe

HARD = ["The tenant purchased an automobile.", "A nurse required a residence last year."]
SIMPLE = ["The tenant bought a car.", "A nurse needed a home last year."]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "stored/version-1", tmp_path / "stored"))


@pytest.mark.parametrize("model", ["run/model", "run/checkpoints/step-0000150", "phrase-based"])
def test_a_model_folder_simplifies_as_it_did(model):
    assert [result.text for result in Simplifier.load(model).simplify(HARD)] == SIMPLE


def test_a_model_with_adapters_controls_and_memory_scores_as_it_did():
    model = read_model("t5-model").assemble()
    source = model.source(HARD[0], Controls(0.8, 0.5, 0.7, 0))
    found = toy.score(model, source, Hypothesis(model.tokenizer.encode(SIMPLE[0]), 0, True))
    assert found == pytest.approx(-3.7369, abs=1e-3)


def test_a_run_goes_on_from_its_checkpoint():
    model = train_alone(Recipe.read("recipe.yaml", ["steps=152"]))
    assert [event["step"] for event in read_progress("run/checkpoints/step-0000152")["history"]] == [150, 152]
    assert [result.text for result in Simplifier.load(model).simplify(HARD)] == SIMPLE


def test_pairs_and_rules_are_read_whole():
    assert read_pairs("pairs.parquet") == toy.PAIRS
    rules = RuleTable.read("rules.parquet")
    assert {rules[index][:2] for index in range(len(rules))} >= toy.VERBS.items()


def test_a_corpus_output_is_reported_on_and_made_again_with_the_same_rows(simp):
    before = storage.read_table("output")
    code, printed, _ = simp("report", "output", "--json")
    assert (code, json.loads(printed)["rows"]) == (0, 8)
    _, decoded = toy.run_job("texts.txt", "output", 4)
    assert len(decoded) == 7
    assert {shard.format_version for shard in map(read_footer, glob("output/part-*"))} == {2}
    assert storage.read_table("output").select(before.column_names).to_pylist() == before.to_pylist()


def read_texts(folder):
    run = FinishedRun(folder)
    return [text for shard in run.shards for text in run.texts(shard)]


def test_a_version_1_output_gives_the_results_by_sentence_that_a_run_gives_today():
    migrated = [(text.source, text.result, text.result.sentences) for text in read_texts("output")]
    summary, _ = toy.run_job("texts.txt", "output", 4, level="light")
    assert migrated == [(text.source, text.result, text.result.sentences) for text in read_texts("output")]
    assert (summary.counts.decoded, summary.changes) == (7, Changes())


def test_a_version_2_output_gives_its_history_and_is_reused_by_sentence():
    shutil.copytree(Path(__file__).parent / "stored/version-2/output", "newer")
    run = FinishedRun("newer")
    assert [night.changes.rows for night in run.history] == [Tally(new=3), Tally(1, 1, 1)]
    [changed] = [text for text in read_texts("newer") if text.fresh and text.change == "changed"]
    assert (changed.id, changed.column, changed.fresh) == ("2", "body", {1})
    assert [sentence.text for sentence in changed.result.sentences] == SIMPLE
    _, decoded = toy.run_job(toy.write_lines(Path("other.txt"), [*HARD, "It is new."]), "newer")
    assert decoded == ["It is new."]


def test_a_version_1_output_is_reviewed_and_exported(simp):
    assert simp("review", "output", "--page", "review.html")[0] == 0
    assert simp("export", "output", "rows.jsonl")[0] == 0
    rows = [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]
    assert [row["simplified"] for row in rows] == storage.read_table("output")["simplified"].to_pylist()
    unsafe = next(text.source for text in read_texts("output") if text.result.status == "unsafe")
    assert unsafe in Path("review.html").read_text()
