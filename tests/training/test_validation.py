import pytest
import torch
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError
from simp_core.evaluation.testset import TestSet
from simp_core.model.saving import open_model
from simp_core.pairs.files import Pair
from simp_core.training import data
from simp_core.training.checkpoints import read_progress
from simp_core.training.data import read_data
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe


def without_validation(recipe_file, *changes):
    return Recipe.read(recipe_file, ["validation=null", *changes])


def test_no_pair_with_a_held_out_source_is_trained_on(recipe_file, tmp_path):
    pairs = [Pair(*pair) for pair in toy.PAIRS]
    again = [Pair(source.upper().rstrip("."), "Another target.") for source, _ in pairs]
    paths = [toy.write_lines(tmp_path / f"{n}.tsv", map("\t".join, p)) for n, p in enumerate([pairs, again])]
    schedule, validation = read_data(without_validation(recipe_file, f"pairs={paths}"))
    held_out = {
        Pair(source, target)
        for source, [target] in zip(validation.sources, validation.references, strict=True)
    }
    assert len(held_out) == 28
    assert held_out < set(pairs)
    rows = [row for row, pair in enumerate(pairs) if pair not in held_out]
    expected = [side[row] for side in (pairs, again) for row in rows]
    assert list(schedule.pairs()) == expected
    assert {pair for step in range(200) for pair in schedule.batch(step)} == set(expected)
    assert read_data(without_validation(recipe_file, "seed=5")).validation.sources == validation.sources


def test_a_large_corpus_holds_out_no_more_than_the_limit(recipe_file, monkeypatch):
    all_lowest = read_data(without_validation(recipe_file)).validation.sources
    monkeypatch.setattr(data, "MOST_HELD_OUT", 3)
    assert read_data(without_validation(recipe_file)).validation.sources == all_lowest[:3]


class Rows(list):
    def read(self, rows):
        return self[rows.start : rows.stop]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("abc"), max_size=12), st.data())
def test_any_span_of_what_is_left_has_the_right_pairs(sources, drawn):
    pairs = Rows(Pair(source, str(row)) for row, source in enumerate(sources))
    left, expected = data._Without(pairs, {data._key("a")}), [pair for pair in pairs if pair.source != "a"]
    start, stop = sorted(drawn.draw(st.integers(0, len(expected))) for _ in range(2))
    assert (len(left), left.read(range(start, stop))) == (len(expected), expected[start:stop])


def test_held_out_japanese_has_no_spaces(japanese_data):
    values = {"output": "unused", "pairs": japanese_data["pairs"], "steps": 1}
    recipe = Recipe.parse(values | {"model": {"language": "ja", "backbone": {"kind": "lstm"}}}, "recipe")
    validation = read_data(recipe).validation
    assert dict(toy.JA_PAIRS)[validation.sources[0]] == validation.references[0][0]


def test_too_few_pairs_to_hold_some_out_are_refused(recipe_file, tmp_path):
    few = toy.write_lines(tmp_path / "few.tsv", map("\t".join, toy.PAIRS[:9] * 5))
    with pytest.raises(SimpError, match=r"9 different sources.*give the recipe a validation set"):
        read_data(without_validation(recipe_file, f"pairs={few}"))


def test_a_run_reports_step_0_once_and_learns_the_same_for_it(recipe_file, tmp_path):
    changes = [f"output={tmp_path}", "decay=none", "model.max_tokens=40", "checkpoint_every=4"]
    train_alone(without_validation(recipe_file, *changes))
    recipe = without_validation(recipe_file, *changes, "steps=8")
    model = train_alone(recipe)
    last = f"{tmp_path}/checkpoints/step-0000008"
    history = read_progress(last)["history"]
    assert [event["step"] for event in history] == [0, 4, 8]
    assert history[0]["validation_loss"] > history[-1]["validation_loss"] > 0

    plain = toy.trainer(recipe)
    assert history[0]["sari"] == plain.validate()
    losses = [plain.train_step()["loss"] for _ in range(8)]
    assert history[0]["loss"] == pytest.approx(losses[0], rel=0.01)
    torch.testing.assert_close(open_model(last).state_dict(), plain.model.state_dict(), atol=0, rtol=0)

    with open(f"{model}/README.md") as card:
        assert f"from {history[0]['sari']:.2f} at step 0" in card.read()
    saved = TestSet.read(f"{tmp_path}/held-out.source", [f"{tmp_path}/held-out.target"])
    assert saved.sources == read_data(recipe).validation.sources
    with pytest.raises(SimpError, match="holds a run with other pairs"):
        train_alone(Recipe.read(recipe_file, changes))
