"""Where a long English sentence can become two that each stand alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from simp_core.languages.en.closed import ClosedWords
from simp_core.languages.en.tagger import Tagged
from simp_core.languages.suggestions import Suggestion

_FEWEST_WORDS = 18
_FEWEST_IN_A_HALF = 6
_FINITE = ("VBZ", "VBP", "VBD", "MD")
# Each word that joins two clauses, and what starts the second sentence in its place.
_JOINING = {
    "and": "",
    "so": "So",
    "because": "This is because",
    **dict.fromkeys(("but", "yet", "although", "though", "whereas", "while"), "But"),
}
_WITHOUT_COMMA = ("and", "but")
_CONNECTIVE = re.compile("however|therefore|thus|instead|otherwise|consequently|furthermore|moreover|hence")
# The reach of these may run past the place of a split.
_REACHING = re.compile(
    r"\b(?:if|unless|whether|when|whenever|where|until|provided|either|only|suppose|imagine|assum\w+|that"
    r"|because|since|so|how|why|between"
    r"|sa(?:y|ys|id)|told|according to|argu\w+|claim\w*|believ\w+|th(?:ink|ought)\w*|suggest\w*)\b",
    re.IGNORECASE,
)
_LATE_REPORT = re.compile(r"\b(?:sa(?:ys|id)|according to|add(?:s|ed)|explain(?:s|ed))\b[^,]*$")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|cannot)\b|n['’]t\b")


class _Halves(NamedTuple):
    """The words on each side of a possible split, without the `mark` between them, which may be empty."""

    left: Sequence[Tagged]
    mark: str
    right: Sequence[Tagged]
    before: str


class _Split(NamedTuple):
    """`opening` starts the second sentence, in place of the first `used` words of the right half."""

    name: str
    opening: str
    used: int


def find_splits(sentence: str, words: Sequence[Tagged], closed: ClosedWords) -> Iterator[Suggestion]:
    is_prose = sentence.endswith(".") and sentence[0].isupper()
    if not is_prose or _length(words) < _FEWEST_WORDS:
        return
    depth = 0
    for place, word in enumerate(words[1:-3], 1):
        depth += (word.key in "([") - (word.key in ")]")
        if word.key == ":":
            return
        is_mark = word.key in (",", ";") and words[place + 1].start > word.end
        is_bare = word.key in _WITHOUT_COMMA and word.role == "cc-main" and words[place - 1].key[0].isalnum()
        if not (is_mark or is_bare) or depth or place in closed:
            continue
        left, right = words[:place], words[place + is_mark :]
        if min(_length(left), _length(right)) < _FEWEST_IN_A_HALF or not _has_main_clause(left):
            continue
        halves = _Halves(left, word.key * is_mark, right, sentence[: word.start])
        split = _at_semicolon(halves) if word.key == ";" else _between_clauses(halves) or _at_aside(halves)
        if split and not _LATE_REPORT.search(sentence):
            yield _suggestion(halves, split)


def _at_semicolon(halves: _Halves) -> _Split | None:
    left, _, right, _ = halves
    if any(word.key == ";" for word in (*left, *right)) or right[0].tag == "CC" or right[0].key == "provided":
        return None
    clause = right[2:] if _CONNECTIVE.fullmatch(right[0].key) and right[1].key == "," else right
    return _Split(";", "", 0) if _opens_clause(clause) else None


def _between_clauses(halves: _Halves) -> _Split | None:
    left, mark, right, before = halves
    joining = right[0].key
    if joining not in _JOINING or _REACHING.search(before) or not _opens_clause(right[1:]):
        return None
    if (
        right[1].key == "that"
        or right[1].key[0].isdigit()
        or left[-1].tag in ("IN", "CC")
        or (joining == "because" and _NEGATION.search(before))
    ):
        return None
    if joining == "and" and any(word.key == "," for word in left[-6:]):
        return None  # It may end a list.
    return _Split(f"{mark} {joining}".strip(), _JOINING[joining], 1)


def _at_aside(halves: _Halves) -> _Split | None:
    """A clause with "which", or a list after "including", that runs to the end of the sentence."""
    left, _, right, _ = halves
    if any(word.role == "ROOT" or word.key == ";" for word in right):
        return None
    commas = sum(word.key == "," for word in right)
    if right[0].key == "which" and not commas and not left[-1].tag.startswith("NNP"):
        verb = right[2] if right[1].tag == "RB" else right[1]
        if verb.tag == "VBP" or verb.key == "were":
            return _Split(", which", "These", 1)
        if verb.tag == "VBZ" or (verb.tag in _FINITE and left[-1].tag != "NNS"):
            return _Split(", which", "This", 1)
    if right[0].key == "including" and right[1].tag not in ("IN", "TO", "RB", "WRB"):
        resumes = any(
            word.key == "," and after.tag in ("IN", "TO", "VB", "VBN") for word, after in pairwise(right)
        )
        if not resumes and not any(word.tag in _FINITE for word in right):
            is_past = next(word.tag for word in left if word.tag in _FINITE) == "VBD"
            if left[-1].tag == "NNS":
                return _Split(", including", "These included" if is_past else "These include", 1)
            return _Split(", including", "This included" if is_past else "This includes", 1)
    return None


def _suggestion(halves: _Halves, split: _Split) -> Suggestion:
    left, _, right, before = halves
    name, opening, used = split
    if not opening:
        # Where nothing is put in, the next word needs a capital.
        first = right[used].text
        opening = first[0].upper() + first[1:] if first.islower() else first
        used += 1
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
        "negated": str(bool(_NEGATION.search(before))),
        "reached": str(bool(_REACHING.search(before))),
    }
    measures = {"shorter_half": min(_length(left), _length(right), 20) / 10}
    rule = f"{name} -> . {split.opening}".rstrip()
    return Suggestion(left[-1].end, right[used - 1].end, f". {opening}", rule, "split", context, measures)


def _length(words: Sequence[Tagged]) -> int:
    return sum(word.key[0].isalnum() for word in words)


def _has_main_clause(words: Sequence[Tagged]) -> bool:
    roles = {word.role for word in words}
    has_subject = "nsubj" in roles or "nsubj-main" in roles
    return has_subject and bool(roles & {"ROOT", "ccomp"}) and any(word.tag in _FINITE for word in words)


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
