"""The parts of a Japanese sentence that no rule may touch, and the terms that it explains itself."""

import re
from collections.abc import Iterator

_QUOTES = {"「": "」", "『": "』", "“": "”", "〈": "〉", "《": "》", "【": "】"}
_BRACKETS = {"（": "）", "(": ")", "［": "］", "[": "]"}
_LETTER = "[\u3400-\u9fff々ァ-ヺー・A-Za-z0-9Ａ-Ｚａ-ｚ０-９]"
_TERM = rf"(?<!{_LETTER})({_LETTER}{{1,30}}[ぁ-ん]??)"
_NAMING = (
    "とは(?![いな言思限異違別])"
    "|と[もは]?(?:い[ういわ]|言[ういわ]|呼[ばびぶん]|よ[ばびぶ]|称[さしす]|名[付づ]|呼称|表記)"
    "|などとも|とも[。．）)]|との(?:表記|名|呼)|の語[はがを]"
)
_NAMED = re.compile(rf"{_TERM}[」』]?(?:{_NAMING})")
_DEFINED = re.compile(
    rf"{_TERM}(?:[（(][^）)]*[）)])?は(?:[、，].*(?:である|[^ぁ-ん])|.*(?:の(?:こと|一つ?|ひとつ|一種|総称)(?:だ|です|である)?"
    "|を(?:いう|言う|いいます|言います|指す|指します|意味する|意味します)))[。．]$"
)
_LISTED = re.compile(f"{_LETTER}+")
_SYNONYMS = re.compile(
    rf"(?<!{_LETTER})(?:{_LETTER}{{1,30}}(?:[、，]|または|又は|あるいは|もしくは){{1,2}}){{1,4}}"
    rf"(?:{_LETTER}|ん){{1,30}}(?=とは|(?:など)?とも[い言呼よ称表])"
)
_GLOSSED = re.compile(rf"{_TERM} ?[（(]|[（(]{_TERM}[）)]")
_WITH_READING = re.compile(r"[\u3400-\u9fff々]{1,12}[ぁ-ん]{0,3} ?[（(《][ぁ-んァ-ヺー・ 　]+[）)》、]")
_TITLE_OF_LAW = re.compile(
    "[^、。，はがをで]{1,40}に関する(?:特別措置)?(?:法律|条例|条約|政令|省令|規則|協定)"
)
_STRAIGHT_QUOTATION = re.compile('"[^"]*"')
_ADDRESS = re.compile(r"https?://\S+")


def explained_terms(sentence: str) -> set[str]:
    """Gives the terms that the sentence defines, glosses, or gives as a gloss."""
    glossed = {term for found in _GLOSSED.finditer(sentence) for term in found.groups() if term}
    return {term.lower() for term in glossed | {sentence[start:end] for start, end in _defined(sentence)}}


def closed_characters(sentence: str) -> list[bool]:
    """Tells for each character whether it is quoted, in a law's title, or in a term being defined."""
    closed = quoted_characters(sentence)
    patterns = (_WITH_READING, _TITLE_OF_LAW, _STRAIGHT_QUOTATION, _ADDRESS)
    spans = [found.span() for pattern in patterns for found in pattern.finditer(sentence)]
    for term in {sentence[start:end] for start, end in _defined(sentence)}:
        spans += [found.span() for found in re.finditer(re.escape(term), sentence)]
    for start, end in spans:
        closed[start:end] = [True] * (end - start)
    return closed


def quoted_characters(sentence: str) -> list[bool]:
    return _enclosed(sentence, _QUOTES)


def bracketed_characters(sentence: str) -> list[bool]:
    return _enclosed(sentence, _BRACKETS)


def _defined(sentence: str) -> Iterator[tuple[int, int]]:
    if found := _DEFINED.match(sentence):
        yield found.span(1)
    for found in _SYNONYMS.finditer(sentence):
        yield from (term.span() for term in _LISTED.finditer(sentence, *found.span()))
    for found in _NAMED.finditer(sentence):
        yield found.span(1)


def _enclosed(sentence: str, pairs: dict[str, str]) -> list[bool]:
    """A mark without its partner encloses everything up to the edge of the sentence."""
    inside, depth, opened_before = [], 0, 0
    closing = set(pairs.values())
    for place, character in enumerate(sentence):
        depth += character in pairs
        inside.append(depth > 0)
        if character in closing:
            opened_before = opened_before if depth else place + 1
            depth = max(0, depth - 1)
    return [True] * opened_before + inside[opened_before:]
