"""The glossary, the terms to keep, the guard and the vocabulary hold for every system."""

import pytest
import toy

from simp_core import Simplifier, Status
from simp_core.training.baselines import BaselineRecipe, train_baseline

SOURCE = "The tenant purchased an automobile."


@pytest.fixture(scope="module", params=["lexical", "phrase-based"])
def baseline(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    pairs = [*toy.PAIRS, *[("We meet fortnightly.", "We meet weekly.")] * 9]
    sources, targets = zip(*pairs[::41], strict=True)
    recipe = {
        "system": request.param,
        "output": str(folder / "run"),
        "pairs": toy.write_lines(folder / "pairs.tsv", map("\t".join, pairs)),
        "rules": toy.write_lines(folder / "rules.csv", ["purchased,bought", "fortnightly,weekly"]),
        "vocabulary": toy.write_lines(folder / "easy.txt", ["buy", "weekly"]),
        "validation": {
            "source": toy.write_lines(folder / "source", sources),
            "references": [toy.write_lines(folder / "target", targets)],
        },
    }
    return train_baseline(BaselineRecipe.parse(recipe, "toy"))


def simplify(model, text, **options):
    return Simplifier.load(model, **options).simplify([text])[0]


def test_the_glossary_and_the_terms_to_keep_hold(baseline, tmp_path):
    glossary = toy.write_lines(tmp_path / "glossary.csv", ["tenant,renter"])
    keep = toy.write_lines(tmp_path / "keep.txt", ["purchased"])
    assert simplify(baseline, SOURCE, glossary=glossary).text.startswith("The renter bought")
    assert "purchased" in simplify(baseline, SOURCE, keep=keep).text


def test_the_guard_holds(baseline):
    guarded, free = (simplify(baseline, "We meet fortnightly.", guard=guard) for guard in (True, False))
    assert (guarded.text, guarded.status, guarded.checks) == (
        "We meet fortnightly.",
        "unsafe",
        ("intervals",),
    )
    assert free.text == "We meet weekly."


def test_a_strict_vocabulary_holds_and_erases_no_graver_status(baseline, tmp_path):
    options = {"vocabulary": toy.write_lines(tmp_path / "list.txt", ["the"]), "vocabulary_mode": "strict"}
    assert "bought" not in simplify(baseline, SOURCE, **options).text
    options["vocabulary_mode"] = "prefer"
    assert simplify(baseline, "We meet fortnightly.", **options).status == Status.UNSAFE
    assert simplify(baseline, "Le chat est sur la table.", **options).status == Status.OTHER_LANGUAGE
    assert simplify(baseline, SOURCE, **options).status == Status.HARD_WORDS
