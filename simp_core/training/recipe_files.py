"""Reads a recipe's YAML, with the file that it extends and key=value overrides."""

import posixpath
from collections.abc import Sequence
from typing import Any

import yaml

from simp_core.errors import InputError
from simp_core.io import storage


def read_values(path: str, overrides: Sequence[str] = ()) -> dict[str, Any]:
    values = _read_values(path)
    for override in overrides:
        _apply(values, override)
    return values


def _read_values(path: str, children: Sequence[str] = ()) -> dict[str, Any]:
    """A recipe may name another, relative to itself, whose keys it `extends`."""
    if storage.real(path) in children:
        raise InputError(f"{path}: extends itself")
    values = _parse_yaml("\n".join(storage.read_lines(path)), path)
    if not isinstance(values, dict):
        raise InputError(f"{path}: a recipe is a YAML mapping of keys to values")
    if (parent := values.pop("extends", None)) is None:
        return values
    parent = (
        str(parent)
        if storage.is_remote(str(parent))
        else posixpath.join(posixpath.dirname(path), str(parent))
    )
    return merge(_read_values(parent, [*children, storage.real(path)]), values)


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key, unless they are of another `kind`."""
    merged = base | changes
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and value.get("kind") in (None, old.get("kind")):
            merged[key] = merge(old, value)
    return merged


def _parse_yaml(text: str, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:  # The second is for a date that does not exist.
        raise InputError(f"{where}: not valid YAML: {error}") from None


def _apply(values: dict[str, Any], override: str) -> None:
    path, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"override '{override}': write it as key=value, such as model.beam_size=4")
    *parents, last = path.split(".")
    for key in parents:
        if values.get(key) is None:
            values[key] = {}
        values = values[key]
        if not isinstance(values, dict):
            raise InputError(f"override '{override}': {key} has no keys of its own; set it whole")
    values[last] = _parse_yaml(text, f"override '{override}'")
