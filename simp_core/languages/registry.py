"""Finds the languages. A module or folder here whose name is a language's code defines `LANGUAGE`."""

import pkgutil
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from itertools import islice

from simp_core import languages
from simp_core.errors import InputError
from simp_core.languages.base import Language

# It takes every text that no other language claims by its script.
_DEFAULT = "en"
_UNSPACED = re.compile("[\u3041-\u30ff\uff66-\uff9f\u3400-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_SAMPLE = 2000


@cache
def all_languages() -> dict[str, Language]:
    codes = [module.name for module in pkgutil.iter_modules(languages.__path__) if len(module.name) <= 3]
    return {code: import_module(f"{languages.__name__}.{code}").LANGUAGE for code in codes}


def get_language(code: str) -> Language:
    known = all_languages()
    if code not in known:
        raise InputError(f"there is no language '{code}'; choose from {', '.join(known)}")
    return known[code]


def language_of(text: str) -> Language:
    """Gives the language whose script the text has. This is quick, and suits a word or a sentence."""
    for language in all_languages().values():
        if language.writes(text):
            return language
    return get_language(_DEFAULT)


def recognised_in(text: str) -> Language:
    """Like `language_of`, but a character that several languages use decides nothing."""
    for language in all_languages().values():
        if language.recognises(text):
            return language
    return get_language(_DEFAULT)


def detect_language(lines: Iterable[str], where: str) -> Language:
    """Gives the language of a file's lines. Any script that is written with spaces gets the default."""
    text = " ".join(islice(lines, _SAMPLE))
    if len(_UNSPACED.findall(text)) <= 0.3 * sum(map(str.isalpha, text)):
        return get_language(_DEFAULT)
    language = recognised_in(text)
    if language.writes_spaces:
        names = " or ".join(known.name for known in all_languages().values() if not known.writes_spaces)
        raise InputError(
            f"{where}: is written without spaces but is not {names}, so its words cannot be counted"
        )
    return language
