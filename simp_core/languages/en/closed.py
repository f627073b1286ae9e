"""The words of an English sentence that no rule may touch, and the terms that it explains itself."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from simp_core.languages.en.tagger import Tagged

_QUOTATION = re.compile(r"“[^”]*(?:”|$)|^[^“]*”|\"[^\"]*\"|(?<!\w)[‘'][^‘']*?[’'](?!\w)")
_ACRONYM = re.compile(r" ?[(\[]([A-Z][A-Za-z]{0,2}[A-Z][A-Z\d-]{0,5})s?[)\];, ]")
_JOINER = re.compile(r"[-‐‑/\\_@#=&+\u00ad]")
_HANGING_HYPHEN = re.compile(r"\w[-‐\u00ad] ?$")
_NAMING = re.compile("called|termed|named|(?:known|referred to) as|the (?:term|word|phrase)s?", re.IGNORECASE)
_NAMED = re.compile(rf"\b(?:{_NAMING.pattern}) (?:an? |the )?$", re.IGNORECASE)
_TERM = r"([a-z][\w-]++)"
_EXPLAINED = re.compile(
    rf"{_TERM}(?: \((?:[a-z]+ ){{0,12}}[a-z]{{3,}}[),]"
    rf"|,? (?:means|meaning|refers? to|(?:is|are) (?:defined|when|where|also|an?)\b)"
    rf"|, (?:or|an?|which (?:is|are|means))\b|: )"
    rf"|\b(?:called|termed|named|(?:known|referred to) as) (?:an? |the )?{_TERM}(?: {_TERM})?(?: {_TERM})?"
    rf"|\((?:[a-z]+ ){{0,2}}{_TERM}\)"
)


def explained_terms(sentence: str) -> set[str]:
    """Gives the last words of the terms that the sentence defines, glosses, or gives as a gloss."""
    found = {word for match in _EXPLAINED.finditer(sentence.lower()) for word in match.groups() if word}
    return found | {word.removesuffix("s") for word in found}


class ClosedWords:
    """Holds the place of each word that is quoted, named as a term, or part of a name or a longer word.

    Few words are ever asked about, so nothing is worked out before that.
    """

    def __init__(self, sentence: str, words: Sequence[Tagged]) -> None:
        self._sentence = sentence
        self._words = words

    def __contains__(self, place: int) -> bool:
        if _is_capitalised(self._words, place) or _is_joined(self._sentence, self._words[place]):
            return True
        return place in self._in_phrases

    @cached_property
    def _in_phrases(self) -> set[int]:
        sentence, words = self._sentence, self._words
        return {*_quoted(sentence, words), *_abbreviated(sentence, words), *_named(sentence, words)}


def _quoted(sentence: str, words: Sequence[Tagged]) -> Iterator[int]:
    is_unclosed = sentence.count('"') % 2
    spans = [(0, len(sentence))] if is_unclosed else [own.span() for own in _QUOTATION.finditer(sentence)]
    for start, end in spans:
        for place, word in enumerate(words):
            if start < word.start < end or start == word.start == 0:
                yield place


def _abbreviated(sentence: str, words: Sequence[Tagged]) -> Iterator[int]:
    """Gives the words that an acronym stands for."""
    if "(" not in sentence and "[" not in sentence:
        return
    for place, word in enumerate(words):
        if acronym := _ACRONYM.match(sentence, word.end):
            yield from range(max(0, place + 1 - len(acronym[1])), place + 1)


def _named(sentence: str, words: Sequence[Tagged]) -> Iterator[int]:
    if not _NAMING.search(sentence):
        return
    for place, word in enumerate(words):
        if word.key[0].isalpha() and _NAMED.search(sentence, max(0, word.start - 24), word.start):
            yield from range(place, place + 3)


def _is_capitalised(words: Sequence[Tagged], place: int) -> bool:
    """The first word has a capital anyway, so it counts only in a title."""
    text = words[place].text
    if text == text.lower() or text == "I":
        return False
    if (
        any(word.key.isalpha() and len(word.key) > 1 for word in words[:place])
        or text[1:] != text[1:].lower()
    ):
        return True
    following = [word.text for word in words[place + 1 : place + 3] if word.key not in ("of", "and", "for")]
    return words[place].tag.startswith("NN") and bool(following) and following[0].istitle()


def _is_joined(sentence: str, word: Tagged) -> bool:
    """As in "and/or", "tenant(s)", or a word that a PDF broke: "in- effective"."""
    if not word.key[0].isalnum():
        return False
    before, after = sentence[max(0, word.start - 3) : word.start], sentence[word.end : word.end + 1]
    return bool(
        _JOINER.match(before[-1:]) or _JOINER.match(after) or after == "(" or _HANGING_HYPHEN.search(before)
    )
