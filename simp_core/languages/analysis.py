"""A text's words and facts, each worked out once and only when it is first needed."""

from decimal import Decimal
from functools import cached_property

from simp_core.languages.base import Language, Word
from simp_core.languages.tokens import has_letters, keys


class Analysis:
    """`text` is in the language's `spaced` form."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language

    @cached_property
    def keys(self) -> list[str]:
        """Words, numbers and punctuation marks, in lower case."""
        return keys(self.text)

    @cached_property
    def spellings(self) -> list[str]:
        """Words and numbers, in lower case."""
        return [key for key in self.keys if key[0].isalnum()]

    @cached_property
    def words(self) -> list[Word]:
        return self.language.analyse(self.text)

    @cached_property
    def names(self) -> list[Word]:
        return self.language.names(self.text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        return self.language.numbers(self.text)

    @cached_property
    def possible_numbers(self) -> set[Decimal]:
        return self.language.numbers(self.text, ambiguous=True)

    @cached_property
    def units(self) -> dict[str, set[str]]:
        return self.language.units(self.text)

    @cached_property
    def negations(self) -> int:
        return self.language.negations(self.text)

    @cached_property
    def possible_negations(self) -> int:
        return self.language.negations(self.text, ambiguous=True)

    def is_content(self, word: str) -> bool:
        return has_letters(word) and not self.language.is_function_word(word)
