"""Each script under jobs/ in a tiny form."""

import json
import re
import sys
from pathlib import Path
from unittest import mock

import pytest
import stand_in
import toy
from running import Script, runs, scripts_in, scripts_run_by

from simp_core import Simplifier
from simp_core.io.storage import read_lines, read_table
from simp_core.languages.en.tagger import Tagger
from simp_core.model.folder import JUDGE
from simp_core.model.judge import EditJudge
from simp_core.pairs.files import Pair, read_pairs
from simp_core.rules.table import RuleTable


def test_every_job_has_a_tiny_form():
    assert scripts_run_by(globals()) == scripts_in("jobs")


def rules_in(path):
    return {str(rule) for rule in RuleTable.read(str(path))}


@runs("jobs/prepare_en.py")
def test_prepare_en_trains_on_no_tune_source_and_mines_rules(script, after_prepare_en):
    output = after_prepare_en / "en-data"
    [held_out] = read_lines(str(output / "tune/asset.orig"))
    corpora = {
        name: read_pairs(str(output / f"{name}.parquet"))
        for name in ("turkcorpus", "onestop", "wikipedia", "medical", "wikisplit")
    }
    assert all(corpora.values())
    assert held_out not in {pair.source for pair in corpora["turkcorpus"]}
    assert set(corpora["onestop"]) <= set(toy.PAIRS)
    assert "purchased -> bought" in rules_in(output / "rules.parquet")


@runs("jobs/prepare_ja.py")
def test_prepare_ja_keeps_its_sets_apart_and_mines_rules(script, after_prepare_ja):
    output = after_prepare_ja / "ja-data"
    test, tune = (set(read_lines(str(output / f"{name}.source"))) for name in ("test", "tune"))
    train = {pair.source for pair in read_pairs(str(output / "t15.parquet"))}
    assert (len(train), len(tune), len(test), len(train | tune | test)) == (48, 6, 6, 60)
    assert "書籍 -> 本" in rules_in(output / "rules.parquet")


@runs("jobs/prepare_en.py", "jobs/prepare_ja.py", "jobs/refine_en.py")
def test_a_job_without_its_corpora_says_what_to_set(script, monkeypatch):
    monkeypatch.delenv("SIMP_DATA")
    with pytest.raises(SystemExit, match="Set SIMP_DATA"):
        script.run()


class DoubtsCouncils:
    """Stands in for the entailment model, which is a large download."""

    def __init__(self, name):
        pass

    def entails(self, pairs):
        return ["council" not in pair.source for pair in pairs]


@runs("jobs/refine_en.py")
def test_refine_en_keeps_only_true_pairs_and_adds_the_written_ones(script, after_prepare_en):
    true = Pair("Cooks obtained 12 eggs for breakfast.", "Cooks got 12 eggs for breakfast.")
    false = Pair("Drivers do not require a permit here.", "Drivers need a permit here.")
    held_out = Pair("Clerks must submit the form.", "Clerks must send the form.")
    stand_in.write(Path("jobs/pairs/en/official.tsv"), map("\t".join, [held_out, true, false]))
    stand_in.write(Path("jobs/pairs/en/news-plain.tsv"), ["Bees require flowers.\tBees need flowers."])
    script.run(EntailmentModel=DoubtsCouncils)
    output = after_prepare_en / "en-data/refined"
    assert read_pairs(str(output / "formal.parquet")) == [true]
    before, after = (read_pairs(str(folder / "wikipedia.parquet")) for folder in (output.parent, output))
    assert any("council" in pair.source for pair in before)
    assert after == [pair for pair in before if "council" not in pair.source]


@runs("jobs/prose.py")
@pytest.mark.parametrize("language", ["en", "ja"])
def test_prose_puts_each_sentence_in_one_part(script, language):
    train, tune, test = (set(script.run(language, part).splitlines()) for part in ("train", "tune", "test"))
    assert all([train, tune - {""}, test - {""}])
    assert len(train | tune | test) == len(train) + len(tune) + len(test)


@runs("jobs/sample.py")
def test_a_sample_depends_on_its_seed_alone(script):
    first, again, other = (script.run("en", "train", 4, seed).splitlines() for seed in "aab")
    assert first == again != other
    assert len(set(first)) == 4
    assert "寺" in script.run("ja", "test", 1, "a")


@pytest.fixture
def labels(script, toy_ja, tmp_path):
    """The module of labels, over a folder in which one rule is always wrong and the others are right."""
    import labels
    import prose

    labels.FOLDER = tmp_path / "labels"
    prose.own_sentences = lambda language: []
    for part in ("train", "tune"):
        sentences = prose.sentences_of("ja", part)
        found = {}
        for sentence, suggestions in zip(
            sentences, labels.suggest("ja", sentences, rewording=False), strict=True
        ):
            for own in suggestions:
                verdict = "wrong" if own.replacement == "車" else "helped"
                found.setdefault(prose.sentence_key(sentence), {})[own[:3]] = own.kind, verdict
        labels.write_labels("ja", part, found)
    return labels


@runs("jobs/labels.py")
def test_labels_hold_no_sentence_and_find_their_suggestions_again(script, labels):
    found = labels.labelled("ja", "ja", "train")
    verdicts = {(own.suggestion.replacement, own.verdict) for edits in found.values() for own in edits}
    assert verdicts == {("本", "helped"), ("家", "helped"), ("車", "wrong")}
    stored = (labels.FOLDER / "ja-train.tsv").read_text("utf-8")
    assert not any(sentence in stored for sentence in found)


@runs("jobs/train_judge.py")
def test_train_judge_replaces_the_judge_with_one_that_distrusts_the_wrong_rule(script, labels, toy_ja):
    assert "AUC 1.000" in script.run("ja")
    judge = EditJudge.read(str(toy_ja / JUDGE))
    [[book], [car]] = labels.suggest("ja", ["兄は書籍を作った。", "兄は自動車を作った。"], rewording=False)
    assert judge.judge(car).right < 0.5 < judge.judge(book).right
    assert Simplifier.load("ja").simplify(["兄は自動車を作った。"])[0].text == "兄は自動車を作った。"


def parsed_line(sentence):
    """Gives a sentence as parse_with_spacy.py writes it, with a tag that tells only words from marks."""
    found = re.finditer(r"\w+|\S", sentence)
    tokens = [(*token.span(), "NN" if token[0].isalpha() else ".", "dep", 0) for token in found]
    return json.dumps({"text": sentence, "tokens": tokens})


@runs("jobs/train_tagger.py")
def test_train_tagger_writes_weights_that_the_tagger_reads(script):
    parsed = stand_in.write(Path("parsed.jsonl"), (parsed_line(source) for source, _ in toy.PAIRS[::4]))
    assert "tags 1.000" in script.run(parsed, "tagger.safetensors", BATCH=8, EPOCHS=3)
    tagged = Tagger(Path("tagger.safetensors")).tag("Our team obtained a table.")
    assert [own.tag for own in tagged] == [*["NN"] * 5, "."]


@runs("jobs/parse_with_spacy.py")
def test_parse_with_spacy_writes_what_train_tagger_reads(script):
    pytest.importorskip(
        "en_core_web_sm", reason="needs spaCy and en_core_web_sm, which simp does not install"
    )
    with mock.patch.object(sys, "stdin", ["The tenant purchased an automobile.\n", "Too short.\n"]):
        [line] = script.run().splitlines()
    assert Script("jobs/train_tagger.py").load().read_example(line).tags == [
        "DT",
        "NN",
        "VBD",
        "DT",
        "NN",
        ".",
    ]


@runs("jobs/simplify.py", "jobs/train.py", "jobs/sweep.py")
def test_an_entry_point_has_the_arguments_and_exit_codes_of_its_command(script, simp):
    command = script.path.stem
    assert f"simp {command}" in script.run("--help")
    arguments = ["missing.csv", "output"] if command == "simplify" else ["missing.yaml"]
    code, _, _ = simp(command, *arguments)
    with pytest.raises(SystemExit) as raised:
        script.run(*arguments)
    assert raised.value.code == code


@pytest.mark.thorough
@runs("jobs/simplify.py")
def test_the_simplify_job_writes_a_corpus(script):
    script.run(stand_in.write(Path("in.txt"), toy.SENTENCES), "output", "--model", "copy", "--workers", 1)
    assert read_table("output")["simplified"].to_pylist() == toy.SENTENCES


@pytest.mark.thorough
@runs("jobs/train.py")
def test_the_train_job_writes_a_model(script, recipe_file):
    output = script.run(recipe_file, "output=run", "steps=2", "--workers", 1, "--json")
    assert Simplifier.load(json.loads(output)["model"]).simplify(toy.SENTENCES[:1])[0].text


@pytest.mark.thorough
@runs("jobs/sweep.py")
def test_the_sweep_job_scores_each_cell_of_the_beam_recipe(script, after_prepare_en, toy_model):
    grid = [f"grid.model=[{toy_model}]", "grid.level=[medium]", "grid.beam=[1,2]"]
    script.run(stand_in.ROOT / "jobs/recipes/en/beams.yaml", *grid, "--workers", 1)
    assert read_table("runs/en/beams/results.parquet")["beam"].to_pylist() == [1, 2]
