"""Puts a simple adjective into the form that the hard one has, with the copula that its class needs."""

import re
from functools import lru_cache

from simp_core.languages.ja.conditions import Place
from simp_core.languages.ja.tagger import tag

# What follows a な-adjective's stem, and the ending of an い-adjective in its place.
_NA_TO_I = tuple(
    (re.compile(pattern), ending)
    for pattern, ending in (
        ("(?:だっ|であっ)(?=た)", "かっ"),
        ("でした(?=[。．が])", "かったです"),
        ("であれ(?=ば)", "けれ"),
        ("であっ(?=て)", "く"),
        ("であり(?=[、，])", "く"),
        ("である(?!べ|と[と共同])", "い"),
        ("では?(?=な[いかくけ]|ありません)", "く"),
        ("で(?=[、，])", "くて"),
        (
            "(?=です|でしょう|だろう|なら(?!な|ず)|かどうか|かもしれ|[。．！]|と(?:され|い[うえわ]|言|考え|思))",
            "い",
        ),
        ("だ(?=[。．！がとしね]|から|け[どれ]|そう)", "い"),
        ("[とに](?=な[らりるれっ])", "く"),
    )
)
_I_TO_NA = tuple(
    (re.compile(pattern), ending)
    for pattern, ending in (
        ("かったです", "でした"),
        ("かっ(?=た)", "だっ"),
        ("ければ", "なら"),
        ("くて", "で"),
        ("く(?=[、，])", "で"),
        ("くは?(?=な[いかくけ]|ありません)", "では"),
        ("く(?=な[らりるれっ]|[^ぁ-ん])", "に"),
        ("い(?=です|でしょう|だろう|かもしれ|かどうか)", ""),
        ("い(?=の[でにはがかだ])", "な"),
        ("い(?=[。．！が]|し、|から|け[どれ]|と(?:され|い[うえわ]|言|考え|思))", "だ"),
    )
)
_BECOMES = re.compile("[とに](?:な[らりるれっ]|す[るれ]|し[、たてなま])")
_IRREGULAR = re.compile("(?<!かわ)いい$")
# These stand before a noun only with their own subject: 人が多い町, but not 多い人.
_PREDICATE_ONLY = ("多い", "少ない")


def fit_adjective(place: Place, simple: str) -> tuple[int, str] | None:
    """Gives the end of the text to replace and its replacement, or None if the form is not certain."""
    if (
        simple in _PREDICATE_ONLY
        and _modifies_noun(place)
        and place.previous.surface not in ("が", "の", "も")
    ):
        return None
    if (
        simple.endswith("ない")
        and place.next.surface == "に"
        and place.sentence[place.stop + 1].lemma == "為る"
    ):
        return None
    kind = _kind_of(simple)
    if place.kind == "adj":
        return _from_i(place, simple, kind)
    if place.next.surface == "に" and not _BECOMES.match(place.sentence.text, place.last.end):
        is_adverb = place.next.kind == "助動詞" and place.sentence[place.stop + 1].kind != "助詞"
        if not is_adverb or kind == "noun" or re.search("が|ない$|いろいろ|ぴったり", simple):
            return None
    return _na_to_i(place, simple) if kind == "i" else _na_to_na(place, simple, kind)


@lru_cache(maxsize=5_000)
def _kind_of(simple: str) -> str:
    """Gives "i", "na", or "noun" for a word that takes の where an adjective takes な."""
    last = tag(simple + "です")[-2]
    if simple.endswith("い") and last.conjugation in ("形容詞", "助動詞-ナイ", "助動詞-タイ"):
        return "i"
    return "noun" if last.kind == "名詞" and last.lemma in ("価値", "意味", "種類", "形", "大きさ") else "na"


def _modifies_noun(place: Place) -> bool:
    if place.kind == "na":
        return place.next.surface in ("な", "の")
    return place.last.surface.endswith("い") and place.next.kind in ("名詞", "接頭辞")


def _with_ending(simple: str, ending: str) -> str:
    return simple[:-1] + ending if ending.startswith("い") else _IRREGULAR.sub("よい", simple)[:-1] + ending


def _takes_no_for_na(place: Place) -> bool:
    after = place.sentence[place.stop + 1]
    return place.next.surface == "の" and place.last.kind == "形状詞" and after.kind in ("名詞", "接頭辞")


def _na_to_na(place: Place, simple: str, kind: str) -> tuple[int, str] | None:
    following = place.next
    if following.surface == "な" or _takes_no_for_na(place):
        if place.sentence[place.stop + 1].surface in ("の", "ん"):
            return place.last.end, simple
        if simple.endswith("同じ") or kind == "noun":
            return following.end, simple + "の" * (kind == "noun")
        return following.end, simple + "な"
    is_predicate = any(pattern.match(place.sentence.text, place.last.end) for pattern, _ in _NA_TO_I)
    if following.is_mark and (following.surface in "、，," or simple.endswith("よう")):
        return None
    return (place.last.end, simple) if is_predicate or following.lemma in ("だ", "です") else None


def _na_to_i(place: Place, simple: str) -> tuple[int, str] | None:
    following = place.next
    if following.surface == "な" or _takes_no_for_na(place):
        return following.end, simple
    for pattern, ending in _NA_TO_I:
        if found := pattern.match(place.sentence.text, place.last.end):
            return found.end(), _with_ending(simple, ending)
    if following.surface == "に":
        return following.end, _with_ending(simple, "く")
    if (
        following.surface == "で"
        and following.kind == "助動詞"
        and place.sentence[place.stop + 1].kind in ("名詞", "形状詞", "形容詞")
    ):
        return following.end, _with_ending(simple, "くて")
    return None


def _from_i(place: Place, simple: str, kind: str) -> tuple[int, str] | None:
    stem = place.last.base[:-1]
    ending = place.last.surface.removeprefix(stem)
    if ending not in ("い", "く", "かっ", "けれ"):
        return None
    if kind == "i":
        return place.last.end, _with_ending(simple, ending)
    if _modifies_noun(place):
        return place.last.end, simple + ("の" if kind == "noun" else "" if simple.endswith("同じ") else "な")
    for pattern, copula in _I_TO_NA:
        if found := pattern.match(place.sentence.text, place.last.start + len(stem)):
            return found.end(), simple + copula
    return None
