"""Where a long English sentence can become two that each stand alone."""

import re
from collections.abc import Iterator, Sequence

from simp_core.languages.en.tagger import Tagged
from simp_core.languages.suggestions import Suggestion

_FEWEST_WORDS, _FEWEST_IN_A_HALF = 20, 6
_FINITE = ("VBZ", "VBP", "VBD", "MD")
# What follows the comma, and what starts the second sentence in its place.
_JOINING = {
    "and": "",
    "but": "But",
    "so": "So",
    "yet": "But",
    "although": "But",
    "whereas": "But",
    "while": "But",
    "though": "But",
    "because": "This is because",
}
_CONNECTIVES = frozenset(
    [
        "however",
        "therefore",
        "thus",
        "instead",
        "otherwise",
        "consequently",
        "furthermore",
        "moreover",
        "hence",
    ]
)
# The reach of these may run past the place of a split.
_REACHING = re.compile(
    r"\b(?:if|unless|whether|when|whenever|where|until|provided|either|only|suppose|imagine|assum\w+|that"
    r"|sa(?:y|ys|id)|told|according to|argu\w+|claim\w*|believ\w+|th(?:ink|ought)\w*|suggest\w*|between)\b",
    re.IGNORECASE,
)
_LATE_REPORT = re.compile(r"\b(?:sa(?:ys|id)|according to|add(?:s|ed)|explain(?:s|ed))\b[^,]*$")
_SURE_NEGATION = re.compile(r"\b(?:not|no|never|neither|cannot)\b|n['’]t\b")


def find_splits(sentence: str, words: Sequence[Tagged], closed: Sequence[bool]) -> Iterator[Suggestion]:
    if _length(words) < _FEWEST_WORDS or not sentence.endswith(".") or not sentence[0].isupper():
        return
    if _LATE_REPORT.search(sentence):
        return
    depth = 0
    for place, word in enumerate(words[:-3]):
        depth += (word.key in "([") - (word.key in ")]")
        if word.key == ":":
            return
        if word.key not in ",;" or depth or closed[place] or words[place + 1].start == word.end:
            continue
        left, right = words[:place], words[place + 1 :]
        if min(_length(left), _length(right)) < _FEWEST_IN_A_HALF or not _has_main_clause(left):
            continue
        find = _at_semicolon if word.key == ";" else _at_comma
        if found := find(sentence, left, right):
            name, opening, used = found
            yield _suggestion(sentence, word, left, right, name, opening, used)


def _at_semicolon(
    sentence: str, left: Sequence[Tagged], right: Sequence[Tagged]
) -> tuple[str, str, int] | None:
    """Gives the split's name, the new opening words, and how many words of `right` they replace."""
    if sentence.count(";") > 1 or right[0].key in ("and", "or", "nor", "provided", "except"):
        return None
    clause = right[2:] if right[0].key in _CONNECTIVES and right[1].key == "," else right
    return (";", "", 0) if _opens_clause(clause) else None


def _at_comma(sentence: str, left: Sequence[Tagged], right: Sequence[Tagged]) -> tuple[str, str, int] | None:
    joining, following = right[0].key, right[1]
    if joining in _JOINING:
        if (
            _REACHING.search(sentence, 0, left[-1].end)
            or following.key == "that"
            or not _opens_clause(right[1:])
        ):
            return None
        if joining == "because" and _SURE_NEGATION.search(sentence, 0, left[-1].end):
            return None
        return f", {joining}", _JOINING[joining], 1
    if any(word.role == "ROOT" for word in right):
        return None
    if joining == "which" and not any(word.key in (",", ";") for word in right):
        verb = right[2] if following.tag == "RB" else following
        if verb.tag in _FINITE:
            plural = verb.tag == "VBP" or verb.key == "were"
            return ", which", "These" if plural else "This", 1
    if joining == "including" and not any(word.tag in _FINITE for word in right):
        tense = next(word.tag for word in left if word.tag in _FINITE)
        return ", including", "This included" if tense == "VBD" else "This includes", 1
    return None


def _suggestion(
    sentence: str,
    mark: Tagged,
    left: Sequence[Tagged],
    right: Sequence[Tagged],
    name: str,
    opening: str,
    used: int,
) -> Suggestion:
    shown = f"{name} -> . {opening}".rstrip()
    if not opening:
        # Where nothing is put in, the next word needs a capital.
        first = right[used].text
        opening, used = first[0].upper() + first[1:] if first.islower() else first, used + 1
    context = {
        "class": name,
        "previous_tag": left[-1].tag,
        "next": right[1].key,
        "next_tag": right[1].tag,
        "first_tag": left[0].tag,
        "commas_before": str(min(3, sum(word.key == "," for word in left))),
        "commas_after": str(min(2, sum(word.key == "," for word in right))),
        "verbs_before": str(min(3, sum(word.tag in _FINITE for word in left))),
        "verbs_after": str(min(3, sum(word.tag in _FINITE for word in right))),
        "role": right[0].role,
        "negated": str(bool(_SURE_NEGATION.search(sentence, 0, mark.start))),
        "reached": str(bool(_REACHING.search(sentence, 0, mark.start))),
    }
    measures = {"shorter_half": min(_length(left), _length(right), 20) / 10}
    return Suggestion(mark.start, right[used - 1].end, f". {opening}", shown, "split", context, measures)


def _length(words: Sequence[Tagged]) -> int:
    return sum(word.key[0].isalnum() for word in words)


def _has_main_clause(words: Sequence[Tagged]) -> bool:
    roles = {word.role for word in words}
    return (
        bool(roles & {"ROOT", "ccomp"})
        and any(word.tag in _FINITE for word in words)
        and bool(roles & {"nsubj", "nsubj-main"})
    )


def _opens_clause(words: Sequence[Tagged]) -> bool:
    """Tells whether a subject and its finite verb come before anything that would make a clause depend."""
    has_subject = False
    for word in words:
        if word.tag in _FINITE:
            return has_subject
        if word.tag.startswith("W") or word.role.startswith("mark") or word.key in (",", ";", "("):
            return False
        has_subject = has_subject or word.role.startswith("nsubj")
    return False
