import math

import pytest
import torch
import toy

from simp_core import SimpError
from simp_core.io import storage
from simp_core.training.examples import make_example
from simp_core.training.loop import train_alone
from simp_core.training.losses import likelihood
from simp_core.training.recipe import Recipe
from simp_core.training.run import open_run
from simp_core.training.start import first_model, read_schedule


@pytest.mark.parametrize("shortlist", ["null", "128"])
def test_a_batch_has_the_smoothed_loss_that_torch_gives_each_of_its_pairs(recipe_file, shortlist):
    recipe = Recipe.read(recipe_file, [f"model.shortlist={shortlist}"])
    model = first_model(recipe).eval()
    examples = [make_example(model, pair) for pair in read_schedule(recipe).batch(0)]
    if model.shortlist is not None:
        # The first sentence gets the longest shortlist, so those of the others are padded.
        unlisted = {*range(len(model.tokenizer))} - {*model.shortlist.tolist()}
        examples[0].source.own_tokens.update(unlisted)
        assert unlisted - examples[1].source.own_tokens
    expected = 0
    for example in examples:
        run, target = model.start([example.source]), torch.tensor([example.target])
        fed = torch.tensor([[model.backbone.start_token, *example.target[:-1]]])
        scores, columns = run.advance(fed).log_probabilities[0], run.shortlist.columns(target)[0]
        expected += torch.nn.functional.cross_entropy(scores, columns, label_smoothing=0.2, reduction="sum")
    loss = likelihood(model, examples, 0.2)[0]
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)
    loss.backward()
    assert all(value.grad.isfinite().all() for value in model.parameters() if value.grad is not None)


def test_smoothing_changes_what_is_learned_but_not_how_validation_is_measured(recipe_file):
    plain, smoothed = (toy.trainer(Recipe.read(recipe_file, keys)) for keys in ([], ["label_smoothing=0.3"]))
    assert smoothed.validation_loss() == plain.validation_loss()
    assert not math.isclose(smoothed.train_step()["loss"], plain.train_step()["loss"], rel_tol=1e-4)
    assert smoothed.validation_loss() != plain.validation_loss()


@pytest.mark.parametrize("share", [-0.1, 1])
def test_a_share_that_leaves_nothing_to_learn_is_refused(recipe_file, share):
    with pytest.raises(SimpError, match="label_smoothing"):
        Recipe.read(recipe_file, [f"label_smoothing={share}"])


def test_a_run_whose_record_lacks_the_key_resumes_only_without_smoothing(recipe_file, tmp_path):
    keys = ["steps=1", f"output={tmp_path}/run"]
    train_alone(Recipe.read(recipe_file, keys))
    record = storage.read_json(f"{tmp_path}/run/run.json")
    del record["label_smoothing"]
    storage.write_json(f"{tmp_path}/run/run.json", record)
    open_run(Recipe.read(recipe_file, keys))
    with pytest.raises(SimpError, match="other label_smoothing"):
        open_run(Recipe.read(recipe_file, [*keys, "label_smoothing=0.1"]))
