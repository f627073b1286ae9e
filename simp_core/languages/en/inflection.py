"""English word forms, named by their Penn tags."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from simp_core.languages.en.dictionaries import inflections_of, lemmas_of
from simp_core.languages.en.frequency import is_function_word

# Beginnings that leave no doubt about the first sound.
_PLAIN_CONSONANT = re.compile("[b-df-gj-np-tv-wz][a-z]|(?!heir|hon|hour)(?:h|y|us)[aeiou]|uni[cfqtv]")
_PLAIN_VOWEL = re.compile("(?!e[uw]|on[ce])[aeio][a-z]|up|un[b-hj-z]")
_AFTER_HEADS = {"of", "in", "for", "on", "with", "without", "to", "from", "by", "at", "who", "that", "which"}
_PARTICLES = {"up", "down", "out", "off", "back", "away", "over", "again", "sure", "place", "part", "rid"}
_BEFORE_NOUNS = {"a", "an", "the", "my", "your", "his", "its", "our", "their", "every"}
_BEFORE_VERBS = {"i", "we", "he", "she", "they", "could", "would", "shall", "should", "must", "cannot"}
_AUXILIARY = re.compile(r"(?:have|has|had|is|are|was|were)(?:n't)?|having|am|be|been|being|gets?|got|\w+'ve")
_BEFORE_PLURALS = {
    *_BEFORE_NOUNS,
    "these",
    "those",
    "all",
    "many",
    "some",
    "any",
    "no",
    "of",
    "for",
    "with",
    "in",
}
_ADVERB = re.compile(r"\w+ly|not|never|also|already|just|now|still|often|always|then|all|yet|since")


def article_for(phrase: str) -> str:
    word = phrase.lstrip('"“‘( ').partition(" ")[0]
    if not word or _PLAIN_CONSONANT.match(word):
        return "a"
    # Importing inflect takes over a second, which most runs need not pay.
    return "an" if _PLAIN_VOWEL.match(word) else _article_by_sound(word)


@lru_cache(maxsize=50_000)
def _article_by_sound(word: str) -> str:
    import inflect

    engine = inflect.engine()
    if digits := re.match(r"\d{1,9}", word):
        word = str(engine.number_to_words(digits[0]))
    elif word.isupper() and tags(word.lower()):
        word = word.lower()  # A word in capitals is not spelled out.
    return engine.a(word).partition(" ")[0]


def with_right_articles(text: str, source: str) -> str:
    """Mends each "a" or "an" that stands before another word than in the source."""
    return re.sub(
        r"(?<= )an? ([a-z]{2,})",
        lambda found: found[0] if f" {found[0]}" in source else f"{article_for(found[1])} {found[1]}",
        text,
    )


@lru_cache(maxsize=500_000)
def tags(word: str) -> frozenset[str]:
    """Every tag that the word can have. None, for a word that the dictionary lacks."""
    return frozenset(
        tag
        for kind, lemmas in lemmas_of(word).items()
        for lemma in lemmas
        for tag, forms in _forms(lemma, kind).items()
        if word in forms
    )


@lru_cache(maxsize=500_000)
def _forms(lemma: str, kind: str) -> dict[str, tuple[str, ...]]:
    forms: dict[str, tuple[str, ...]] = inflections_of(lemma, kind)
    # The dictionary leaves out a participle that is spelled like the past.
    return {"VBN": forms["VBD"], **forms} if "VBD" in forms else forms


def _guess(lemma: str, kind: str) -> dict[str, tuple[str, ...]]:
    """Regular forms, for a word that the dictionary lacks altogether."""
    import lemminflect

    known = tags(lemma) or not re.fullmatch("[a-z]{4,}", lemma) or is_function_word(lemma)
    return {} if known else lemminflect.getAllInflectionsOOV(lemma, kind)


def all_forms(lemma: str) -> set[str]:
    return {lemma, *(form for forms in inflections_of(lemma).values() for form in forms)}


def forms_clash(hard: str, simple: str, category: str | None) -> bool:
    """Whether two words are of one class but never in the same form, like "commenced" and "start"."""
    old, new = tags(hard), tags(simple)
    if category and category in old:
        old = frozenset([category])
    return not old & new and bool({tag[:2] for tag in old} & {tag[:2] for tag in new})


def inflect_both(hard: str, simple: str) -> Iterator[tuple[str, str, str]]:
    """The other forms of two phrases that are both in their base form, each pair with its tag."""
    old, new = hard.split(), simple.split()
    yield from _conjugate_both(old, new)
    # An article shows that a phrase is a noun, and does not go with its plural.
    new = new[1:] if len(new) > 1 and new[0] in ("a", "an") else new
    if not any(_may_be_noun(words) for words in (old, new)):
        return
    plurals = _plural(old), _plural(new)
    if plurals[0] and plurals[1] and plurals[0] != hard:
        yield plurals[0], plurals[1], "NNS"


def _conjugate_both(old: list[str], new: list[str]) -> Iterator[tuple[str, str, str]]:
    hard_forms, simple_forms = _forms(old[0], "VERB"), _forms(new[0], "VERB")
    if not hard_forms and not simple_forms:
        return
    only_verb = bool(hard_forms) and not _forms(old[0], "NOUN")
    if not only_verb and (_is_compound(old) or _is_compound(new)):
        return
    hard_forms = hard_forms or _guess(old[0], "VERB")
    simple_forms = simple_forms or _guess(new[0], "VERB")
    for tag in ("VBZ", "VBD", "VBN", "VBG"):
        if tag in hard_forms and tag in simple_forms and hard_forms[tag][0] != old[0]:
            yield " ".join([hard_forms[tag][0], *old[1:]]), " ".join([simple_forms[tag][0], *new[1:]]), tag


def _is_compound(words: list[str]) -> bool:
    """Tells whether a phrase is a noun though it starts with what could be a verb: "blood thinner"."""
    if len(words) < 2 or not _forms(words[0], "NOUN"):
        return False
    return words[1] == "of" or not (words[1] in _PARTICLES or is_function_word(words[1]))


def _head(words: list[str]) -> int:
    """Gives the place of the noun that takes the plural: "powers of attorney", "blood thinners"."""
    before_prepositions = (place for place, word in enumerate(words[1:-1]) if word in _AFTER_HEADS)
    return next(before_prepositions, len(words) - 1)


def _may_be_noun(words: list[str]) -> bool:
    return bool(_forms(words[_head(words)], "NOUN")) or _is_compound(words)


def _plural(words: list[str]) -> str | None:
    head = _head(words)
    word = words[head]
    if known := _forms(word, "NOUN").get("NNS"):
        plural = known[0]
    elif word.isupper() or (word.endswith("er") and _is_compound(words)):
        plural = f"{word}s"
    elif not re.fullmatch("[a-z]{2,}", word) or tags(word) or is_function_word(word):
        return None
    elif re.search("(?:[sxz]|[cs]h)$", word):
        plural = f"{word}es"
    else:
        plural = re.sub("(?<=[^aeiou])y$", "ie", word) + "s"
    return " ".join([*words[:head], plural, *words[head + 1 :]])


def is_common_word(word: str) -> bool:
    """Tells whether a word in lower case is in the dictionary, which holds no names."""
    return bool(tags(word)) or is_function_word(word)


def may_follow(category: str | None, previous: str) -> bool:
    """False where the word before rules the category out: a verb after "the", a noun after "they"."""
    if category in ("VB", "VBP", "VBZ", "VBD"):
        return previous not in _BEFORE_NOUNS
    return category not in ("NN", "NNS") or previous not in _BEFORE_VERBS


def likeliest_tag(possible: Sequence[str], before: Sequence[str]) -> str:
    """Past or participle, and plural or verb, by the words before."""
    previous = next((word for word in reversed(before) if not _ADVERB.fullmatch(word)), "")
    # In a question the subject stands between the two: "Have you begun?"
    asked = previous in _BEFORE_VERBS | {"you", "it"} and _AUXILIARY.fullmatch("".join(before[-2:-1]))
    participle = asked or _AUXILIARY.fullmatch(previous) or previous in _BEFORE_NOUNS or not previous
    plural = previous in _BEFORE_PLURALS or not previous.isalpha()
    liked = ("VBN" if participle else "VBD", "NNS" if plural else "VBZ")
    return next((tag for tag in liked if tag in possible), possible[0])


def is_noun_for_verb(hard: str, simple: str, before: Sequence[str]) -> bool:
    """As in "your address", where the simple word is "discuss"."""
    if not simple or not before or before[-1] not in _BEFORE_NOUNS:
        return False
    new = tags(simple.split()[0])
    return bool(tags(hard) & {"NN", "NNS"}) and bool(new) and new <= {"VB", "VBP", "VBZ"}
