"""English words that a small model takes for one another, though they say opposite things."""

import re
from functools import lru_cache
from itertools import product

_OPPOSITES = [
    (
        r"must|shall|should|requir\w+|oblig\w+|needs?|needed|ha(?:ve|s|d) to|mandatory|compulsory|exempt\w*",
        r"may|might|can|cannot|could|allow\w*|permit\w*|(?:un)?able|entitled|(?:in)?eligible|prohibit\w+",
    ),
    (
        r"increas\w+|ris(?:e|es|en|ing)|rose|rais\w+|higher|highest|gr[eo]w\w*|(?:go|goes|went|gone) up",
        r"decreas\w+|declin\w+|reduc\w+|f[ae]ll\w*|lower\w*|lowest|drop\w*|(?:go|goes|went|gone) down",
    ),
    (r"improv\w+|better|best|recover\w*", r"wors\w+|deteriorat\w+"),
    (r"more|most|exceed\w*|above|over|maximum|excess\w*", "less|fewer|least|below|under|minimum"),
    (r"before|prior|earlier|previous\w*|preced\w+", r"after\w*|later|subsequent\w*|following"),
    (r"permanent\w*|forever|for good|always", r"temporar\w+|for a while|for a short time|sometimes"),
    (r"b(?:uy|ought)\w*|purchas\w+", r"s(?:ell|old)\w*|sales?|vendors?"),
    (r"start\w*|beg[aiu]n\w*|commenc\w+", r"end(?:s|ed|ing)?|stop\w*|finish\w*|ceas\w+|terminat\w+"),
    (r"accept\w*|approv\w+|agree\w*", r"reject\w*|refus\w+|den(?:y|ies|ied)|disagree\w*"),
    (r"w[io]n|wins|winning|gain\w*", "los(?:e|es|t|ing|s)"),
    (r"(?:re)?open(?:s|ed|ing)?", r"clos(?:es|ed|ing|ure)|shuts?"),
    (r"doubl(?:e|es|ed|ing)", r"halv(?:e|es|ed|ing)"),
    ("average", "total"),
]
_SIDES = [[re.compile(rf"\b(?:{side})\b") for side in pair] for pair in _OPPOSITES]
# The same sides, with each phrase broken into its words. No space may stand inside a group.
_SIDE_WORDS = [[re.compile(side.replace(" ", "|")) for side in pair] for pair in _OPPOSITES]
_ANY_SIDE_WORD = re.compile("|".join(side.pattern for pair in _SIDE_WORDS for side in pair))
_WORD = re.compile(r"\w+")


def swaps_opposites(source: str, output: str) -> bool:
    """Whether the source has only one side of a pair, and the output only the other."""
    source, output = source.lower(), output.lower()
    # Few texts have words of both sides of a pair, so few need to be searched.
    touched = {side for word in set(_WORD.findall(f"{source} {output}")) for side in _sides_with(word)}
    for pair, sides in enumerate(_SIDES):
        if (pair, 0) in touched and (pair, 1) in touched:
            old = [bool(side.search(source)) for side in sides]
            if sum(old) == 1 and [not side.search(output) for side in sides] == old:
                return True
    return False


@lru_cache(maxsize=50_000)
def _sides_with(word: str) -> tuple[tuple[int, int], ...]:
    """Gives the pair and the side of each entry that the word is, or is a part of."""
    if not _ANY_SIDE_WORD.fullmatch(word):
        return ()
    sides = product(range(len(_SIDE_WORDS)), (0, 1))
    return tuple((pair, side) for pair, side in sides if _SIDE_WORDS[pair][side].fullmatch(word))
