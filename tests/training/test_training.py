import os
import socket

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import toy

from simp_core import SimpError
from simp_core.model.saving import open_model
from simp_core.model.tensors import read_tensors
from simp_core.pairs.files import Pair, PairSource
from simp_core.training.checkpoints import open_checkpoint, read_progress, save_checkpoint
from simp_core.training.examples import make_example
from simp_core.training.recipe import Recipe
from simp_core.training.run import open_run
from simp_core.training.schedule import Schedule
from simp_core.training.start import first_model, read_schedule

CPU = torch.device("cpu")


def work(rank, recipe, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = next(
        name for _, name in socket.if_nameindex() if name.startswith("lo")
    )
    torch.set_num_threads(1)
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    trainer = toy.trainer(recipe)
    losses = [trainer.train_step() for _ in range(recipe.steps)]
    save_checkpoint(trainer, f"{folder}/{rank}", [{"losses": losses, "sari": trainer.validate()}])
    torch.distributed.destroy_process_group()


def test_two_workers_end_with_the_same_memory_which_holds_the_writes_of_both(recipe_file, tmp_path):
    recipe = Recipe.read(recipe_file, ["steps=2", "batch_size=2", "seed=1"])
    torch.multiprocessing.spawn(work, (recipe, tmp_path), nprocs=2)
    first, second = (read_tensors(f"{tmp_path}/{rank}/memory.safetensors") for rank in (0, 1))
    torch.testing.assert_close(first, second, atol=0, rtol=0)

    alone = toy.trainer(recipe)
    schedule = read_schedule(recipe)
    written = [
        {slot for step in (0, 1) for _, slot in make_example(alone.model, schedule.batch(step)[rank]).writes}
        for rank in (0, 1)
    ]
    assert written[0] - written[1]
    assert written[1] - written[0]
    assert set(first["memory.filled"].nonzero().flatten().tolist()) == written[0] | written[1]

    [record] = read_progress(f"{tmp_path}/0")["history"]
    assert record["losses"] == [pytest.approx(alone.train_step(), rel=1e-4) for _ in range(2)]
    assert record["sari"] == pytest.approx(alone.validate())
    torch.testing.assert_close(first["memory.keys"], alone.model.memory.keys, atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(first["memory.values"], alone.model.memory.values, atol=1e-3, rtol=1e-3)


def test_two_workers_take_the_critics_steps_of_one_with_both_their_batches(recipe_file, toy_model, tmp_path):
    settings = [
        f"start_from={toy_model}",
        "critic={form: paper}",
        "model.memory.hide=0.3",
        "learning_rate=0.001",
    ]
    recipe = open_run(Recipe.read(recipe_file, [*settings, f"output={tmp_path}/run"]))
    torch.multiprocessing.spawn(work, (recipe, tmp_path), nprocs=2)
    alone = toy.trainer(recipe)
    losses = [alone.train_step() for _ in range(recipe.steps)]
    assert any(loss["critic"] != 0 for loss in losses)
    assert read_progress(f"{tmp_path}/1")["history"][0]["losses"] == [
        pytest.approx(x, rel=0.01) for x in losses
    ]
    memory = open_model(f"{tmp_path}/1").memory
    torch.testing.assert_close(memory.state_dict(), alone.model.memory.state_dict(), atol=0.01, rtol=0.01)


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["model.backbone={kind: transformer, width: 20, hidden: 8}", "optimizer=adagrad", "critic={}"],
        ["model.backbone={kind: transformer, width: 20, hidden: 8}", "optimizer=muon"],
    ],
)
def test_a_resumed_run_ends_like_an_undisturbed_one(recipe_file, tmp_path, settings):
    recipe = Recipe.read(recipe_file, settings)
    whole = toy.trainer(recipe)
    whole.train_step()
    whole.train_step()
    save_checkpoint(whole, str(tmp_path), [{"step": 2}])
    resumed, history = open_checkpoint(recipe, str(tmp_path), CPU)
    assert history == [{"step": 2}]
    assert [resumed.train_step() for _ in range(2)] == [whole.train_step() for _ in range(2)]
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("setting", "tolerance"), [("micro_batch_size=4", 1e-3), ("precision=bfloat16", 0.05)]
)
def test_accumulation_and_mixed_precision_follow_the_plain_losses(recipe_file, setting, tolerance):
    plain, other = (toy.trainer(Recipe.read(recipe_file, settings)) for settings in ([], [setting]))
    for _ in range(3):
        assert other.train_step() == pytest.approx(plain.train_step(), rel=tolerance)
    assert other.model.memory.filled.equal(plain.model.memory.filled)


def test_a_fork_starts_as_its_base_and_may_gain_or_lose_the_memory(recipe_file, toy_model, tmp_path):
    def fork(base, *settings):
        return open_run(
            Recipe.read(recipe_file, [f"start_from={base}", f"output={tmp_path}/{len(settings)}", *settings])
        )

    base = open_model(toy_model)
    torch.testing.assert_close(first_model(fork(toy_model)).state_dict(), base.state_dict())
    plain = fork(toy_model, "model.memory=null")
    grown = first_model(fork(f"{plain.output}/start"))
    torch.testing.assert_close(grown.backbone.state_dict(), base.backbone.state_dict())
    assert not grown.memory.filled.any()
    with pytest.raises(SimpError, match=r"another model\.backbone\.adapter_rank: 8"):
        fork(toy_model, "model.backbone.adapter_rank=4")


def test_only_rules_that_a_pair_applies_get_slots(recipe_file, tmp_path):
    rules = toy.write_lines(
        tmp_path / "rules.csv", ["purchased,bought", "purchased,got hold of", "ere,before"]
    )
    model = first_model(Recipe.read(recipe_file, [f"rules={rules}"]))
    assert [str(model.rules[rule]) for rule in model.rules_with_slots()] == ["purchased -> bought"]


def test_training_lowers_the_loss_and_leaves_the_backbone_alone(recipe_file):
    trainer = toy.trainer(Recipe.read(recipe_file, ["steps=25"]))
    frozen = {
        name: value.clone() for name, value in trainer.model.named_parameters() if not value.requires_grad
    }
    losses = [trainer.train_step()["loss"] for _ in range(25)]
    assert losses[-1] < losses[0] / 2
    assert all(trainer.model.get_parameter(name).equal(value) for name, value in frozen.items())


def test_writes_fall_on_the_tokens_of_the_simple_side_and_candidates_ignore_the_target(recipe_file):
    model = first_model(Recipe.read(recipe_file))
    source = "A nurse purchased a residence."
    applied = make_example(model, Pair(source, "A nurse bought a residence."))
    assert model.tokenizer.decode([applied.target[position] for position, _ in applied.writes]) == "bought"
    copied = make_example(model, Pair(source, source))
    assert copied.writes == []
    assert copied.source.matches == applied.source.matches


@pytest.mark.parametrize("window", [80, 20])
def test_an_epoch_shows_each_file_as_often_as_its_weight_says(tmp_path, monkeypatch, window):
    monkeypatch.setattr("simp_core.training.schedule.WINDOW_PAIRS", window)
    first, second = ([Pair(f"{name} {index}", "x") for index in range(40)] for name in "ab")
    pq.write_table(
        pa.Table.from_pylist([p._asdict() for p in first]), tmp_path / "a.parquet", row_group_size=7
    )
    toy.write_lines(tmp_path / "b.tsv", map("\t".join, second))
    corpora = [(PairSource(f"{tmp_path}/a.parquet"), 2), (PairSource(f"{tmp_path}/b.tsv"), 0.5)]
    schedule = Schedule(corpora, batch_size=5, seed=0)
    epochs = [
        [pair for step in range(start, start + 20) for pair in schedule.batch(step)] for start in (0, 20)
    ]
    assert sorted(pair for pair in epochs[0] if pair in first) == sorted(first * 2)
    assert len(set(epochs[0]) & set(second)) == 20
    assert set(epochs[0]) != set(epochs[1])
    assert Schedule(corpora, batch_size=5, seed=0).batch(39) == epochs[1][-5:]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stepz=3", "stepz: unknown key"),
        ("steps=many", "steps: Input should be a valid integer"),
        ("steps", "write it as key=value"),
        ("output=2024-13-01", "not valid YAML: month"),
        ("pairs=[{path: pairs.tsv, weight: .inf}]", "weight: Input should be a finite number"),
        ("pairs=missing.tsv", "missing.tsv: no such file"),
        ("model.memory.layer=9", "the decoder has 2 layers"),
        ("model.backbone.name=/no/folder", "no such folder"),
        ("model.backbone={kind: transformer, heads: 7}", "not a multiple of heads 7"),
        ("model.backbone={kind: lstm}", "memory.layer is 2, but 1 attend"),
        ("word_vectors=glove.txt", "trained from scratch"),
        ("batch_size=9999", "fewer than batch_size"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(recipe_file, override, message):
    with pytest.raises(SimpError, match=message):
        open_run(Recipe.read(recipe_file, [override]))


def test_a_recipe_without_a_backbone_keeps_all_that_its_start_knows(recipe_file, fluent_model, tmp_path):
    values = {
        "output": str(tmp_path / "run"),
        "start_from": fluent_model,
        "pairs": toy.write_lines(tmp_path / "own.tsv", ["Our team got the boat.\tOur team got a car."] * 16),
        "validation": Recipe.read(recipe_file).validation,
        "steps": 1,
        "model": {"beam_size": 3},
    }
    start, model = open_model(fluent_model), first_model(Recipe.parse(values, "tuning"))
    assert model.description == start.description.model_copy(update={"beam_size": 3})
    assert start.memory.filled.any()
    torch.testing.assert_close(model.state_dict(), start.state_dict())


def test_a_nested_key_changes_only_itself_in_the_model_to_start_from(recipe_file, fluent_model):
    changes = {"memory": {"hide": 0.3}, "levels": {"strong": {"length": 0.5}}, "backbone": {"dropout": 0.1}}
    values = Recipe.read(recipe_file).model_dump() | {"start_from": fluent_model, "model": changes}
    expected = open_model(fluent_model).description.model_dump()
    assert (expected["memory"]["layer"], expected["levels"]["strong"]["split_over"]) == (2, 20)
    expected["memory"]["hide"] = 0.3
    expected["levels"]["strong"]["length"] = 0.5
    expected["backbone"]["dropout"] = 0.1
    assert Recipe.parse(values, "tuning").model.model_dump() == expected
    assert Recipe.parse(values | {"model": {"memory": None}}, "tuning").model.memory is None
