"""The slips that a model makes in Japanese. A rewrite may not have more of them than its source."""

import re
from collections.abc import Iterator

from simp_core.languages.ja.script import EMOJI, KANJI

DOUBLED = re.compile(
    rf"({KANJI})\1+|([ぁ-んァ-ヺ])\2{{2,}}|([をがにへ])\3(?![ぁ-ん])|({KANJI}{{2,6}}|[ァ-ヺー]{{3,10}})[（(]?\4"
    rf"|を(?:{KANJI}|[ァ-ヺー]){{1,4}}を"
)
"""A character or a word that follows itself: 棄棄棄, 明日（明日）, and a second object as in 1包を薬を."""
DANGLING = re.compile(rf"[,、，][.。．]|[。．][ぁ-ん]{{1,3}}(?=[。．]|$)|(?:[。．]|{EMOJI})を")
"""A stop after a comma, and a scrap of a sentence after the real one: 買った．した．"""

_QUOTATION = re.compile("「[^「」]*」|『[^『』]*』")
_READING = re.compile(rf"({KANJI})((?:[（(]|<rt>)[ぁ-ん]{{2}})[ぁ-ん]*.")


def changed_quotations(source: str, output: str) -> Iterator[str]:
    """Gives the output's quotations that the source lacks, if the source quotes anything."""
    if _QUOTATION.search(source):
        yield from (quotation for quotation in _QUOTATION.findall(output) if quotation[1:-1] not in source)


def changed_readings(source: str, output: str) -> Iterator[str]:
    """Gives the readings that were changed, or that now follow another word: 参加（しゅっせき）."""
    openings = {found[2] for found in _READING.finditer(source)}
    for found in _READING.finditer(output):
        if found[2] in openings and found[0] not in source:
            yield found[0]
