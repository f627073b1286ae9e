"""The marks of a broken English sentence that a small model leaves."""

import re

DANGLING = re.compile(r"\b(?:an?|the|and|or|but|because|than|its|their|such as)[.!?]?(?:$|(?<=[.!?]) )|, ?\.")
DOUBLED = re.compile(
    r"\b(?!(?:more|less|again) and)([^\W\d]{2,})(?:,| and| or|, and|, or)? \1\b"
    r"|\b(only|out|also|back|later|still)\b(?: \w+){1,3} \2\b",
    re.IGNORECASE,
)
FRAGMENT = re.compile(
    r"(?:Also|And|But|Or|Then),? (?:to|is|are|was|were|has|had|includes?|[a-z]+ed)\b[^,]*$"
    r"|(?:Which|Whose|Including|Such as|As well as|If not, but)\b[^?]*$"
    r"|(?:If|When|While|Although|Though|Because|Unless|Whereas) [^,?]*$"
)
