"""What pyproject.toml declares, against what the package imports and holds and what CI installs."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "simp_core"
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
REQUIRED = [Requirement(line) for line in SETTINGS["project"]["dependencies"]]
EXTRAS = {
    name: [Requirement(line) for line in lines]
    for name, lines in SETTINGS["project"]["optional-dependencies"].items()
}
# Each of these comes with a declared package, which decides its version.
BROUGHT_BY = {"botocore": "boto3", "urllib3": "boto3", "llvmlite": "numba"}


def names(requirements):
    return {canonicalize_name(requirement.name) for requirement in requirements}


def imported_modules():
    """Gives each third-party module that the package imports, with a file that does."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found |= {alias.name.partition(".")[0]: path.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                found[node.module.partition(".")[0]] = path.name
    return {name: file for name, file in found.items() if name not in {*sys.stdlib_module_names, "simp_core"}}


def test_the_package_imports_only_what_it_declares_and_all_that_it_requires():
    optional = [requirement for extra, own in EXTRAS.items() if extra != "dev" for requirement in own]
    owners, used = packages_distributions(), set()
    for module, file in imported_modules().items():
        distributions = {
            canonicalize_name(name) for name in owners.get(BROUGHT_BY.get(module, module), [module])
        }
        assert distributions & names([*REQUIRED, *optional]), (
            f"{file} imports {module}, which is not declared"
        )
        used |= distributions
    assert names(REQUIRED) <= used


def test_every_dependency_has_a_pin_that_meets_its_bounds():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pairs = (line.split("==") for line in lines if line and not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    declared = [*REQUIRED, *(requirement for own in EXTRAS.values() for requirement in own)]
    assert names(declared) - set(pins) == set()
    assert [str(own) for own in declared if pins[canonicalize_name(own.name)] not in own.specifier] == []


def test_every_data_file_of_the_package_goes_into_the_wheel():
    patterns = SETTINGS["tool"]["setuptools"]["package-data"]["simp_core"]
    packed = {path for pattern in patterns for path in PACKAGE.glob(pattern)}
    files = (path for path in PACKAGE.rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path for path in files if path.suffix != ".py"} - packed == set()
