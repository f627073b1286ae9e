"""A text's tokens as plain lists, which cost a long text far less than an object for each."""

from functools import cached_property

from simp_core.languages.tokens import keys, tokens


class Tokenised:
    """The `keys`, `starts` and `ends` of what `tokens` gives. The places are found when needed."""

    def __init__(self, text: str) -> None:
        self._text = text
        # In lower case the first becomes two characters, and the second depends on its neighbours.
        self._lowers_in_place = "İ" not in text and "Σ" not in text
        self.keys = keys(text) if self._lowers_in_place else [token.key for token in tokens(text)]

    @cached_property
    def ends(self) -> list[int]:
        if not self._lowers_in_place:
            return [token.end for token in tokens(self._text)]
        find = self._text.lower().replace("’", "'").find
        end = 0
        return [end := find(key, end) + len(key) for key in self.keys]

    @cached_property
    def starts(self) -> list[int]:
        if not self._lowers_in_place:
            return [token.start for token in tokens(self._text)]
        return [end - len(key) for key, end in zip(self.keys, self.ends, strict=True)]
