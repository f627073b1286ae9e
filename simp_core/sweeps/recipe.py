"""A sweep's recipe, and the cells of its grid."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.options import Options, SariVariant, Settings
from simp_core.training.baselines import BaselineRecipe, parse_recipe
from simp_core.training.recipe import Recipe, Validation
from simp_core.training.recipe_files import merge, read_values

Value = int | float | str
CELLS = "cells"
_PATH_OPTIONS = ("model", "rules", "glossary", "keep", "vocabulary", "approved", "prompt")
_PLACE = re.compile(r"\{(\w+)\}")


class Cell(NamedTuple):
    """One value of each axis, the model to train for it, if any, and how to simplify and score."""

    folder: str
    values: dict[str, Value]
    train: Recipe | BaselineRecipe | None
    options: Options
    test: Validation
    sari: SariVariant


class Sweep(Settings):
    """`{axis}` in any text of `train`, `simplify` and `test` stands for the cell's value of that axis."""

    output: str
    grid: dict[str, list[Value]] = Field(min_length=1)
    train: dict[str, Any] | None = None
    """The path of a training recipe as `recipe`, and the keys that differ from it."""
    simplify: dict[str, Any] = Field(default_factory=dict)
    test: dict[str, Any]
    sari: SariVariant = "corpus"
    scores: list[str] = Field(default=["sari"], min_length=1)
    """Those that get tables and plots."""
    against: str | None = None
    """A score that the plot has across, in place of the last axis."""

    @model_validator(mode="after")
    def _check_axes(self) -> Self:
        used = set(_PLACE.findall(repr([self.train, self.simplify, self.test])))
        if unknown := used - set(self.grid):
            raise ValueError(f"{{{min(unknown)}}} is no axis of the grid")
        for axis, values in self.grid.items():
            if axis not in used:
                raise ValueError(f"the axis {axis} changes nothing; write {{{axis}}} where it belongs")
            if not values or len(set(map(_slug, values))) < len(values):
                raise ValueError(f"the axis {axis} needs values that all differ")
        if self.train is not None and "recipe" not in self.train:
            raise ValueError("train needs the key recipe")
        return self

    @classmethod
    def read(cls, path: str, overrides: Sequence[str] = ()) -> Self:
        return cls.parse(read_values(path, overrides), path)

    def cells(self) -> Iterator[Cell]:
        """With absolute paths, for workers in other working directories."""
        for row in itertools.product(*self.grid.values()):
            values = dict(zip(self.grid, row, strict=True))
            name = ",".join(f"{axis}={_slug(value)}" for axis, value in values.items())
            folder = storage.join(storage.absolute(self.output), CELLS, name)
            options = _fill(self.simplify, values)
            if recipe := self._recipe(values):
                if "model" in options:
                    raise InputError("simplify.model: a sweep that trains uses the models that it trained")
                options["model"] = storage.join(recipe.output, "model")
            test = Validation.parse(_fill(self.test, values), f"test of {name}").anchored()
            yield Cell(folder, values, recipe, _anchored(Options.parse(options, name)), test, self.sari)

    def _recipe(self, values: Mapping[str, Value]) -> Recipe | BaselineRecipe | None:
        """Cells that differ only in how they simplify share a model."""
        if self.train is None:
            return None
        changes, used = _fill(self.train, values), _PLACE.findall(repr(self.train))
        name = ",".join(f"{axis}={_slug(value)}" for axis, value in values.items() if axis in used)
        path, output = changes.pop("recipe"), storage.join(self.output, "runs", name or "all")
        return parse_recipe(merge(read_values(path), changes | {"output": output}), path).anchored()


def _slug(value: Value) -> str:
    return re.sub(r"[^\w.-]+", "_", str(value))


def _fill(template: Any, values: Mapping[str, Value]) -> Any:
    if isinstance(template, dict):
        return {key: _fill(part, values) for key, part in template.items()}
    if isinstance(template, list):
        return [_fill(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACE.fullmatch(template):
        return values[whole[1]]
    return _PLACE.sub(lambda place: str(values[place[1]]), template)


def _anchored(options: Options) -> Options:
    """What is not there is left alone, since it may name a bundled model or vocabulary."""
    paths = {key: getattr(options, key) for key in _PATH_OPTIONS}
    found = {key: path for key, path in paths.items() if path and (storage.is_file(path) or "/" in path)}
    if storage.is_folder(options.model):
        found["model"] = options.model
    if options.endpoint:
        found.pop("model", None)  # The server's name for its model is no path.
    return options.model_copy(update={key: storage.absolute(path) for key, path in found.items()})
