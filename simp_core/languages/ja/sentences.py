"""Where the sentences of a Japanese line end. One pass is made over the line, however long it is."""

import re
from collections.abc import Iterator

from simp_core.languages.ja.script import EMOJI, JAPANESE

_PAIRS = {"「": "」", "『": "』", "（": "）", "(": ")", "“": "”", "【": "】"}
_BRACKET = re.compile("[「」『』（）()“”【】]")
_STOPS = "。｡！？．!?"
_LATIN = "A-Za-z0-9Ａ-Ｚａ-ｚ０-９"
_END = re.compile(
    rf"""(?:
        [。｡]
        # A name may have these inside it: Yahoo!ニュース, ３．５, Ｊ．ケネディ.
        | (?<![{_LATIN}])[！？!?．] | [！？] | [!?](?=\s)
        | (?<=[{_LATIN}]{{3}})．(?=\s)
        | (?<={JAPANESE.pattern})(?<![{_LATIN}])\.(?![{_LATIN}.])
        | (?<=[a-z]{{3}})\.(?=\s+[^\sa-zぁ-ん])
        # Chat and blogs end a sentence with an emoji.
        | (?:(?<=[でま]す)|(?<=[でま]した)|(?<=ません)|(?<=ください)|(?<=しょう)|(?<=[すだた][ねよ])){EMOJI}
    )(?:[{_STOPS}.」』）)”]|{EMOJI})*""",
    re.VERBOSE,
)
# After these, what went before was quoted or named, and the sentence goes on.
_GOES_ON = re.compile(
    "と(?!ころ|ても|くに|にかく|もかく|りあえず|き|な[りる])|って|[、，,]|など|[のをがにはも](?![ぁ-ん])|[のをが]"
)


def sentence_ends(line: str) -> list[int]:
    """A quotation or a bracket is never cut. It ends a sentence only where it is the whole of one."""
    pairs = dict(_outermost_pairs(line))
    pieces, previous = [], 0
    for start, end in pairs.items():
        pieces += [line[previous:start], "あ" * (end - start)]
        previous = end
    masked = "".join(pieces) + line[previous:]
    ends = {found.end() for found in _END.finditer(masked) if not _is_quoted(line, found)}
    for start, end in pairs.items():
        opens_sentence = not start or start in ends or line[start - 1].isspace()
        if (
            opens_sentence
            and line[end - 2] in _STOPS
            and not _GOES_ON.match(line, end)
            and masked[end : end + 1] not in _STOPS
        ):
            ends.add(end)
    return sorted(ends | {len(line)})


def _is_quoted(line: str, end: re.Match[str]) -> bool:
    return end[0][-1] in "！？!?」』）)”" and bool(_GOES_ON.match(line, end.end()))


def _outermost_pairs(line: str) -> Iterator[tuple[int, int]]:
    """Gives the span of each pair of brackets that is in no other. A lone bracket encloses nothing."""
    opened: dict[str, list[int]] = {closing: [] for closing in _PAIRS.values()}
    # Half-width and full-width round brackets are often mixed.
    opened[")"] = opened["）"]
    spans: list[tuple[int, int]] = []
    for found in _BRACKET.finditer(line):
        if found[0] in _PAIRS:
            opened[_PAIRS[found[0]]].append(found.start())
        elif opened[found[0]]:
            start = opened[found[0]].pop()
            while spans and spans[-1][1] > start:
                start = min(start, spans.pop()[0])
            spans.append((start, found.end()))
    return iter(spans)
