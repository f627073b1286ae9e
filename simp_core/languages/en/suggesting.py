"""Finds the edits that a lexicon allows in an English sentence, inflected and with their articles."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from simp_core.languages.en import forms
from simp_core.languages.en.closed import ClosedWords, explained_terms
from simp_core.languages.en.conditions import FLAGS, Place
from simp_core.languages.en.frequency import is_function_word, rarity
from simp_core.languages.en.inflection import article_for
from simp_core.languages.en.splits import find_splits
from simp_core.languages.en.tagger import Tagged, load_tagger
from simp_core.languages.suggestions import DROP, LexiconRule, Suggestion
from simp_core.languages.tokens import keys

_TAGS = {
    "verb": forms.VERB_TAGS,
    "noun": forms.NOUN_TAGS,
    "mass": ("NN",),
    "adj": ("JJ", "JJR", "JJS"),
    "adv": ("RB", "RBR", "RBS"),
    "phrase": (),
}
_EXPLANATION = re.compile(r"\([^()]*\)")
# A simple side may not stand this close to the same word in the source: "bedsores, bedsores".
_NEAR = 6
_SURE = 0.97
# An adjective such as "impaired" is often tagged as the participle that it once was.
_ADJECTIVE_ROLES = ("amod", "acomp")


class _Entry(NamedTuple):
    """A rule with the keys of its hard side. Of those, only the one at `head` is inflected."""

    rule: LexiconRule
    hard: list[str]
    head: int

    def fits_around_head(self, found: list[str]) -> bool:
        hard, head = self.hard, self.head
        if len(found) < len(hard):
            return False
        return found[:head] == hard[:head] and found[head + 1 :] == hard[head + 1 :]


class EnglishSuggester:
    def __init__(self, rules: Sequence[LexiconRule]) -> None:
        self._tagger = load_tagger()
        self._by_first_word: defaultdict[str, list[LexiconRule]] = defaultdict(list)
        for rule in rules:
            rule.check(_TAGS, FLAGS)
            self._by_first_word[keys(rule.hard)[0]].append(rule)
        self._starting_with = lru_cache(maxsize=50_000)(self._find_starting_with)

    def suggest(self, sentence: str) -> list[Suggestion]:
        words = self._tagger.tag(sentence)
        closed = ClosedWords(sentence, words)
        suggestions = list(find_splits(sentence, words, closed))
        covered = 0
        for start, places in self._places(words).items():
            # The longest hard side wins. A term shields its parts even where its own conditions fail.
            found = [(place, rule) for place, rule in places if place.stop > covered]
            allowed = [(place, rule) for place, rule in found if place.allows(rule.conditions)]
            ends = [place.stop for place, _ in allowed] + [
                place.stop for place, rule in found if rule.explains
            ]
            if not ends:
                continue
            covered = stop = max(ends)
            if any(inside in closed for inside in range(start, stop)):
                continue
            for place, rule in allowed:
                if place.stop == stop and (suggestion := self._apply(sentence, place, rule)):
                    suggestions.append(suggestion)
        return sorted(suggestions, key=lambda suggestion: suggestion.start)

    def _find_starting_with(self, key: str) -> dict[str | None, list[_Entry]]:
        """Gives the rules that may start with this word, by their second word, or None if they have none."""
        found: defaultdict[str | None, list[_Entry]] = defaultdict(list)
        for lemma in sorted(forms.possible_lemmas(key)):
            for rule in self._by_first_word.get(lemma, ()):
                hard = keys(rule.hard)
                found[hard[1] if len(hard) > 1 else None].append(_Entry(rule, hard, _head(hard, rule.kind)))
        return dict(found)

    def _places(self, words: Sequence[Tagged]) -> dict[int, list[tuple[Place, LexiconRule]]]:
        """Gives the rules whose hard side is in the sentence with their part of speech, by their start."""
        spellings = [word.key for word in words]
        lemmas: set[str] = set().union(*map(forms.possible_lemmas, spellings))
        places = defaultdict(list)
        for start, entry in self._spelled_in(spellings):
            if tag := self._tag(words[start + entry.head], entry):
                if tag == "VBN" and spellings[start].endswith("ed") and _lacks_auxiliary(words, start):
                    tag = "VBD"
                places[start].append((Place(words, lemmas, start, start + len(entry.hard), tag), entry.rule))
        return places

    def _spelled_in(self, spellings: list[str]) -> Iterator[tuple[int, _Entry]]:
        """Gives the start of each hard side that may be among the words, if its head proves to fit."""
        for start, by_second in enumerate(map(self._starting_with, spellings)):
            if not by_second:
                continue
            seconds = forms.possible_lemmas(spellings[start + 1]) if start + 1 < len(spellings) else ()
            for second in (None, *sorted(seconds)):
                for entry in by_second.get(second, ()):
                    if entry.fits_around_head(spellings[start : start + len(entry.hard)]):
                        yield start, entry

    def _tag(self, word: Tagged, entry: _Entry) -> str | None:
        """Gives the tag with which the word is a form of the hard side's head, or None if it is not one."""
        rule, hard, head = entry
        kind, tags = rule.kind, _TAGS[rule.kind]
        if kind in ("verb", "noun"):
            spellings = forms.forms(hard[head], kind.upper())
            tags = tuple(tag for tag in tags if word.key in spellings.get(tag, ()))
            if kind == "noun" and word.key == hard[head]:
                tags = ("NN",)
        elif word.key != hard[head]:
            return None
        if kind == "phrase" or (kind != "verb" and len(hard) > 1 and tags):
            return tags[0] if tags else word.tag
        if kind == "adj" and word.role in _ADJECTIVE_ROLES:
            return "JJ"
        if not tags or (kind == "verb" and word.role == "amod"):
            return None
        # The tagger knows few rare words, so a main verb that the dictionary has as nothing else is trusted.
        is_surely_verb = kind == "verb" and word.role == "ROOT" and forms.word_classes(word.key) == {"VERB"}
        if word.tag[:2] != tags[0][:2] and not is_surely_verb:
            return None
        return max(tags, key=lambda tag: self._tagger.probability(word, tag))

    def _apply(self, sentence: str, place: Place, rule: LexiconRule) -> Suggestion | None:
        change = _explain(sentence, place, rule) if rule.explains else _replace(sentence, place, rule)
        if change is None:
            return None
        head = place.words[place.start + _head(keys(rule.hard), rule.kind)]
        simple = [word for word in keys(change[2]) if word.isalpha()]
        measures = {
            "ambiguity": math.log(len(forms.word_classes(head.key)) or 1),
            "tag_doubt": 1 - self._tagger.probability(head, place.tag),
            "hard_rarity": max(
                rarity(word.key) for word in place.words[place.start : place.stop] if word.key[0].isalnum()
            )
            - 5,
            "simple_rarity": max(map(rarity, simple), default=0) - 4,
        }
        kind = "explain" if rule.explains else "replace"
        name = f"{rule.hard} -> {change[2].strip()}" if rule.explains else str(rule)
        return Suggestion(*change, name, kind, _context(place, rule, head, simple), measures, rule)


def _head(hard: list[str], kind: str) -> int:
    return forms.noun_head(hard) if kind in ("noun", "mass") else 0


def _lacks_auxiliary(words: Sequence[Tagged], place: int) -> bool:
    """A main verb that has a subject and no auxiliary before it cannot be a participle."""
    roles = {word.role for word in words[:place]}
    return words[place].role == "ROOT" and "nsubj-main" in roles and roles.isdisjoint(("aux", "auxpass"))


def _explain(sentence: str, place: Place, rule: LexiconRule) -> tuple[int, int, str] | None:
    last = place.words[place.stop - 1]
    if _is_inside_term(place, rule) or _is_beside_brackets(sentence, place) or _is_known(sentence, place):
        return None
    singular, *plural = _EXPLANATION.findall(rule.simple)
    if place.tag == "NNS" and not plural and singular.startswith(("(a ", "(an ", "(one ")):
        return None
    return last.end, last.end, " " + (plural[0] if plural and place.tag == "NNS" else singular)


def _is_inside_term(place: Place, rule: LexiconRule) -> bool:
    """An explanation may follow an adjective, but may not part a noun from the rest of its compound."""
    if any(word.key in ("'", "-", "%") for word in place.after[:1]):
        return True
    if rule.kind == "adj":
        return False
    modifies = rule.kind in ("noun", "mass") and place.words[place.stop - 1].role in (
        "compound",
        "nmod",
        "poss",
    )
    return modifies or any(word.tag.startswith("NN") or word.role == "amod" for word in place.after[:1])


def _is_beside_brackets(sentence: str, place: Place) -> bool:
    before = sentence[: place.words[place.stop - 1].end]
    is_inside = before.count("(") > before.count(")") or before.count("[") > before.count("]")
    return is_inside or any(word.key in ("(", "[") for word in place.after[:1])


def _is_known(sentence: str, place: Place) -> bool:
    """Tells whether the sentence has used the term before, or defines it."""
    term, after = place.words[place.stop - 1].key, place.after
    if any(word.key.startswith(term.removesuffix("s")) for word in place.before):
        return True
    is_subject = place.start < 3 and any(word.key in ("is", "are") for word in after[:1])
    defines = any(word.tag == "DT" for word in after[1:2]) or any(word.role == "attr" for word in after[:6])
    return (is_subject and defines) or term in explained_terms(sentence)


def _replace(sentence: str, place: Place, rule: LexiconRule) -> tuple[int, int, str] | None:
    first, end = place.words[place.start], place.words[place.stop - 1].end
    if rule.simple == DROP:
        return _drop(place)
    simple = _inflect(place, rule)
    if simple is None or simple == sentence[first.start : end].lower() or _repeats(place, simple, _NEAR):
        return None
    if rule.kind in ("noun", "mass") and place.words[place.stop - 1].key in explained_terms(sentence):
        return None
    if (
        place.start
        and place.words[place.start - 1].key in ("a", "an")
        and place.words[place.start - 1].text != "A" * (place.start > 1)
    ):
        article, old = article_for(simple), place.words[place.start - 1]
        if article != old.key:
            first, simple = old, f"{article} {simple}"
    if first.text[0].isupper():
        if simple[0].isdigit():
            return None
        if simple in ("but", "so", "and") and sentence[end : end + 1] == ",":
            end += 1
        simple = simple[0].upper() + simple[1:]
    return first.start, end, simple


def _inflect(place: Place, rule: LexiconRule) -> str | None:
    if rule.kind == "verb":
        if place.is_passive and rule.simple.split()[0] in ("be", "have", "go", "come", "happen"):
            return None
        if place.is_passive and rule.simple == "get":
            return None
        return _inflect_verb(place, rule.simple)
    if rule.kind == "noun":
        return forms.inflect_noun(rule.simple, plural=place.tag == "NNS")
    return rule.simple


def _inflect_verb(place: Place, simple: str) -> str | None:
    """Past and participle are often spelled alike on the hard side alone, and the tagger may confuse them."""
    word = place.words[place.start]
    inflected = forms.inflect_verb(simple, place.tag, word.key)
    other = {"VBD": "VBN", "VBN": "VBD"}.get(place.tag)
    if other and inflected != forms.inflect_verb(simple, other, word.key):
        is_joined = word.role.startswith("conj") or any(own.tag == "CC" for own in place.before[:1])
        is_sure = load_tagger().probability(word, place.tag) >= _SURE
        if is_joined or not (is_sure or (place.tag == "VBD" and _lacks_auxiliary(place.words, place.start))):
            return None
    return inflected


def _drop(place: Place) -> tuple[int, int, str] | None:
    """Takes out padding with its commas. The word after it gets the capital or the article's agreement."""
    first, before, after = place.words[place.start], place.before, place.after
    closes = (bool(after) and after[0].key == ",") or place.words[place.stop - 1].key == ","
    rest = after[1:] if after and after[0].key == "," else after
    if not before:
        if len(rest) < 3 or not rest[0].key[0].isalnum():
            return None
        word = rest[0].text
        return (
            first.start,
            rest[0].end,
            word[0].upper() + word[1:] if word.islower() and first.text[0].isupper() else word,
        )
    if before[0].key == "," or closes or before[0].key in "([":
        return None
    if before[0].key in ("a", "an") and after and article_for(after[0].text) != before[0].key:
        return None
    return before[0].end, place.words[place.stop - 1].end, ""


def _repeats(place: Place, simple: str, reach: int) -> bool:
    """Tells whether a word that the edit brings in stands within `reach` words of it already."""
    hard = {word.key for word in place.words[place.start : place.stop]}
    new = keys(simple)
    added = [word for word in new if word not in hard]
    if not added:
        return False
    before, after = place.before, place.after
    if (before and before[0].key == new[0]) or (after and after[0].key == new[-1]):
        return True
    lemmas = {
        lemma
        for word in added
        if word.isalpha() and not is_function_word(word)
        for lemma in forms.possible_lemmas(word)
    }
    if lemmas.isdisjoint(place.lemmas):
        return False
    near = [*before[:reach], *after[:reach]]
    return any(not lemmas.isdisjoint(forms.possible_lemmas(word.key)) for word in near)


def _context(place: Place, rule: LexiconRule, head: Tagged, simple: list[str]) -> dict[str, str]:
    previous, following = (side[0] if side else None for side in (place.before, place.after))
    length = place.stop - place.start
    narrowed = any(condition.startswith("only ") for condition in rule.conditions)
    return {
        "class": rule.kind + (" explained" if rule.explains else ""),
        "holds": ("always" if rule.always else "sense") + (" where listed" if narrowed else ""),
        "tag": place.tag + (" passive" if place.is_passive else ""),
        "role": head.role,
        "previous": previous.key if previous else "",
        "next": following.key if following else "",
        "previous_tag": previous.tag if previous else "",
        "next_tag": following.tag if following else "",
        "previous_role": previous.role if previous else "",
        "shape": f"{min(length, 3)} to {min(len(simple), 3)}",
        "echo": str(_repeats(place, " ".join(simple), len(place.words))),
    }
