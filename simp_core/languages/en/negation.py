"""Negation in English: by a word of its own, or inside one."""

import re

from simp_core.languages.en.frequency import rarity
from simp_core.languages.tokens import words

_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|nowhere|neither|nor|cannot|without)\b(?!\. ?\d)|n['’]t\b"
    r"|\b(?:un(?:less|able|likely|known|safe|suitable|available|necessary|lawful)|impossible|illegal"
    r"|in(?:eligible|valid|sufficient)|prohibited|forbidden|contraindicated|lack(?:s|ed|ing)?)\b"
    r"|\b(?:fail(?:s|ed|ure|ing)?|refus(?:es?|ed|ing)) to\b"
)
_IMPLIED = re.compile(
    r"\b(?:\w{3,}less(?:ly)?|non\b|exempt|refrain\w*|absen(?:t|ce)|devoid|deficient|avoid(?:s|ed)?|reluctant"
    r"|den(?:y|ies|ied)|exclud\w+|omit\w*|ceased?|barred|banned|seldom|regardless|irrespective|optional"
    r"|(?:rather than|instead of|far from|free (?:of|from)|yet to|declined to|fail(?:s|ed)?))\b"
)
_PREFIXED = re.compile(r"(?:un(?!der)|non|dis|in|im(?=[mp])|il(?=l)|ir(?=r))([a-z]{4,})")
# What is left of "important" or "uniform" without its prefix is rarer than this.
_RAREST_STEM = 6.5


def negations(text: str, *, ambiguous: bool = False) -> int:
    """With `ambiguous`, words that a rewrite may put either way count too, such as "unusual"."""
    text = text.lower()
    found = _NEGATION.findall(text)
    count = len(found) - ("neither" in found) * found.count("nor")
    if not ambiguous:
        return count
    rest = _NEGATION.sub(" ", text)
    return count + len(_IMPLIED.findall(rest)) + len(negated_stems(words(rest)))


def negated_stems(sentence: list[str]) -> list[str]:
    """Such as "clear" for "unclear"."""
    stems = (match[1] for word in sentence if (match := _PREFIXED.fullmatch(word)))
    return [stem for stem in stems if rarity(stem) < _RAREST_STEM]
