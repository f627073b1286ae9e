import json
import shutil

import pyarrow.parquet as pq
import pytest
import toy

from simp_core import Simplifier
from simp_core.cluster.session import ray_session
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe


@pytest.mark.thorough
def test_workers_tune_and_run_a_model_whose_only_backbone_is_in_its_folder(
    simp, recipe_file, backbone, tmp_path
):
    origin = shutil.copytree(backbone, tmp_path / "origin")
    settings = ["steps=1", f"model.backbone.name={origin}", "include_backbone=true"]
    base = train_alone(Recipe.read(recipe_file, [*settings, f"output={tmp_path}/base"]))
    shutil.rmtree(origin)
    source = toy.write_lines(tmp_path / "in.txt", toy.SENTENCES[:2])
    with ray_session():
        changes = [*settings, f"start_from={base}", f"output={tmp_path}/tuned"]
        code, printed, error = simp("train", recipe_file, *changes, "--workers", 1, "--json")
        assert code == 0, error
        tuned = json.loads(printed)["model"]
        code, _, error = simp("simplify", source, tmp_path / "out", "--model", tuned, "--workers", 1)
        assert code == 0, error
    expected = [result.text for result in Simplifier.load(tuned).simplify(toy.SENTENCES[:2])]
    assert pq.read_table(tmp_path / "out")["simplified"].to_pylist() == expected
