"""Turns the lines of published corpora back into ordinary text."""

import re

import ftfy

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_BRACKET = re.compile("|".join(_BRACKETS), re.IGNORECASE)
_TOKENISED = re.compile(r"\w [,;] | [.?!]$|\w \. |-[LR][RSC]B-|``| 's | n't |\( \w", re.IGNORECASE)
_JOINS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\([/*])", r"\1"),
        (r"``|''", '"'),
        (r'" ?([^"]*?) ?"', r'"\1"'),
        (r"` ([^`]*?) '(?!\w)", r"'\1'"),
        (r" (n't|'(?:s|re|ve|ll|d|m))\b", r"\1"),
        (r"(?<=s) '(?= )", "'"),
        (r" ([,;:!?%)\]}]|\.+(?!\w))", r"\1"),
        (r"([(\[{$£]) ", r"\1"),
        (r"(?<=\d) (?:--|–) (?=\d)", "–"),
        (r" -- ", " – "),
    ]
]
# Tokenising mojibake drops or splits off its continuation bytes. Only the dash can be told afterwards.
_BROKEN_DASH = re.compile(r" â (?:``|'') ")
_BROKEN = re.compile(r"[ÃÂ](?: |$)|(?<![A-Z])[ÅÄÐÑÎÏØÙ](?: |$)|(?:^| )[âãäåæçêëìï](?: |$)|[a-z]â |\ufffd")


def undo_tokenisation(line: str) -> str:
    """Undoes Penn Treebank tokenisation. A line that shows no sign of it is left alone."""
    if not _TOKENISED.search(line):
        return line
    line = _BRACKET.sub(lambda bracket: _BRACKETS[bracket[0].upper()], line)
    for pattern, replacement in _JOINS:
        line = pattern.sub(replacement, line)
    return line


def repair_encoding(line: str) -> str | None:
    """The line without mojibake, or None where the original characters are lost."""
    if line.isascii():
        return line
    line = _BROKEN_DASH.sub(" – ", line)
    return None if _BROKEN.search(line) else ftfy.fix_encoding(line)
