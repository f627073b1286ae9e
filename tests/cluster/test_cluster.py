import json
import os
import re
import signal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import toy
from servers import processes_named

from simp_core import SimpError, Simplifier
from simp_core.cluster.session import ray_session
from simp_core.cluster.simplify import RayScheduler
from simp_core.cluster.train import train
from simp_core.cluster.workers import Allocation
from simp_core.corpus.job import Job, Request
from simp_core.io import storage
from simp_core.model.folder import read_model
from simp_core.model.saving import open_model
from simp_core.results import Result, Status
from simp_core.training.recipe import Recipe


@pytest.fixture(scope="module")
def ray(s3_server):
    import ray

    with ray_session():
        yield ray


def test_two_actors_simplify_a_corpus_on_s3_like_the_python_api(ray, simp, bucket, fluent_model, monkeypatch):
    texts = [*toy.SENTENCES, None, f"{toy.SENTENCES[0]}\n- {toy.SENTENCES[0]}"]
    storage.write_table(f"{bucket}/in/part.parquet", pa.table({"body": texts}))
    command = [
        "simplify",
        f"{bucket}/in",
        f"{bucket}/out",
        "--column",
        "body",
        "--model",
        fluent_model,
        "--json",
    ]
    command += ["--workers", 2, "--shard-rows", 3, "--beam-size", 2]
    code, out, _ = simp(*command)
    assert code == 0
    assert [json.loads(out)[key] for key in ("rows", "decoded", "reused")] == [14, 13, 0]
    expected = Simplifier.load(fluent_model, beam_size=2).simplify(texts)
    assert pq.read_table(f"{bucket}/out")["simplified"].to_pylist() == [result.text for result in expected]
    assert storage.is_file(f"{bucket}/out/_SUCCESS")
    monkeypatch.setattr(RayScheduler, "_on_ray", lambda _: pytest.fail("Ray was used"))
    assert [json.loads(simp(*command)[1])[key] for key in ("rows", "decoded", "reused")] == [14, 0, 14]


def test_a_model_from_the_object_store_is_mapped_not_copied(ray, toy_model):
    reference = ray.put(read_model(toy_model))
    first, second = (ray.get(reference).assemble() for _ in range(2))
    for name, tensor in first.state_dict().items():
        assert tensor.data_ptr() == second.state_dict()[name].data_ptr(), name
    assert (
        first.rules.rows["hard"].chunk(0).buffers()[2].address
        == second.rules.rows["hard"].chunk(0).buffers()[2].address
    )


@pytest.mark.thorough
def test_rows_that_kill_their_actor_are_passed_through_and_the_rest_is_done(ray, tmp_path):
    class Deadly:
        def rewrite(self, sentences):
            if "Tenant 7 purchased an automobile." in sentences:
                os._exit(1)
            return [Result(sentence, Status.UNCHANGED) for sentence in sentences]

    pq.write_table(pa.table({"text": toy.numbered(range(200))}), tmp_path / "in")
    with RayScheduler() as scheduler:
        job = Job(Request(str(tmp_path / "in"), str(tmp_path / "out"), shard_rows=50))
        assert job.run(toy.decoder(Deadly), scheduler).counts.statuses == {"failed": 1, "unchanged": 199}
    table = pq.read_table(tmp_path / "out")
    assert table["simplified"].equals(table["text"])
    assert table["simplify_status"][7].as_py() == "failed"


def test_tasks_survey_large_text_files_and_report_bad_ones(ray, simp, tmp_path, toy_model, monkeypatch):
    monkeypatch.setattr("simp_core.corpus.inputs.TASK_BYTES", 100)
    (tmp_path / "in").mkdir()
    toy.write_lines(tmp_path / "in/a.tsv", ["Text", *toy.SENTENCES])
    toy.write_lines(tmp_path / "in/b.jsonl", ['{"text": "Cut sh'])
    code, _, error = simp("simplify", tmp_path / "in", tmp_path / "out", "--model", toy_model)
    assert code == 2
    assert "b.jsonl, line 1: not a JSON object" in error
    assert pq.read_table(tmp_path / "out")["Text"].to_pylist() == toy.SENTENCES
    assert not (tmp_path / "out/_SUCCESS").exists()
    toy.write_lines(tmp_path / "in/b.jsonl", ['{"body": "Another column."}'])
    code, _, error = simp("simplify", tmp_path / "in", tmp_path / "out", "--model", toy_model)
    assert (code, error.count("\n")) == (2, 1)
    assert "b.jsonl: no column 'text'; choose one of body" in error


def test_gpus_that_a_private_ray_lacks_are_refused_at_once(ray, simp, recipe_file, tmp_path):
    code, _, error = simp("train", recipe_file, f"output={tmp_path}", "--gpus", 64)
    assert (code, error.count("\n")) == (2, 1)
    assert "--gpus 64: this machine has" in error


@pytest.mark.thorough
def test_training_that_cannot_place_its_workers_again_ends(ray, recipe_file, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S", "2")
    monkeypatch.setattr("simp_core.cluster.waiting.WAIT_SECONDS", 120)
    monkeypatch.setattr("simp_core.cluster.train.plan_workers", lambda *_, **__: Allocation(64, 1, 1))
    with pytest.raises(SimpError, match="waited 2 minutes for 64 workers, each with 1 CPU and 1 GPU"):
        train(Recipe.read(recipe_file, [f"output={tmp_path}"]))


@pytest.mark.thorough
def test_training_on_two_workers_checkpoints_to_s3_and_the_same_command_resumes(
    ray, simp, bucket, recipe_file
):
    command = ["train", recipe_file, f"output={bucket}/run", "keep=last", "--workers", 2, "--json"]
    code, out, error = simp(*command)
    assert code == 0, error
    first = json.loads(out)
    assert [event["step"] for event in first["history"]] == [0, 2, 4]
    alone = toy.trainer(Recipe.read(recipe_file))
    for _ in range(4):
        alone.train_step()
    memory = read_model(first["model"]).assemble().memory
    torch.testing.assert_close(memory.values, alone.model.memory.values, atol=0.02, rtol=0.02)

    code, out, error = simp(*command, "steps=6", "keep=best")
    second = json.loads(out)
    assert re.findall(r"step (\d+):", error) == ["6"]
    assert second["history"][:3] == first["history"]
    saris = {event["step"]: event["sari"] for event in second["history"][1:]}
    assert saris[second["step"]] == max(saris.values())


def test_two_workers_on_s3_that_lose_one_end_like_one_worker_alone(ray, recipe_file, bucket):
    backbone = "{kind: transformer, layers: 2, width: 16, heads: 2, hidden: 16, dropout: 0}"
    settings = [f"model.backbone={backbone}", "steps=40", "checkpoint_every=20", "keep=last"]
    recipe = Recipe.read(recipe_file, [*settings, "optimizer=adagrad", "critic={}", f"output={bucket}/run"])
    steps = []

    def kill_once(event):
        steps.append(event["step"])
        if len(steps) == 24:
            workers = processes_named(b"ray::RayTrainWorker", os.getsid(0))
            os.kill(max(workers), signal.SIGKILL)

    trained = train(recipe, workers=2, on_event=kill_once)
    assert steps.count(21) == 2
    alone = toy.trainer(recipe)
    losses = [alone.train_step()["loss"] for _ in range(40)]
    assert trained.history[-1]["loss"] == pytest.approx(sum(losses[20:]) / 20, rel=1e-3)
    ours, theirs = open_model(trained.model).state_dict(), alone.model.state_dict()
    torch.testing.assert_close(ours, theirs, atol=0.01, rtol=0.01)

    curves = storage.list_files(f"{bucket}/run/tensorboard")
    assert [file.name for file in curves] == [f"events.out.tfevents.{step:010d}" for step in (20, 40)]
    assert all(tag in storage.read_bytes(curves[0].path) for tag in (b"loss", b"critic", b"sari"))
    with pytest.raises(SimpError, match="holds a run with other seed"):
        train(recipe.model_copy(update={"seed": 5}))
