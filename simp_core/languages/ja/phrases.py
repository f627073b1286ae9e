"""Where a sentence's phrases (bunsetsu) start. Each is a content word with its particles and auxiliaries."""

from collections.abc import Iterator

from simp_core.languages.ja.script import JAPANESE
from simp_core.languages.ja.tagger import Sentence, Unit

_CONTENT = ("名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞", "連体詞", "接続詞", "感動詞", "接頭辞")
_LIGHT_VERBS = ("為る", "出来る", "致す", "下さる", "頂く", "為さる")
# With the particle before them these are particles themselves: について, によって, として.
_IN_PARTICLES = {
    "に": ("つく", "付く", "就く", "因る", "於く", "対する", "関する", "取る"),
    "と": ("言う", "為る"),
}
_OBLIGATIONS = ("成る", "行く")


def starts_of_phrases(sentence: Sentence) -> Iterator[int]:
    """Gives the starts at which no punctuation or space parts the phrases already."""
    for place in range(1, len(sentence.units)):
        unit, previous = sentence[place], sentence[place - 1]
        is_parted = previous.end < unit.start or (
            previous.kind in ("補助記号", "空白") and previous.surface not in "%％"
        )
        is_japanese = JAPANESE.search(sentence.text, unit.start - 1, unit.start + 1)
        if is_japanese and not is_parted and _starts_phrase(sentence, place):
            yield unit.start


def _starts_phrase(sentence: Sentence, place: int) -> bool:
    unit, previous = sentence[place], sentence[place - 1]
    if unit.subkind == "括弧開":
        return unit.surface in "「『" and previous.kind == "助詞"
    if unit.kind not in _CONTENT or unit.subkind == "助動詞語幹" or previous.kind == "接頭辞":
        return False
    if unit.kind in ("動詞", "形容詞"):
        return not _is_dependent(sentence, place)
    if previous.surface in ("%", "％"):
        return not _is_bound(unit)
    if previous.is_noun or previous.kind in ("形状詞", "記号") or previous.subkind == "形状詞的":
        return unit.kind not in ("名詞", "形状詞", "接頭辞") or _stands_free(sentence, place - 1)
    return True


def _is_dependent(sentence: Sentence, place: int) -> bool:
    """Tells whether a verb or adjective only continues the word before it."""
    unit, previous, earlier = sentence[place], sentence[place - 1], sentence[place - 2]
    following = sentence[place + 1]
    if previous.kind in ("名詞", "接尾辞", "形状詞", "副詞") and unit.lemma in _LIGHT_VERBS:
        return previous.kind != "副詞" and previous.detail != "副詞可能"
    if previous.kind == "動詞" and previous.form.startswith("連用形"):
        return unit.subkind == "非自立可能"
    if previous.lemma in _IN_PARTICLES and unit.lemma in _IN_PARTICLES[previous.lemma]:
        is_particle = following.lemma == "て" and sentence[place + 2].lemma != "居る"
        return is_particle or unit.surface in (
            "いう",
            "より",
            "よる",
            "よれ",
            "おけ",
            "対し",
            "対する",
            "関する",
        )
    if unit.subkind != "非自立可能":
        return False
    if unit.lemma in _OBLIGATIONS and previous.surface == "ば" and earlier.lemma in ("ない", "無い", "ず"):
        return True
    if unit.lemma in ("有る", "無い", "御座る"):
        copula = earlier if previous.surface in ("は", "も") else previous
        if copula.surface in ("で", "じゃ") or copula.kind == "形容詞":
            return True
    return previous.lemma == "て" and previous.subkind == "接続助詞"


def _stands_free(sentence: Sentence, place: int) -> bool:
    """Tells whether a noun is an adverb here, as in 毎日薬を and 3回飲む, and not the start of a compound."""
    unit, following = sentence[place], sentence[place + 1]
    if _is_bound(following):
        return False
    if unit.detail == "副詞可能":
        return not sentence[place - 1].is_noun and len(unit.surface) > 1
    return unit.is_adverbial and sentence[place - 1].is_number and sentence[place + 2].lemma in _LIGHT_VERBS


def _is_bound(unit: Unit) -> bool:
    return unit.is_adverbial or unit.surface in ("地", "半", "末")
