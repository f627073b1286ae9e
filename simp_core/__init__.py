"""Rewrites text into simpler language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simp_core.errors import SimpError
from simp_core.results import Edit, Result, Status

if TYPE_CHECKING:
    from simp_core.simplifier import Simplifier

__all__ = ["Edit", "Result", "SimpError", "Simplifier", "Status"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `simp --help` should not pay.
    if name == "Simplifier":
        return import_module("simp_core.simplifier").Simplifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
