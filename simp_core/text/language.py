"""What models and measures need to know of a language."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple, Protocol

from simp_core.errors import InputError
from simp_core.options import LanguageCode

KANA = re.compile("[\u3041-\u30ff\uff66-\uff9f]")
JAPANESE = re.compile("[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
NAMES = {"en": "English", "ja": "Japanese"}
_UNSPACED = re.compile("[\u3041-\u30ff\uff66-\uff9f\u3400-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_SAMPLE = 2000


class Word(NamedTuple):
    """`forms` go from its spelling to its base form. Names, numbers and symbols are `exempt` from a
    vocabulary."""

    forms: tuple[str, ...]
    exempt: bool
    start: int
    end: int


class Language(Protocol):
    code: LanguageCode

    def segment(self, text: str) -> str:
        """The text with spaces between its words, for n-gram metrics."""

    def spaced(self, text: str) -> str:
        """The text as models and rules take it. Unlike `segment`, this can be undone."""

    def unspaced(self, text: str) -> str: ...

    def is_foreign(self, text: str) -> bool: ...

    def words(self, text: str) -> list[str]:
        """Words and numbers, without punctuation."""

    def analyse(self, text: str) -> list[Word]: ...

    def readings(self, word: str) -> Iterator[Word]:
        """What a word may be, when its sentence is not known yet."""

    def inflections(self, word: str) -> set[str]:
        """The word's spellings, as far as they can be listed."""

    def count_sentences(self, text: str) -> int: ...

    def numbers(self, text: str, *, ambiguous: bool = False) -> set[Decimal]:
        """With `ambiguous`, also words that are often not meant as numbers."""

    def new_names(self, source: str, output: str) -> set[str]: ...

    def negations(self, text: str, *, ambiguous: bool = False) -> int:
        """With `ambiguous`, also words that may hold one, such as 不可能."""


@cache
def get_language(code: LanguageCode) -> Language:
    if code == "ja":
        from simp_core.text.japanese import Japanese

        return Japanese()
    from simp_core.text.english import English

    return English()


def detect_language(lines: Iterable[str], where: str) -> LanguageCode:
    """Japanese or, for any script that is written with spaces, English."""
    text = " ".join(line for line, _ in zip(lines, range(_SAMPLE), strict=False))
    unspaced = len(_UNSPACED.findall(text))
    if unspaced <= 0.3 * sum(map(str.isalpha, text)):
        return "en"
    if not KANA.search(text):
        raise InputError(
            f"{where}: is written without spaces but is not Japanese, so its words cannot be counted"
        )
    return "ja"
