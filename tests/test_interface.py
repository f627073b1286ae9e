"""What programs may rely on. A line of interface.txt is never changed or removed; a new name adds one."""

import dataclasses
import inspect
import typing
from pathlib import Path

from pydantic import BaseModel

import simp_core
from simp_core.cli.main import app
from simp_core.corpus.columns import ADDED
from simp_core.sweeps.recipe import Sweep
from simp_core.training.baselines import BaselineRecipe
from simp_core.training.recipe import Recipe


def python_names():
    yield from (f"python {name}" for name in simp_core.__all__)
    for name, method in inspect.getmembers(simp_core.Simplifier, callable):
        if not name.startswith("_"):
            for place, parameter in enumerate(inspect.signature(method).parameters.values()):
                where = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
                yield f"python Simplifier.{name}({parameter.replace(annotation=parameter.empty)}){where}"
    for kind in (simp_core.Result, simp_core.Edit):
        yield from (f"python {kind.__name__}.{field.name}" for field in dataclasses.fields(kind))
    yield from (f"status {status}" for status in simp_core.Status)


def flags(command, path):
    if names := [name for name in command if not name.startswith("-")]:
        for name in names:
            yield from flags(command[name], f"{path} {name}")
        return
    for argument in command.assemble_argument_collection(default_parameter=app.default_parameter):
        if not argument.children:
            yield from (f"{path} {name}" for name in argument.names)
            yield from (f"{path} {argument.name}={value}" for value in choices(argument.hint))


def choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        yield from typing.get_args(hint)
    else:
        for part in typing.get_args(hint):
            yield from choices(part)


def keys(hint, path):
    if inspect.isclass(hint) and issubclass(hint, BaseModel):
        for name, field in hint.model_fields.items():
            yield path + name
            yield from (f"{path}{name}={value}" for value in choices(field.annotation))
            yield from keys(field.annotation, f"{path}{name}.")
    for part in typing.get_args(hint):
        yield from keys(part, path)


def interface():
    recipes = {"recipe ": Recipe, "baseline ": BaselineRecipe, "sweep ": Sweep}
    return {
        *python_names(),
        *flags(app, "simp"),
        *(key for name, kind in recipes.items() for key in keys(kind, name)),
        *(f"column {field.name}: {field.type}" for field in ADDED),
    }


def test_every_public_name_is_pinned_and_none_is_lost():
    assert interface() == set(Path(__file__).with_name("interface.txt").read_text().splitlines())
