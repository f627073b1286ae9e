import json
import shutil

import numpy as np
import pytest
import torch
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError, Simplifier
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.model.backbones.pretrained import Pretrained
from simp_core.model.controls import Controls, measure, request
from simp_core.model.description import LevelSettings
from simp_core.model.folder import read_model
from simp_core.model.saving import open_model
from simp_core.model.stand_ins import StandIns
from simp_core.model.tokenizer import Tokenizer


def test_controls_tell_deleting_from_rewriting_and_splitting():
    source = "The tenant purchased a residence, and he left"
    assert measure(source, source, get_language("en")) == (1, 1, 1, 0)
    assert measure(source, "The tenant purchased a residence", get_language("en"))[:2] == (32 / 45, 1)
    rewritten = measure(source, "The tenant bought a home. And he left", get_language("en"))
    assert (rewritten.similarity, rewritten.splits) == (6 / 8, 1)
    assert rewritten.difficulty < 0.9


@pytest.mark.parametrize(("words", "splits"), [(10, 0), (11, 1), (21, 2), (90, 2)])
def test_a_level_asks_for_splits_by_length(words, splits):
    assert (
        request(LevelSettings(length=1, similarity=1, difficulty=1, split_over=10), "a " * words).splits
        == splits
    )


def test_merged_adapters_give_the_trained_models_output(toy_model):
    parts = read_model(toy_model)
    trained = open_model(toy_model)
    outputs = [
        model.start([model.source(toy.SENTENCES[0], Controls(0.9, 0.7, 0.8, 0))])
        .advance(torch.tensor([[0, 5, 9]]))
        .combined
        for model in (trained, parts.assemble())
    ]
    torch.testing.assert_close(*outputs, atol=1e-3, rtol=1e-3)


def test_an_assembled_model_copies_no_array(toy_model):
    parts = read_model(toy_model)
    for name, tensor in parts.assemble().state_dict().items():
        assert np.shares_memory(tensor.numpy(), parts.arrays[name]), name


def test_a_model_loads_from_s3(toy_model, bucket):
    for file in storage.list_files(toy_model):
        storage.write_bytes(f"{bucket}/model/{file.name}", storage.read_bytes(file.path))
    results = [Simplifier.load(folder).simplify(toy.SENTENCES) for folder in (toy_model, f"{bucket}/model")]
    assert results[0] == results[1]


def test_a_later_format_and_a_damaged_file_are_named(toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / "weights.safetensors").write_bytes(b"not weights")
    with pytest.raises(SimpError, match=r"weights\.safetensors: is damaged"):
        Simplifier.load(folder)
    (folder / "model.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(SimpError, match=r"model\.json: has format version 2"):
        Simplifier.load(folder)


@pytest.fixture(scope="module")
def tokenizer(backbone):
    return Tokenizer(Pretrained(backbone).tokenizer())


WORDS = st.text(min_size=1, max_size=6) | st.sampled_from(
    ["</s>", "<pad>", "ZQ1", "(zq2).", "Łódź,", "a@b.org", "the"]
)


@settings(derandomize=True, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=12))
def test_a_model_that_copies_its_tokens_gives_back_any_text(tokenizer, words):
    text = " ".join(" ".join(words).split())
    stand_ins = StandIns(tokenizer, text)
    assert stand_ins.restore(tokenizer.decode(tokenizer.encode(stand_ins.hide(text)))) == text
