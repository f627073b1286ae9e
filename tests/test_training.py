import os
import socket

import pytest
import torch
import toy

from simp_core import SimpError
from simp_core.model.pretrained import read_tensors
from simp_core.training.batches import Schedule, make_example
from simp_core.training.checkpoints import read_progress, restore_checkpoint, save_checkpoint
from simp_core.training.pairs import Pair
from simp_core.training.recipe import Recipe
from simp_core.training.run import open_run
from simp_core.training.trainer import Trainer

CPU = torch.device("cpu")


def work(rank, recipe, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = next(
        name for _, name in socket.if_nameindex() if name.startswith("lo")
    )
    torch.set_num_threads(1)
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    trainer = Trainer(recipe, CPU)
    losses = [trainer.train_step() for _ in range(recipe.steps)]
    save_checkpoint(trainer, f"{folder}/{rank}", [{"losses": losses, "sari": trainer.validate()}])
    torch.distributed.destroy_process_group()


def test_two_workers_end_with_the_same_memory_which_holds_the_writes_of_both(recipe_file, tmp_path):
    recipe = Recipe.read(recipe_file, ["steps=2", "batch_size=2", "seed=1"])
    torch.multiprocessing.spawn(work, (recipe, tmp_path), nprocs=2)
    first, second = (read_tensors(f"{tmp_path}/{rank}/memory.safetensors") for rank in (0, 1))
    torch.testing.assert_close(first, second, atol=0, rtol=0)

    alone = Trainer(recipe, CPU)
    schedule = Schedule([([Pair(*pair) for pair in toy.PAIRS], 1)], 2, seed=1)
    written = [
        {slot for step in (0, 1) for _, slot in make_example(alone.model, schedule.batch(step)[rank]).writes}
        for rank in (0, 1)
    ]
    assert written[0] - written[1]
    assert written[1] - written[0]
    assert set(first["memory.filled"].nonzero().flatten().tolist()) == written[0] | written[1]

    [record] = read_progress(f"{tmp_path}/0")["history"]
    assert record["losses"] == pytest.approx([alone.train_step(), alone.train_step()], rel=1e-4)
    assert record["sari"] == pytest.approx(alone.validate())
    torch.testing.assert_close(first["memory.keys"], alone.model.memory.keys, atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(first["memory.values"], alone.model.memory.values, atol=1e-3, rtol=1e-3)


def test_a_resumed_run_ends_like_an_undisturbed_one(recipe_file, tmp_path):
    recipe = Recipe.read(recipe_file)
    whole = Trainer(recipe, CPU)
    whole.train_step()
    whole.train_step()
    save_checkpoint(whole, str(tmp_path), [{"step": 2}])
    resumed = Trainer(recipe, CPU)
    assert restore_checkpoint(resumed, str(tmp_path)) == [{"step": 2}]
    assert [resumed.train_step() for _ in range(2)] == [whole.train_step() for _ in range(2)]
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), atol=0, rtol=0)


def test_training_lowers_the_loss_and_leaves_the_backbone_alone(recipe_file):
    trainer = Trainer(Recipe.read(recipe_file, ["steps=25"]), CPU)
    frozen = {
        name: value.clone() for name, value in trainer.model.named_parameters() if not value.requires_grad
    }
    losses = [trainer.train_step() for _ in range(25)]
    assert losses[-1] < losses[0] / 2
    assert all(trainer.model.get_parameter(name).equal(value) for name, value in frozen.items())


def test_writes_fall_on_the_tokens_of_the_simple_side_and_candidates_ignore_the_target(recipe_file):
    model = Trainer(Recipe.read(recipe_file), CPU).model
    source = "A nurse purchased a residence."
    applied = make_example(model, Pair(source, "A nurse bought a residence."))
    assert model.tokenizer.decode([applied.target[position] for position, _ in applied.writes]) == "bought"
    copied = make_example(model, Pair(source, source))
    assert copied.writes == []
    assert copied.source.candidates == applied.source.candidates


def test_an_epoch_shows_each_file_as_often_as_its_weight_says():
    first, second = ([Pair(f"{name} {index}", "x") for index in range(40)] for name in "ab")
    schedule = Schedule([(first, 2), (second, 0.5)], batch_size=10, seed=0)
    epochs = [
        [pair for step in range(start, start + 10) for pair in schedule.batch(step)] for start in (0, 10)
    ]
    assert sorted(pair for pair in epochs[0] if pair in first) == sorted(first * 2)
    assert len(set(epochs[0]) & set(second)) == 20
    assert set(epochs[0]) != set(epochs[1])


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stepz=3", "stepz: unknown key"),
        ("steps=many", "steps: Input should be a valid integer"),
        ("steps", "write it as key=value"),
        ("pairs=missing.tsv", "missing.tsv: no such file"),
        ("model.memory.layer=9", "the decoder has 2 layers"),
        ("model.backbone.name=/no/folder", "no such folder"),
        ("batch_size=9999", "fewer than batch_size"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(recipe_file, override, message):
    with pytest.raises(SimpError, match=message):
        open_run(Recipe.read(recipe_file, [override]))
