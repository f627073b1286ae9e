"""A user's replacements, which are always applied."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Self
from unicodedata import combining, normalize

from simp_core.documents.protected import protected_spans
from simp_core.documents.sentences import Span
from simp_core.errors import InputError
from simp_core.languages.registry import language_of
from simp_core.languages.tokens import keys
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.rules.importing import phrase_key, spaced_phrase
from simp_core.rules.lists import OMIT, Replacement, read_list, warn_of_entries
from simp_core.rules.matching import RuleMatch, match_rules
from simp_core.rules.table import Rule, RuleTable
from simp_core.rules.tokenised import Tokenised

_POSSESSIVE = re.compile(r"(?<=\w)['’]s$", re.IGNORECASE)
_SPACES = " \u00a0\u202f"
_SPACE = re.compile(f"[{_SPACES}]")
_NO_BREAK = re.compile("[\u00a0\u202f]")
_WORD_CHARACTER = re.compile(r"\w")
# A replacement looks at no more than this many characters on each side of it.
_CONTEXT = 80
_LONGEST_ACRONYM = 5

_Match = tuple[int, int, str]
"""A start, an end and the simple phrase. The garbage collector skips plain tuples, but not named ones."""


class Glossary:
    """For each hard phrase, its simple one under each tag that it can have. A listed form has the tag "".

    The time that a sentence takes does not depend on the number of phrases.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        listed: dict[str, str] = {}
        acronyms = set()
        for hard, simple in pairs:
            listed[phrase_key(hard)] = "" if simple == OMIT else spaced_phrase(simple)
            if _is_acronym_like_a_word(hard):
                acronyms.add(phrase_key(hard))
        self._forms: dict[str, dict[str, str]] = {hard: {"": simple} for hard, simple in listed.items()}
        self._acronyms = set(acronyms)
        for base in (pair for pair in listed.items() if all(pair)):
            for hard, simple, tag in language_of(base[0]).grammar.inflect_both(*base):
                if hard not in listed:
                    self._forms.setdefault(hard, {}).setdefault(tag, simple)
                    self._acronyms.update([hard] if base[0] in acronyms else [])
        for hard in [hard for hard in self._forms if not hard.isascii() and language_of(hard).writes_spaces]:
            self._forms.setdefault(" ".join(keys(normalize("NFD", hard))), self._forms[hard])
        self.rules = RuleTable.of(
            Rule(hard, simple, 1)
            for hard, forms in self._forms.items()
            for simple in sorted({*forms.values()} - {""})
        )
        self._openings = {tuple(hard.split()[:2]) for hard in self._forms if " " in hard}
        self._beginnings = {
            " ".join(words[:count]) for words in map(str.split, self._forms) for count in range(1, len(words))
        }

    @classmethod
    def read(cls, path: str) -> Self:
        if not (entries := read_list(path)):
            raise InputError(f"{path}: holds no replacements; give a hard phrase and a simple one a line")
        warn_of_entries(path, list(_idle(entries)))
        # Of several lines for one phrase, the first holds.
        return cls((entry.hard, entry.simple) for entry in reversed(entries))

    def apply(self, text: str, keep: Terms = NO_TERMS, spared: Sequence[Span] = ()) -> tuple[str, list[str]]:
        """Gives a spaced text with every replacement made, and the phrases that were put in."""
        matches = list(self._matches(text, keep, spared))
        return _replace_all(text, matches), [simple for _, _, simple in matches if simple]

    def uphold(self, text: str, required: Sequence[str], keep: Terms) -> str | None:
        """Applies the glossary to a model's rewrite. None if that lost one of the `required` phrases."""
        places = Terms(required).spans_of_all(text)
        return None if places is None else self.apply(text, keep, places)[0]

    def matched_rules(self, text: str) -> list[RuleMatch]:
        """Gives the rules by which the edits of a spaced text can be named."""
        return match_rules(self.rules, text, possible_starts=self._possible_starts)

    def _matches(self, text: str, keep: Terms, spared: Sequence[Span]) -> Iterator[_Match]:
        """Gives the longest at each place, from the left."""
        words = Tokenised(text)
        taken = None
        reached = 0
        for place in self._possible_starts(words.keys):
            if not (candidates := self._candidates(text, words, place)) or words.starts[place] < reached:
                continue
            taken = taken or _mask(len(text), [*spared, *keep.spans(text), *protected_spans(text)])
            for match in reversed(candidates):
                start, end, _ = match
                if taken.find(1, start, end) < 0:
                    reached = end
                    yield match
                    break

    def _possible_starts(self, words: list[str]) -> list[int]:
        """Most words start no phrase. A possessive is not listed, and so needs a closer look."""
        forms, openings = self._forms, self._openings
        return [
            place
            for place, pair in enumerate(pairwise([*words, ""]))
            if pair[0] in forms or pair in openings or "'" in pair[0] or "'" in pair[1]
        ]

    def _candidates(self, text: str, words: Tokenised, place: int) -> list[_Match]:
        """Gives the matches that start at a word, the shortest first."""
        found = []
        key = ""
        for last in range(place, len(words.keys)):
            key = f"{key} {words.keys[last]}" if key else words.keys[last]
            hard = key if key in self._forms or "'" not in key else _POSSESSIVE.sub("", key)
            if hard in self._forms:
                start, end = words.starts[place], words.ends[last] - len(key) + len(hard)
                simple = self._fitting_form(hard, words.keys[max(0, place - 4) : place])
                if simple is not None and self._is_whole(hard, text, start, end):
                    found.append((start, end, simple))
            if key not in self._beginnings:
                break
        return found

    def _is_whole(self, hard: str, text: str, start: int, end: int) -> bool:
        """The word "it" is not the acronym IT, and "cafe" with an accent after it is not "cafe"."""
        if hard in self._acronyms and not text[start:end].removesuffix("s").isupper():
            return False
        return not ((start and combining(text[start - 1])) or (end < len(text) and combining(text[end])))

    def _fitting_form(self, hard: str, before: list[str]) -> str | None:
        language = language_of(hard)
        forms, grammar = self._forms[hard], language.grammar
        simple = forms[grammar.likeliest_tag(list(forms), before)]
        if grammar.is_noun_for_verb(hard, simple, before):
            return None
        article, _, rest = simple.partition(" ")
        # Where no verb could follow, a determiner stands already: "your annuity", "your yearly payment".
        if (
            rest
            and article in language.indefinite_articles
            and before
            and not grammar.may_follow("VB", before[-1])
        ):
            return rest
        return simple


def _is_acronym_like_a_word(hard: str) -> bool:
    is_short = hard.isupper() and 1 < len(hard) <= _LONGEST_ACRONYM
    return is_short and hard.isalpha() and language_of(hard).grammar.is_common_word(hard.lower())


def _idle(entries: Sequence[Replacement]) -> Iterator[tuple[int, str]]:
    """Gives the line of each entry that can do nothing, and why."""
    first: dict[str, Replacement] = {}
    for entry in entries:
        earlier = first.setdefault(entry.hard.casefold(), entry)
        if earlier.simple != entry.simple:
            yield entry.line, f"'{entry.hard}' is not used, since line {earlier.line} has it too"
        elif entry.hard.replace(" ", "").isalpha():
            continue
        elif protected_spans(entry.hard):
            yield entry.line, f"'{entry.hard}' matches nothing, since addresses and code are never changed"
        elif re.search(r"[*(/]|\.\.\.|…", entry.hard):
            yield entry.line, f"'{entry.hard}' matches only these very characters; give each form a line"


def _mask(length: int, spans: Iterable[Span]) -> bytearray:
    mask = bytearray(length)
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _replace_all(text: str, matches: Sequence[_Match]) -> str:
    """Goes from the right, so that offsets hold. Only a `window` from `offset` on is ever copied."""
    capitals = sum(map(str.isupper, text)) if matches and text.isupper() else 0
    finished = []
    window, offset = "", len(text)
    for start, end, simple in reversed(matches):
        earlier = max(0, start - _CONTEXT)
        window, offset = text[earlier:offset] + window, earlier
        before, hard, after = window[: start - offset], text[start:end], window[end - offset :]
        finished.append(after[_CONTEXT:])
        shouts = hard.isupper() and capitals > sum(map(str.isupper, hard))
        window = _replace(before, hard, simple, after[:_CONTEXT], shouts=shouts)
    return "".join([text[:offset], window, *reversed(finished)])


def _replace(before: str, hard: str, simple: str, after: str, *, shouts: bool) -> str:
    opens = not _WORD_CHARACTER.search(before[-3:]) or before.rstrip()[-1] in ".!?"
    if not simple:
        after_comma = before.rstrip(_SPACES).endswith(",") and before[-1] != ","
        after = after.lstrip(f"{_SPACES},") if opens or after_comma else after.lstrip()
        before = before if after[:1].isalnum() else before.rstrip(f"{_SPACES},")
        simple, after = after[:1], after[1:]
    is_acronym = hard.isupper() or (len(hard) > 2 and hard.removesuffix("s").isupper())
    if shouts:
        simple = simple.upper()
    elif hard[0].isupper() and (opens or not is_acronym):
        simple = simple[:1].upper() + simple[1:]
    return _agreeing(before, simple, after, shouts=shouts) + simple + after


def _agreeing(before: str, simple: str, after: str, *, shouts: bool) -> str:
    """Gives the text before a replacement, with the right article, and with each kind of space as it was."""
    grammar = language_of(simple).grammar
    if not _NO_BREAK.search(before + after):
        return grammar.before_replacement(before, simple + after, shouted=shouts)
    spaces = iter(_SPACE.findall(before))
    agreeing = grammar.before_replacement(
        _SPACE.sub(" ", before), _SPACE.sub(" ", simple + after), shouted=shouts
    )
    return re.sub(" ", lambda _: next(spaces, " "), agreeing)
