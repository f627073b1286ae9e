"""Finds the edits that a lexicon allows in a Japanese sentence, conjugated and with their particles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from simp_core.languages.ja.adjectives import fit_adjective
from simp_core.languages.ja.closed import bracketed_characters, closed_characters
from simp_core.languages.ja.conditions import FLAGS, Place
from simp_core.languages.ja.conjugation import without_potential
from simp_core.languages.ja.context import context_of
from simp_core.languages.ja.fitting import fits, stands_alone
from simp_core.languages.ja.splits import find_splits
from simp_core.languages.ja.tagger import Sentence, Unit, tag
from simp_core.languages.ja.verbs import fit_verb
from simp_core.languages.ja.word_classes import word_class
from simp_core.languages.suggestions import DROP, LexiconRule, Suggestion

_KINDS = ("verb", "adj", "na", "noun", "phrase")
_CONJUGATING = ("verb", "adj")
_KANJI = re.compile("[\u3400-\u9fff]")
# A simple side may not stand within this many units of the same word in the source: 本や書籍.
_NEAR = 8
# Anything longer is a table or a list that has lost its layout.
_LONGEST_SENTENCE = 1500
_LIGHT_WORDS = word_class("light")


class JapaneseSuggester:
    def __init__(self, rules: Sequence[LexiconRule]) -> None:
        self._by_hard_side: defaultdict[str, list[LexiconRule]] = defaultdict(list)
        for rule in rules:
            rule.check(_KINDS, FLAGS)
            self._by_hard_side[rule.hard].append(rule)
        self._beginnings = {hard[:end] for hard in self._by_hard_side for end in range(1, len(hard))}

    def suggest(self, sentence: str) -> list[Suggestion]:
        if len(sentence) > _LONGEST_SENTENCE:
            return []
        tagged = Sentence(sentence)
        closed, bracketed = closed_characters(sentence), bracketed_characters(sentence)
        suggestions = list(find_splits(tagged, closed, bracketed))
        covered = 0
        for start in range(len(tagged.units)):
            found = list(self._places(tagged, start))
            # The longest hard side wins. A term shields its parts even where its own conditions fail.
            allowed = [
                (place, rule)
                for place, rule in found
                if stands_alone(place, rule) and place.allows(rule.conditions)
            ]
            ends = [place.stop for place, _ in allowed] + [
                place.stop for place, rule in found if rule.explains
            ]
            stop = max(ends, default=0)
            if stop <= covered:
                continue
            covered = stop
            if any(closed[tagged[start].start : tagged[stop - 1].end]):
                continue
            for place, rule in allowed:
                if place.stop == stop and not (rule.explains and bracketed[place.first.start]):
                    suggestions += _apply(place, rule)
        # Two rules may make the same edit.
        distinct: dict[tuple[int, int, str], Suggestion] = {}
        for suggestion in suggestions:
            if not any(_clash(earlier, suggestion) for earlier in distinct.values()):
                distinct.setdefault(suggestion[:3], suggestion)
        return sorted(distinct.values(), key=lambda suggestion: suggestion.start)

    def _places(self, sentence: Sentence, start: int) -> Iterator[tuple[Place, LexiconRule]]:
        """Gives the rules whose hard side starts here, and ends with a unit."""
        before = ""
        for stop in range(start + 1, len(sentence.units) + 1):
            unit = sentence.units[stop - 1]
            for rule in self._by_hard_side.get(before + unit.surface, ()):
                if rule.kind not in _CONJUGATING:
                    yield Place(sentence, start, stop, rule.kind), rule
            for base, potential in _bases(unit):
                for rule in self._by_hard_side.get(before + base, ()):
                    if rule.kind == ("adj" if base.endswith("い") else "verb"):
                        yield Place(sentence, start, stop, rule.kind, potential), rule
            before += unit.surface
            if before not in self._beginnings or sentence[stop].start != unit.end:
                return


def _clash(first: Suggestion, second: Suggestion) -> bool:
    """Tells whether two neighbours would become one word, as 討論・交渉 would become 話し合い・話し合い,
    or whether a term would be explained a second time."""
    one, other = first.source, second.source
    if one and other and one.explains and other.explains and one.hard == other.hard:
        return first.start < second.start
    if one is None or other is None or one.simple != other.simple or one.kind == "phrase":
        return False
    return one.hard != other.hard and 0 <= second.start - first.end <= _NEAR


def _bases(unit: Unit) -> Iterator[tuple[str, bool]]:
    """Gives the dictionary forms that a unit may stand for, each with whether the unit is its potential."""
    if not unit.form:
        return
    yield unit.base, False
    if unit.base.endswith("す") and (unit.lemma == "為る" or unit.lemma.endswith("する")):
        yield unit.base + "る", False
    elif unit.lemma == "出来る":
        yield "する", True
    elif unit.kind == "動詞" and (base := without_potential(unit.base, unit.lemma)):
        yield base, True


def _apply(place: Place, rule: LexiconRule) -> Iterator[Suggestion]:
    change = (place.last.end, rule.simple) if rule.explains else _replace(place, rule)
    if change is None:
        return
    end, replacement = change
    start = end if rule.explains else place.first.start
    if rule.explains and _is_said(place, rule):
        return
    measures = {
        "hard_kanji": len(_KANJI.findall(rule.hard)) / 2,
        "growth": min(len(replacement) - (end - start), 20) / 5,
    }
    context = context_of(place, rule, end, echo=_repeats(place, rule, len(place.sentence.units)))
    kind = "explain" if rule.explains else "replace"
    yield Suggestion(start, end, replacement, str(rule), kind, context, measures, rule)


def _replace(place: Place, rule: LexiconRule) -> tuple[int, str] | None:
    if not fits(place, rule) or _repeats(place, rule, _NEAR):
        return None
    if rule.simple.endswith("ください") and place.sentence.text.startswith("ま", place.last.end):
        return None  # くださいますよう is too formal a frame for a plain request.
    change: tuple[int, str] | None = (place.last.end, "" if rule.simple == DROP else rule.simple)
    if rule.kind == "verb":
        change = fit_verb(place, rule.simple)
    elif rule.kind in ("adj", "na"):
        change = fit_adjective(place, rule.simple)
    is_unchanged = change and change[1] == place.sentence.text[place.first.start : change[0]]
    return None if is_unchanged else change


def _is_said(place: Place, rule: LexiconRule) -> bool:
    """Tells whether the sentence has the explanation already."""
    return rule.simple[1:-1] in place.sentence.text


def _repeats(place: Place, rule: LexiconRule, reach: int) -> bool:
    """Tells whether a word that the edit brings in stands within `reach` units of it already."""
    added = _content_words(rule.simple) - _content_words(rule.hard)
    units = place.sentence.units
    near = (*units[max(0, place.start - reach) : place.start], *units[place.stop : place.stop + reach])
    return any(unit.lemma in added for unit in near)


@lru_cache(maxsize=50_000)
def _content_words(phrase: str) -> frozenset[str]:
    kinds = ("名詞", "動詞", "形容詞", "形状詞", "副詞", "接続詞")
    return frozenset(unit.lemma for unit in tag(phrase) if unit.kind in kinds) - _LIGHT_WORDS
