"""Finds the places where text as it really comes would mislead a system."""

import re
from collections.abc import Iterator

from simp_core.documents.sentences import ABBREVIATION, Span

INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_KANJI = "\u3400-\u9fff\uf900-\ufaff々〆ヶ"
READING = rf"(?<=[{_KANJI}])(?:（[ぁ-ゖー・]{{1,30}}）|\([ぁ-ゖー・]{{1,30}}\)|《[ぁ-ゖァ-ヺー・]{{1,30}}》)"
EMOJI = re.compile(r"[\U0001f000-\U0001faff\u2600-\u27bf\u2b50][\ufe0f\u200d]*")
_READ_WORD = re.compile(rf"(?<![{_KANJI}])[{_KANJI}]++{READING}")
_HYPHEN_BREAK = re.compile(r"[-‐‑¬\u00ad](?<=[^\W\d_].)(?:\s++(?=[a-zß-ÿ])|[ \t]*+[\r\n]\s*+(?=[^\W\d_]))\w+")
_LIGATURE = re.compile(r"[\ufb00-\ufb06\ufffd]\w*")
_WORD_END = re.compile(r"[\w\u00ad]{1,40}\Z")
_CAPITALS = re.compile(r"\b[A-Z][A-Z'’-]*+(?!\w)(?:[ \t\r\n,;:\d%&/()]{1,20}+[A-Z][A-Z'’-]*+(?!\w))*")
_FEWEST_CAPITALS = 9


def broken_words(text: str) -> Iterator[Span]:
    """Finds both halves of each word that a hyphen and a gap cut, and words with a PDF's ligatures."""
    for pattern in (_HYPHEN_BREAK, _LIGATURE):
        for rest in pattern.finditer(text):
            head = _WORD_END.search(text, max(0, rest.start() - 40), rest.start())
            yield (head or rest).start(), rest.end()


def capital_runs(text: str) -> Iterator[Span]:
    """Finds words in capitals that follow each other, and are too long to be two acronyms."""
    for run in _CAPITALS.finditer(text):
        if len(run[0].split()) > 1 and sum(map(str.isalpha, run[0])) >= _FEWEST_CAPITALS:
            yield run.span()


def words_with_readings(text: str) -> list[Span]:
    """Finds kanji with their reading in brackets, which would be wrong for any other word."""
    return [] if text.isascii() else [word.span() for word in _READ_WORD.finditer(text)]


def leaves_stop(sentence: str, end: int) -> bool:
    """Tells whether an edit that ends here takes an abbreviation and leaves its stop inside the sentence."""
    return sentence.startswith(". ", end) and bool(ABBREVIATION.search(sentence, max(0, end - 10), end + 1))
