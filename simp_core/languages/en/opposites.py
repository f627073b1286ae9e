"""English words that a small model takes for one another, though they say opposite things."""

import re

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


def swaps_opposites(source: str, output: str) -> bool:
    """Whether the source has only one side of a pair, and the output only the other."""
    source, output = source.lower(), output.lower()
    for sides in _SIDES:
        old = [bool(side.search(source)) for side in sides]
        if sum(old) == 1 and [not side.search(output) for side in sides] == old:
            return True
    return False
