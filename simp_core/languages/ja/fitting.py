"""Whether a hard side is a word of its own where it stands, and whether its simple side can stand there."""

import re
from collections.abc import Iterator
from functools import lru_cache

from simp_core.languages.ja.conditions import Place
from simp_core.languages.ja.tagger import Unit, tag
from simp_core.languages.suggestions import LexiconRule

_LIGHT_VERBS = ("為る", "出来る", "致す", "下さる", "頂く", "為さる", "願う", "申し上げる")
_AFTER_TE = ("居る", "有る", "来る", "行く", "仕舞う", "置く", "下さる", "頂く", "貰う")
_AFTER_COPULA = re.compile("あ[らりるれろっ]|は?な[いかくけ]|はありま|もあ[りるっ]|ござ")
_JOINERS = frozenset("-‐－=＝/／_#＃@&＆")
_DEGREE = re.compile(
    "(?:とても|非常に|極めて|きわめて|最も|もっとも|より|かなり|大変|たいへん|ごく|やや|少し|あまり|さらに|一番|比較的|実に|特に)$"
)
_OWN_DEGREE = re.compile("とても|いちばん|一番|少し|絶対に")
_KATAKANA = re.compile("[ァ-ヺー]")


def stands_alone(place: Place, rule: LexiconRule) -> bool:
    """Tells whether the hard side is neither a name nor part of a longer word."""
    units = place.sentence.units[place.start : place.stop]
    if any(unit.detail == "人名" for unit in units) or all(unit.subkind == "固有名詞" for unit in units):
        return False
    if rule.kind == "noun" and _is_verbal(place):
        return False
    if rule.explains and "・" in (place.previous.surface, place.next.surface):
        return False
    if _splits_copula(place):
        return False
    if place.previous.surface in _JOINERS or place.next.surface in _JOINERS:
        return False
    # The sentence explains such a term itself.
    if rule.kind == "noun" and place.next.surface in ("（", "("):
        return False
    return not _is_joined_before(place, rule) and not _is_joined_after(place, rule)


def fits(place: Place, rule: LexiconRule) -> bool:
    """Tells whether the simple side goes with the words around it."""
    text, start = place.sentence.text, place.first.start
    if _OWN_DEGREE.match(rule.simple) and _DEGREE.search(text, max(0, start - 5), start):
        return False
    if rule.kind == "noun":
        return _noun_fits(place, rule)
    if rule.kind == "phrase" and not _phrase_fits(place, rule):
        return False
    # A verb has one object and one subject.
    added = (_particles(rule.simple) - _particles(rule.hard)) & {"を", "が"}
    if rule.kind == "phrase" or not added or rule.simple[0] in added:
        return True
    return not any(particle.surface in added for _, particle in arguments(place))


def arguments(place: Place) -> Iterator[tuple[Unit, Unit]]:
    """Gives each noun and its particle in the clause before a place, the nearest first."""
    sentence = place.sentence
    for at in range(place.start, max(0, place.start - 20), -1):
        unit = sentence[at]
        if at < place.start and unit.kind == "動詞":
            return
        if unit.subkind in ("格助詞", "係助詞") and unit.surface != "の":
            yield sentence[at - 1], unit


def _is_wordlike(unit: Unit) -> bool:
    return unit.is_noun or unit.kind in ("接頭辞", "接尾辞", "形状詞", "記号")


def _names_neighbour(place: Place, rule: LexiconRule, side: int) -> bool:
    """Tells whether the rule asks for what stands before it (side 0) or after it (side 2)."""
    patterns = [condition[5:] for condition in rule.conditions if condition.startswith("only ")]
    return any("_" in one and one.partition("_")[side] and place.matches(one) for one in patterns)


def _is_joined_before(place: Place, rule: LexiconRule) -> bool:
    previous, first = place.previous, place.first
    if previous.kind == "接頭辞":
        return True
    if first.kind == "接尾辞" and rule.kind != "phrase":
        return True
    if previous.kind == "動詞" and previous.form.startswith("連用形") and first.kind == "動詞":
        return not _names_neighbour(place, rule, 0)
    if rule.kind == "verb" and previous.surface == "・":
        return True
    if first.kind == "動詞" and first.lemma not in _LIGHT_VERBS:
        return previous.is_noun and not previous.is_adverbial and previous.end == first.start
    if not _is_wordlike(previous) or not _is_wordlike(first) or first.kind == "接尾辞":
        return False
    if rule.kind == "noun":
        return True
    if rule.kind == "phrase":
        if _names_neighbour(place, rule, 0):
            return False
        return previous.detail != "副詞可能" or first.is_adverbial
    is_counted = previous.is_adverbial and place.sentence[place.start - 2].is_number
    return previous.detail != "副詞可能" and not is_counted


def _is_joined_after(place: Place, rule: LexiconRule) -> bool:
    following, last = place.next, place.last
    if rule.kind in ("verb", "adj") or not (last.is_noun or last.kind == "形状詞" or rule.kind == "noun"):
        return rule.kind == "phrase" and following.kind == "接尾辞" and last.kind != "接頭辞"
    if rule.kind == "noun" and (last.form or (following.surface == "な" and following.kind == "助動詞")):
        return place.sentence[place.stop + 1].surface not in ("の", "ん") or bool(last.form)
    if following.lemma in _LIGHT_VERBS:
        return not last.is_adverbial
    if not _is_wordlike(following):
        # As in 位置づける and 興味深い.
        is_bare = following.kind in ("形容詞", "動詞") and following.start == last.end
        return is_bare and rule.kind != "phrase" and not last.is_adverbial
    if rule.kind != "phrase" or following.kind == "接尾辞":
        return True
    opens_verb = place.sentence[place.stop + 1].lemma in _LIGHT_VERBS
    return not (last.is_adverbial and opens_verb) and not _names_neighbour(place, rule, 2)


def _noun_fits(place: Place, rule: LexiconRule) -> bool:
    previous, following = place.previous, place.next
    if "・" in (previous.surface, following.surface):
        return not _KATAKANA.match(rule.hard) and len(_tagged(rule.simple)) == 1
    # A sentence that has both words tells them apart, or gives one as another name for the other.
    return len(rule.simple) == 1 or rule.simple in rule.hard or rule.simple not in place.sentence.text


def _splits_copula(place: Place) -> bool:
    """Tells whether the hard side starts or ends in the middle of である, as 人力で does in 人力である."""
    if place.first.lemma == "有る" and place.previous.surface == "で":
        return True
    return place.last.surface == "で" and bool(_AFTER_COPULA.match(place.sentence.text, place.last.end))


def _is_verbal(place: Place) -> bool:
    """In 町と合併。 and 書類を提出の際 the noun is a verb without its する."""
    previous, following = place.previous, place.next
    if not place.last.detail.startswith("サ変") or previous.surface in ("の", "や"):
        return False
    if following.surface in ("。", "．"):
        return previous.kind in ("助詞", "副詞") or previous.is_mark
    if previous.subkind != "格助詞" and previous.surface != "に":
        return False
    return following.is_mark or (following.surface in ("の", "・") and previous.surface == "を")


def _phrase_fits(place: Place, rule: LexiconRule) -> bool:
    following = place.next
    if rule.simple.endswith("だ") and place.last.lemma == "有る":
        return following.is_mark or following.surface in ("が", "と", "から", "し", "けれど")
    if _is_continued(place) and not _ends_alike(place, rule.simple):
        return _names_neighbour(place, rule, 2)
    # に関する may end a sentence, but についての may not.
    if place.last.form and rule.simple.endswith(("の", "な")):
        return following.kind not in ("助詞", "助動詞", "") and following.subkind != "句点"
    if following.surface == "の" and rule.simple.endswith("に"):
        return False
    # Two particles that the edit brings together: でで, のの.
    return following.kind != "助詞" or following.surface != _tagged(rule.simple)[-1].surface


def _is_continued(place: Place) -> bool:
    """Tells whether a phrase ends in a verb that goes on, as に基づいて does in に基づいている."""
    last, following = place.last, place.next
    if last.lemma == "て":
        return following.lemma in _AFTER_TE
    is_stem = last.kind == "動詞" and last.form.startswith(("連用形", "未然形", "仮定形"))
    return is_stem and (following.kind == "助動詞" or following.subkind == "接続助詞")


def _ends_alike(place: Place, simple: str) -> bool:
    return (
        _tagged(simple)[-1].lemma == "て" if place.last.lemma == "て" else simple.endswith(place.last.surface)
    )


def _particles(phrase: str) -> set[str]:
    return {unit.surface for unit in _tagged(phrase) if unit.kind == "助詞"}


@lru_cache(maxsize=50_000)
def _tagged(phrase: str) -> list[Unit]:
    return tag(phrase)


def is_phrase(simple: str) -> bool:
    """Tells whether a simple side has a modifier of its own, as 急に病気になった人 has."""
    return any(unit.form or unit.kind == "助詞" for unit in _tagged(simple)[:-1])


def size(phrase: str) -> int:
    return len(_tagged(phrase))
