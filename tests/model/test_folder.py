import json
import random
import re
import shutil
from pathlib import Path

import pytest
import torch
import toy

from simp_core import SimpError, Simplifier
from simp_core.io import storage
from simp_core.metrics import meaning
from simp_core.model import names
from simp_core.model.backbones.pretrained import INDEX, Pretrained, find_pretrained
from simp_core.model.backbones.renaming import read_weights
from simp_core.model.checksums import CHECKSUMS
from simp_core.model.folder import find_model, fingerprint, read_description, read_model, write_checksums
from simp_core.training.baselines import parse_recipe, train_baseline
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe
from simp_core.training.recipe_files import read_values
from simp_core.training.run import open_run

ROOT = Path(__file__).parents[2]
COMMIT = "c0ffee" + "0" * 34


def flip_a_bit(content):
    place = random.Random(len(content)).randrange(len(content))
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


DAMAGES = {
    "cut": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "zeroed": lambda content: bytes(len(content)),
    "half zeroed": lambda content: content[: len(content) // 2].ljust(len(content), b"\0"),
    "one bit": flip_a_bit,
}


@pytest.fixture
def copied(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


@pytest.fixture(scope="module")
def baseline(recipe_file, tmp_path_factory):
    folder, neural = tmp_path_factory.mktemp("baseline"), Recipe.read(recipe_file)
    values = {
        "system": "lexical",
        "output": str(folder),
        "pairs": neural.pairs[0].path,
        "rules": neural.rules,
    }
    words = toy.write_lines(folder / "words.txt", ["bought", "car", "the"])
    return train_baseline(parse_recipe(values | {"vocabulary": words}, "baseline"))


@pytest.mark.parametrize("kind", ["neural", "baseline"])
def test_any_damage_to_any_file_gets_one_line_that_names_it(simp, toy_model, baseline, tmp_path, kind):
    model = {"neural": toy_model, "baseline": baseline}[kind]
    files = {file.name for file in storage.list_files(model)} - {"README.md", "model.json", CHECKSUMS}
    assert len(files) >= 3
    for number, name in enumerate(sorted(files)):
        for label, damage in DAMAGES.items():
            path = shutil.copytree(model, tmp_path / f"{number} {label}") / name
            path.write_bytes(damage(path.read_bytes()))
            code, out, error = simp("text", "A text.", "--model", tmp_path / f"{number} {label}")
            assert (code, out, error.count("\n")) == (2, "", 1)
            assert f"{path}: is damaged" in error
        path = shutil.copytree(model, tmp_path / f"{number} missing") / name
        path.unlink()
        with pytest.raises(SimpError, match=re.escape(f"{path}: is missing")):
            Simplifier.load(tmp_path / f"{number} missing")


@pytest.mark.parametrize("name", ["model.json", CHECKSUMS])
@pytest.mark.parametrize("damage", ["cut", "emptied", "zeroed"])
def test_a_damaged_description_or_list_of_checksums_is_named(copied, name, damage):
    (copied / name).write_bytes(DAMAGES[damage]((copied / name).read_bytes()))
    with pytest.raises(SimpError, match=f"{name}: not valid JSON"):
        Simplifier.load(copied)


def test_a_folder_without_checksums_opens_and_is_the_same_model(copied, toy_model):
    (copied / CHECKSUMS).unlink()
    assert fingerprint(str(copied)) == fingerprint(toy_model)
    assert read_model(str(copied)).arrays.keys() == read_model(toy_model).arrays.keys()
    (copied / "backbone/tokenizer.json").write_bytes(bytes(100))
    with pytest.raises(SimpError, match=r"tokenizer\.json: is damaged"):
        read_model(str(copied))


def test_the_lexicon_may_be_edited_and_another_change_needs_fresh_checksums(copied):
    toy.write_lines(copied / "lexicon.txt", ["# Ours"])
    toy.write_lines(copied / "vocabulary.txt", ["car"])
    write_checksums(str(copied))
    toy.write_lines(copied / "lexicon.txt", ["# Ours, edited"])
    assert find_model(str(copied)) == str(copied)
    toy.write_lines(copied / "vocabulary.txt", ["car", "home"])
    with pytest.raises(SimpError, match=r"vocabulary\.txt: is damaged"):
        find_model(str(copied))
    write_checksums(str(copied))
    assert find_model(str(copied)) == str(copied)


def test_a_run_does_not_resume_from_a_damaged_checkpoint(recipe_file, tmp_path):
    train_alone(Recipe.read(recipe_file, [f"output={tmp_path}", "steps=1"]))
    path = tmp_path / "checkpoints/step-0000001/optimizer.safetensors"
    path.write_bytes(DAMAGES["half zeroed"](path.read_bytes()))
    with pytest.raises(SimpError, match=r"optimizer\.safetensors: is damaged"):
        train_alone(Recipe.read(recipe_file, [f"output={tmp_path}", "steps=2"]))


@pytest.fixture(scope="module")
def sharded(backbone, tmp_path_factory):
    import transformers

    folder = tmp_path_factory.mktemp("sharded")
    model = transformers.T5ForConditionalGeneration.from_pretrained(backbone)
    model.save_pretrained(folder, max_shard_size="80KB")
    shutil.copy(f"{backbone}/tokenizer.json", folder)
    assert len(list(folder.glob("*.safetensors"))) > 2
    return folder


@pytest.fixture
def hub(sharded, tmp_path, monkeypatch):
    """Stands in for a hub with one sharded model, and gives the names of the files that were asked for."""
    asked = []

    def download(name, file, revision):
        asked.append(file)
        snapshot = tmp_path / "cache" / f"models--{name.replace('/', '--')}" / "snapshots" / COMMIT
        snapshot.mkdir(parents=True, exist_ok=True)
        return shutil.copy(sharded / file, snapshot)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return asked


def test_a_sharded_backbone_has_the_weights_of_the_whole_one_and_is_downloaded_once(backbone, sharded, hub):
    for found in (find_pretrained(str(sharded), None), find_pretrained("toy/t5", None)):
        torch.testing.assert_close(read_weights(found), read_weights(Pretrained(backbone)), atol=0, rtol=0)
    hub.clear()
    assert (find_pretrained("toy/t5", COMMIT).revision, hub) == (COMMIT, [])


@pytest.mark.parametrize(
    ("shard", "message"),
    [("../other.safetensors", "in the same folder"), ("gone.safetensors", "no such file"), (None, "lack")],
)
def test_a_faulty_index_of_shards_is_named(sharded, tmp_path, shard, message):
    folder = shutil.copytree(sharded, tmp_path / "backbone")
    shard = shard or min(folder.glob("*.safetensors")).name
    (folder / INDEX).write_text(json.dumps({"weight_map": {"shared.weight": shard}}))
    with pytest.raises(SimpError, match=message):
        read_weights(Pretrained(str(folder)))


def test_a_model_saved_with_its_backbone_is_tuned_and_used_without_the_hub(recipe_file, tmp_path, hub):
    settings = ["steps=1", "model.backbone.name=toy/t5"]
    base = train_alone(Recipe.read(recipe_file, [*settings, "include_backbone=true", f"output={tmp_path}/a"]))
    shutil.rmtree(tmp_path / "cache")
    hub.clear()
    for number, model in enumerate([[], ["model={}"]]):
        changes = [*settings, *model, f"start_from={base}", f"output={tmp_path}/{number}"]
        tuned = train_alone(Recipe.read(recipe_file, changes))
        assert read_description(tuned).backbone == read_description(base).backbone
        assert read_model(tuned).shape == read_model(base).shape
    assert (read_description(base).backbone.revision, hub) == (COMMIT, [])


def test_a_run_resumes_after_its_start_has_gained_a_lexicon(recipe_file, copied, tmp_path):
    recipe = Recipe.read(recipe_file, [f"start_from={copied}", f"output={tmp_path}/run", "steps=1"])
    train_alone(recipe)
    before = fingerprint(str(copied))
    toy.write_lines(copied / "lexicon.txt", ["# Ours"])
    assert fingerprint(str(copied)) != before
    assert open_run(recipe).output == recipe.output


def test_every_hub_model_that_the_project_names_has_a_pinned_revision():
    models = [read_values(str(path)).get("model", {}) for path in ROOT.glob("jobs/recipes/**/*.yaml")]
    models += [json.loads(path.read_text()) for path in ROOT.glob("simp_core/model/bundled/*/model.json")]
    revisions = [m["backbone"].get("revision") for m in models if "name" in m.get("backbone", {})]
    revisions += [names.REVISIONS.get(model["names"]) for model in models if model.get("names")]
    revisions += [meaning.REVISIONS.get(meaning.NLI_MODEL)]
    assert len(revisions) > 3
    assert all(re.fullmatch("[0-9a-f]{40}", revision or "") for revision in revisions)


def test_the_pinned_revisions_are_the_ones_asked_for(monkeypatch):
    import transformers

    asked = []

    def refuse(*_, revision=None, **__):
        asked.append(revision)
        raise OSError

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", refuse)
    with pytest.raises(SimpError, match="not in the cache"):
        meaning.EntailmentModel()
    monkeypatch.setattr("transformers.pipeline", refuse)
    with pytest.raises(SimpError, match="not in the cache"):
        names.NameFinder("dslim/bert-base-NER").find("Maria left.")
    assert asked == [meaning.REVISIONS[meaning.NLI_MODEL], names.REVISIONS["dslim/bert-base-NER"]]
