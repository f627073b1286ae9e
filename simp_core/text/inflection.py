"""English word forms, named by their Penn tags."""

import re
from collections.abc import Iterator
from functools import lru_cache

_VOWEL_SOUND = re.compile(r"(?!uni[^dmn]|u[bcfklrstv][aeiou]|eu|ewe|once\b|one\b)[aeiou8]|hour|hon[eo]|heir")
# Which word of a phrase bends, and into which forms.
_BENDING = {"VERB": (0, ("VBZ", "VBD", "VBN", "VBG")), "NOUN": (-1, ("NNS",))}
_BEFORE_NOUNS = {"a", "an", "the", "my", "your", "his", "its", "our", "their", "every"}
_BEFORE_VERBS = {"i", "we", "he", "she", "they", "could", "would", "shall", "should", "must", "cannot"}


def article_for(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase.lower()) else "a"


@lru_cache(maxsize=500_000)
def tags(word: str) -> frozenset[str]:
    """Every tag that the word can have. None, for a word that the dictionary lacks."""
    import lemminflect

    return frozenset(
        tag
        for kind, lemmas in lemminflect.getAllLemmas(word).items()
        for lemma in lemmas
        for tag, forms in _forms(lemma, kind).items()
        if word in forms
    )


def _forms(lemma: str, kind: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    forms: dict[str, tuple[str, ...]] = lemminflect.getAllInflections(lemma, kind)
    # The dictionary leaves out a participle that is spelled like the past.
    return {"VBN": forms["VBD"], **forms} if "VBD" in forms else forms


def all_forms(lemma: str) -> set[str]:
    import lemminflect

    return {lemma, *(form for forms in lemminflect.getAllInflections(lemma).values() for form in forms)}


def forms_clash(hard: str, simple: str, category: str | None) -> bool:
    """Whether two words are of one class but never in the same form, like "commenced" and "start"."""
    old, new = tags(hard), tags(simple)
    if category and category in old:
        old = frozenset([category])
    return not old & new and bool({tag[:2] for tag in old} & {tag[:2] for tag in new})


def inflect_both(hard: str, simple: str) -> Iterator[tuple[str, str, str]]:
    """The other forms of two phrases that are both in their base form, each pair with its tag."""
    for kind, (head, wanted) in _BENDING.items():
        phrases = hard.split(), simple.split()
        old, new = (_forms(phrase[head], kind) for phrase in phrases)
        for tag in wanted:
            if tag in old and tag in new:
                phrases[0][head], phrases[1][head] = old[tag][0], new[tag][0]
                if " ".join(phrases[0]) != hard:
                    yield " ".join(phrases[0]), " ".join(phrases[1]), tag


def may_follow(category: str | None, previous: str) -> bool:
    """False where the word before rules the category out: a verb after "the", a noun after "they"."""
    if category in ("VB", "VBP", "VBZ", "VBD"):
        return previous not in _BEFORE_NOUNS
    return category not in ("NN", "NNS") or previous not in _BEFORE_VERBS
