import math

import pytest
import torch
import toy

from simp_core.model.critic import critic_loss
from simp_core.pairs.files import Pair
from simp_core.training.examples import make_example
from simp_core.training.recipe import Recipe
from simp_core.training.start import first_model

HARD, SIMPLE = 0, torch.tensor([1, 2])


@pytest.mark.parametrize(
    ("first", "form", "expected"),
    [
        ([0.7, 0.2, 0.1], "bounded", -math.log(0.2 * 0.5)),
        ([0.7, 0.2, 0.1], "paper", -math.log(0.2 * 0.5)),
        ([0.3, 0.6, 0.1], "bounded", -math.log(0.7)),
        ([0.3, 0.6, 0.1], "paper", math.log(0.3)),
        ([0.3, 0.1, 0.6], "paper", 0),
    ],
)
def test_the_loss_is_that_of_equation_4(first, form, expected):
    log_probabilities = torch.tensor([first, [0.25, 0.25, 0.5]]).log()
    assert critic_loss(log_probabilities, SIMPLE, HARD, form).item() == pytest.approx(expected)


def test_a_site_starts_where_the_two_sides_of_a_rule_part(recipe_file, tmp_path):
    rules = toy.write_lines(tmp_path / "rules.csv", ["the residence,the small home,0.5"])
    model = first_model(Recipe.read(recipe_file, [f"rules={rules}"]))
    example = make_example(model, Pair("We got the residence.", "We got the small home."))
    [site], tokenizer = example.sites, model.tokenizer
    assert tokenizer.decode(example.target[site.start : site.stop]) == "small home"
    assert (site.hard, site.weight) == (tokenizer.encode("residence")[0], 0.5)
    assert make_example(model, Pair("We got the residence.", "We got the residence.")).sites == []
