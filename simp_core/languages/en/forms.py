"""The inflected forms of a lexicon's verbs and nouns, on both sides of a rule."""

import re
from functools import lru_cache

from simp_core.languages.en.dictionaries import inflections_of, lemmas_of

VERB_TAGS = ("VB", "VBP", "VBZ", "VBD", "VBN", "VBG")
NOUN_TAGS = ("NN", "NNS")
MODALS = frozenset(["can", "cannot", "could", "may", "might", "must", "shall", "should", "will", "would"])
_BE = {
    "VB": ("be",),
    "VBP": ("are", "am"),
    "VBZ": ("is",),
    "VBD": ("was", "were"),
    "VBN": ("been",),
    "VBG": ("being",),
}
# Where the dictionary's first choice is rare, or right in only one country.
_PREFERRED = {
    ("get", "VBN"): "got",
    ("show", "VBN"): "shown",
    ("fit", "VBD"): "fitted",
    ("fit", "VBN"): "fitted",
    ("lie", "VBD"): "lay",
    ("lie", "VBN"): "lain",
    ("person", "NNS"): "people",
}
# Britain doubles the last letter before an ending, and America does not. We cannot tell which the text wants.
_SPELLED_TWO_WAYS = frozenset(
    ["cancel", "label", "level", "model", "signal", "total", "travel", "fuel", "equal"]
)
_ADVERB = re.compile(
    r"(?!(?:app|re|rep|supp|multip|imp|comp|f|ral|bul|tal)ly$)\w+ly|often|still|better|never|always|just"
)
_ENDING = re.compile(r"(.{2,}?)(ies|ied|ing|ed|es|s)$")
_BASE_ENDINGS = {
    "ies": ("y", "ie"),
    "ied": ("y",),
    "ing": ("", "e"),
    "ed": ("", "e"),
    "es": ("", "e", "is"),
    "s": ("",),
}
_AFTER_HEAD = frozenset(["of", "in", "on", "to", "for", "with", "at", "from", "by", "who", "that", "about"])


@lru_cache(maxsize=100_000)
def forms(lemma: str, kind: str) -> dict[str, tuple[str, ...]]:
    """Gives the spellings of a VERB or NOUN under each of its tags, the usual one first."""
    if (lemma, kind) == ("be", "VERB"):
        return _BE
    prefix, hyphen, last = lemma.rpartition("-")
    listed = inflections_of(last, kind) or _regular(last, kind)
    found = {tag: tuple(prefix + hyphen + form for form in listed[tag]) for tag in listed}
    if kind == "VERB":
        found = {"VBN": found.get("VBD", ()), **found, "VB": (lemma,), "VBP": (lemma,)}
    else:
        # The dictionary lists a noun that can be uncountable as its own plural.
        plurals = sorted(found.get("NNS", ()), key=lambda form: form == lemma)
        found = {"NN": (lemma,), "NNS": tuple(plurals)}
    for tag in found:
        if preferred := _PREFERRED.get((lemma, tag)):
            found[tag] = (preferred, *found[tag])
    return found


def _regular(lemma: str, kind: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    guessed: dict[str, tuple[str, ...]] = lemminflect.getAllInflectionsOOV(lemma, kind)
    return guessed


@lru_cache(maxsize=50_000)
def possible_lemmas(word: str) -> frozenset[str]:
    """Gives the word and all that it may be a form of. Some of the guesses are no words."""
    lemmas = {word, *(lemma for own in lemmas_of(word).values() for lemma in own)}
    if len(lemmas) == 1 and (stem := _ENDING.fullmatch(word)):
        lemmas |= {stem[1] + ending for ending in _BASE_ENDINGS[stem[2]]}
    return frozenset(lemmas)


@lru_cache(maxsize=100_000)
def word_classes(word: str) -> frozenset[str]:
    """Gives the parts of speech that the dictionary has for a spelling."""
    return frozenset(lemmas_of(word))


def noun_head(words: list[str]) -> int:
    """Gives the place of the word that shows the number: "conflict" in "conflict of interest"."""
    return next(
        (place - 1 for place, word in enumerate(words) if place and word in _AFTER_HEAD), len(words) - 1
    )


def inflect_verb(phrase: str, tag: str, old: str) -> str | None:
    """Gives the phrase in the form that the hard verb `old` had, or None if it has no such form."""
    verb, space, rest = phrase.partition(" ")
    if rest and _ADVERB.fullmatch(verb):
        inflected = inflect_verb(rest, tag, old)
        return inflected and f"{verb} {inflected}"
    if tag != "VB" and re.search(r" (?:and|or) ", phrase):
        return None  # It may hold a second verb.
    if tag == "VBG" and rest.partition(" ")[0].endswith("ing"):
        return None  # "Starting using".
    if tag in ("VBD", "VBN", "VBG") and verb in _SPELLED_TWO_WAYS:
        return None
    if verb in MODALS:
        return phrase if tag in ("VBP", "VBZ") else None
    if verb == "be" and old in _BE[tag]:
        return old + space + rest
    if verb == "be" and tag in ("VBD", "VBP"):
        return None  # The choice between "was" and "were", or "am" and "are", needs the subject.
    spellings = forms(verb, "VERB").get(tag)
    return spellings[0] + space + rest if spellings else None


def inflect_noun(phrase: str, *, plural: bool) -> str | None:
    """A phrase may give its own plural after a slash."""
    singular, _, own_plural = phrase.partition(" / ")
    if not plural or own_plural:
        return own_plural if plural else singular
    words = singular.split()
    head = noun_head(words)
    plurals = forms(words[head], "NOUN")["NNS"]
    return " ".join([*words[:head], plurals[0], *words[head + 1 :]]) if plurals else None
