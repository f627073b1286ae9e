"""The backbones that are trained from scratch, with the same memory, critic and search as the pretrained."""

import json
import os
from pathlib import Path

import pytest
import torch
import toy

from simp_core import SimpError, Simplifier
from simp_core.model.backbones.transformer import Transformer
from simp_core.model.controls import Controls
from simp_core.model.description import TransformerSettings
from simp_core.model.folder import read_model
from simp_core.model.names import NameFinder
from simp_core.model.saving import save_model
from simp_core.model.shortlist import NO_TOKEN, Shortlist
from simp_core.model.stand_ins import StandIns
from simp_core.search.beam import beam_search
from simp_core.search.torch_engine import TorchEngine
from simp_core.training.recipe import Recipe
from simp_core.training.start import first_model

BACKBONES = {
    "transformer": "{kind: transformer, layers: 2, width: 48, heads: 2, hidden: 64, dropout: 0.1}",
    "copying": "{kind: transformer, layers: 1, width: 50, hidden: 64, tokens: subwords, copying: true}",
    "lstm": "{kind: lstm, layers: 1, width: 48, dropout: 0, copying: true}",
}
RECIPES = sorted((Path(__file__).parents[2] / "jobs/recipes/dmass").glob("*.yaml"))
CONTROLS = Controls(0.9, 0.7, 0.8, 0)


def scratch(kind):
    return [f"model.backbone={BACKBONES[kind]}", "model.memory.layer=1", "model.shortlist=null"]


@pytest.fixture(scope="module", params=BACKBONES)
def trained(request, recipe_file, tmp_path_factory):
    settings = ["steps=90", "batch_size=12", "critic={weight: 0.1}", "model.controls=false"]
    trainer = toy.trainer(Recipe.read(recipe_file, [*scratch(request.param), *settings]))
    for _ in range(90):
        trainer.train_step()
    folder = str(tmp_path_factory.mktemp("scratch"))
    save_model(trainer.model, folder)
    return folder


def test_it_learns_the_toy_language_and_fills_its_memory(trained):
    results = Simplifier.load(trained, beam_size=2).simplify(toy.SENTENCES)
    right = [
        (source, result.text) in toy.PAIRS for source, result in zip(toy.SENTENCES, results, strict=True)
    ]
    assert sum(right) >= 10
    assert read_model(trained).assemble().memory.filled.all()


def test_beams_in_a_batch_score_as_one_sentence_in_one_pass(trained):
    model = read_model(trained).assemble()
    sources = [model.source(sentence, CONTROLS) for sentence in toy.SENTENCES]
    for source, hypotheses in zip(
        sources, beam_search(TorchEngine(model), sources, 3, [30] * 12), strict=True
    ):
        assert len(hypotheses) == 3
        for hypothesis in hypotheses:
            assert hypothesis.score == pytest.approx(toy.score(model, source, hypothesis), abs=1e-4)


def test_a_copy_adds_the_probability_of_each_place_to_that_of_its_token():
    backbone = Transformer(TransformerSettings(kind="transformer", layers=1, width=2, heads=1, hidden=2), 3)
    backbone.projection.data = torch.zeros(3, 1)
    shortlist = Shortlist(backbone, None, torch.tensor([[2]]))
    shortlist.point_to(torch.tensor([[2, 2, NO_TOKEN]]), torch.tensor([[[2.0], [3.0], [99.0]]]).log())
    torch.testing.assert_close(
        shortlist.logits(torch.ones(1, 1, 1)).softmax(-1), torch.tensor([[[1, 1, 6]]]) / 8
    )


def test_a_rare_word_gets_no_token_and_travels_as_a_stand_in(recipe_file, tmp_path):
    pairs = [*toy.PAIRS, *[("Thrice it is.", "Often it is.")] * 3, ("Often it is.", "It is.")]
    path = toy.write_lines(tmp_path / "pairs.tsv", map("\t".join, pairs))
    model = first_model(Recipe.read(recipe_file, [*scratch("transformer"), f"pairs={path}"]))
    hidden = model.stand_ins("Often Thrice, it is!").hide("Often Thrice, it is!")
    assert hidden == "Often ZQ1, it ZQ2"
    assert model.tokenizer.can_spell("ZQ1")


def test_words_start_from_their_glove_vectors(recipe_file, tmp_path):
    vectors = toy.write_lines(
        tmp_path / "glove", ["4 2", "nurse 3 4", "our . . 9 9", "our -6 -8", "absent 1 1"]
    )
    settings = [*scratch("transformer"), f"word_vectors={vectors}"]
    model = first_model(Recipe.read(recipe_file, settings))
    nurse, our = (model.backbone.projection[model.tokenizer.encode(word)[0], :2] for word in ("nurse", "Our"))
    torch.testing.assert_close(our, -2 * nurse)
    assert (nurse[0] / nurse[1]).item() == pytest.approx(0.75)
    toy.write_lines(tmp_path / "glove", ["our 1 2", "nurse 3"])
    with pytest.raises(SimpError, match="line 2: expected a word and 2 numbers"):
        first_model(Recipe.read(recipe_file, settings))


def test_the_published_forms_of_glove_are_read(recipe_file, data):
    settings = ["model.backbone={kind: lstm, layers: 1}", "model.memory=null"]
    plain = first_model(Recipe.read(recipe_file, settings))
    [the] = plain.tokenizer.encode("the")
    for path in (data / "glove").iterdir():
        model = first_model(Recipe.read(recipe_file, [*settings, f"word_vectors={path}"]))
        assert (model.backbone.projection[the, :50] != plain.backbone.projection[the, :50]).all()


def test_masked_names_are_restored_and_an_invented_one_is_refused(recipe_file):
    tokenizer = first_model(Recipe.read(recipe_file, scratch("transformer"))).tokenizer
    source = "Lech Wałęsa purchased a table in New York, near York."
    stand_ins = StandIns(tokenizer, source, {"Lech Wałęsa": "PER@1", "York": "LOC@2", "New York": "LOC@1"})
    assert stand_ins.hide(source) == "PER@1 purchased a table in LOC@1, near LOC@2."
    assert len(tokenizer.encode("PER@1")) == 1
    assert stand_ins.restore("PER@1 bought a table in LOC@1.") == "Lech Wałęsa bought a table in New York."
    assert stand_ins.restore("PER@2 bought a table.") is None


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a 430 MB model: set CI=true")
def test_the_tagger_numbers_the_names_of_each_kind():
    found = NameFinder("dslim/bert-base-NER").find(
        "Maria Okafor left Siemens in Berlin for Paris, and not LOC@1."
    )
    expected = {"Maria Okafor": "PER@1", "Siemens": "ORG@1", "Berlin": "LOC@2", "Paris": "LOC@3"}
    assert found == {"LOC@1": "LOC@1", **expected}


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_each_of_the_papers_recipes_trains(path, recipe_file, tmp_path):
    ours, theirs = Recipe.read(recipe_file), Recipe.read(str(path))
    data = {
        "pairs": ours.pairs[0].path,
        "validation": ours.validation.model_dump(),
        "rules": theirs.rules and ours.rules,
        "word_vectors": toy.write_lines(tmp_path / "glove", ["the" + " 0.1" * 300]),
        "model.names": theirs.model.names if os.environ.get("CI") and path.stem == "dmass-dcss" else None,
    }
    trainer = toy.trainer(
        Recipe.read(str(path), [f"{key}={json.dumps(value)}" for key, value in data.items()])
    )
    before = trainer.model.backbone.projection.clone()
    losses = [trainer.train_step() for _ in range(2)]
    assert not trainer.model.backbone.projection.equal(before)
    assert ("critic" in losses[0]) == ("dcss" in path.stem)
    assert bool(trainer.model.memory and trainer.model.memory.filled.any()) == ("dmass" in path.stem)
    assert theirs.output.endswith(f"/{path.stem}")
