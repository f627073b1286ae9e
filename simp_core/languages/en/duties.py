"""English words that say what someone has to do."""

import re

_DUTY = re.compile(r"\b(?:must|(?:obliged|obligated|required) to|mandatory|compulsory)\b", re.IGNORECASE)
_PARAPHRASE = re.compile(
    r"\b(?:must|shall|should|requir\w+|oblig\w+|need\w*|ha(?:ve|s|d|ving) to|mandatory|compulsory"
    r"|cannot|may not|do not|duty|forced|made to)\b",
    re.IGNORECASE,
)


def drops_duty(source: str, output: str) -> bool:
    return bool(_DUTY.search(source)) and not _PARAPHRASE.search(output)
