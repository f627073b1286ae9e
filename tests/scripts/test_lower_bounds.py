import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
BOUNDS = {own.name: own.specifier for own in map(Requirement, PROJECT["dependencies"])}


# simplemma 1.2 gives other base forms, and the rest cannot be imported.
@pytest.mark.parametrize(
    ("name", "version"),
    [("nltk", "3.9"), ("simplemma", "1.1.0"), ("simplemma", "1.2.0"), ("tensorboardX", "2.6")],
)
def test_a_version_that_is_known_not_to_work_is_ruled_out(name, version):
    assert version not in BOUNDS[name]
