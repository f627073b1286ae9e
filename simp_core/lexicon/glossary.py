"""A user's replacements, which are always applied."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from simp_core.documents.protected import protected_spans
from simp_core.documents.sentences import Span
from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import language_of
from simp_core.languages.tokens import Token, tokens
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.rules.importing import phrase_key, spaced_phrase
from simp_core.rules.lists import OMIT, read_list
from simp_core.rules.table import Rule, RuleTable

_POSSESSIVE = re.compile(r"(?<=\w)['’]s$", re.IGNORECASE)


class _Match(NamedTuple):
    start: int
    end: int
    simple: str


class Glossary:
    """For each hard phrase, its simple one under each tag that it can have. A listed form has the tag ""."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        listed = {phrase_key(hard): "" if simple == OMIT else spaced_phrase(simple) for hard, simple in pairs}
        self._forms: dict[str, dict[str, str]] = {hard: {"": simple} for hard, simple in listed.items()}
        for base in (pair for pair in listed.items() if pair[1]):
            for hard, simple, tag in language_of(base[0]).grammar.inflect_both(*base):
                if hard not in listed:
                    self._forms.setdefault(hard, {}).setdefault(tag, simple)
        self.rules = RuleTable.of(
            Rule(hard, simple, 1)
            for hard, forms in self._forms.items()
            for simple in {*forms.values()} - {""}
        )
        self._longest = max(hard.count(" ") + 1 for hard in self._forms)

    @classmethod
    def read(cls, path: str) -> Self:
        lines = [(number, line) for number, line in enumerate(storage.read_lines(path), 1) if line.strip()]
        entries = list(read_list(path, lines))
        if not entries:
            raise InputError(f"{path}: holds no replacements; give a hard phrase and a simple one a line")
        # Of several lines for one phrase, the first holds.
        return cls((entry.hard, entry.simple) for entry in reversed(entries))

    def apply(self, text: str, keep: Terms = NO_TERMS, spared: Sequence[Span] = ()) -> tuple[str, list[str]]:
        """A spaced text with every replacement made, and the phrases that were put in."""
        matches = list(self._matches(text, [*spared, *keep.spans(text), *protected_spans(text)]))
        for start, end, simple in reversed(matches):
            text = _replace(text[:start], text[start:end], simple, text[end:])
        return text, [match.simple for match in matches if match.simple]

    def uphold(self, text: str, required: Sequence[str], keep: Terms) -> str | None:
        """Applies the glossary to a model's rewrite. None if that lost one of the `required` phrases."""
        places = [Terms([phrase]).spans(text) for phrase in required]
        return self.apply(text, keep, [span for own in places for span in own])[0] if all(places) else None

    def _matches(self, text: str, spared: Sequence[Span]) -> Iterator[_Match]:
        """The longest at each place, from the left."""
        words, place = tokens(text), 0
        while place < len(words):
            lengths = range(min(self._longest, len(words) - place), 0, -1)
            found = (self._match(words, place, length) for length in lengths)
            free = (m for m in found if m and not any(a < m.end and m.start < b for a, b in spared))
            if match := next(free, None):
                yield match
            place += sum(word.start < match.end for word in words[place:]) if match else 1

    def _match(self, words: list[Token], place: int, length: int) -> _Match | None:
        key = " ".join(word.key for word in words[place : place + length])
        hard = key if key in self._forms else _POSSESSIVE.sub("", key)
        if not (forms := self._forms.get(hard)):
            return None
        before = [word.key for word in words[max(0, place - 4) : place]]
        grammar = language_of(hard).grammar
        simple = forms[grammar.likeliest_tag(list(forms), before)]
        if grammar.is_noun_for_verb(hard, simple, before):
            return None
        return _Match(words[place].start, words[place + length - 1].end - len(key) + len(hard), simple)


def _replace(before: str, hard: str, simple: str, after: str) -> str:
    opens = not re.search(r"\w", before[-3:]) or before.rstrip()[-1] in ".!?"
    if not simple:
        after = after.lstrip(" ,") if opens or before.endswith(", ") else after.lstrip()
        before = before if after[:1].isalnum() else before.rstrip(" ,")
        simple, after = after[:1], after[1:]
    if shouts := hard.isupper() and (before + after).isupper():
        simple = simple.upper()
    elif hard[0].isupper() and (opens or not hard.isupper()):
        simple = simple[:1].upper() + simple[1:]
    before = language_of(simple).grammar.before_replacement(before, simple + after, shouted=shouts)
    return before + simple + after
