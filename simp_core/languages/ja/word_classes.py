"""Small classes of words that the grammar treats alike, as UniDic's lemmas."""

from functools import cache
from importlib.resources import files


def word_class(name: str) -> frozenset[str]:
    return frozenset(_classes()[name])


@cache
def _classes() -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("word_classes.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, words = line.partition(":")
            classes.setdefault(name, []).extend(words.split())
    return classes
