"""Puts a simple verb into the form that the hard verb has in its sentence."""

import re

from simp_core.languages.ja.conditions import Place
from simp_core.languages.ja.conjugation import Verb, verb_of
from simp_core.languages.ja.fitting import arguments
from simp_core.languages.ja.tagger import Sentence
from simp_core.languages.ja.word_classes import word_class

_STATES = ("有る", "居る")
_NO_WILL = word_class("without will")
_NO_PASSIVE = word_class("without passive")
_INTRANSITIVE = re.compile("(?<!預)[かがまわさたな]る$")
_AFTER_MASU_STEM = word_class("after masu stem")
_AMBIGUOUS_POTENTIAL = word_class("ambiguous potential")
_MOTIONS = ("行く", "来る")


def fit_verb(place: Place, simple: str) -> tuple[int, str] | None:
    """Gives the end of the text to replace and its replacement, or None if the form is not certain."""
    verb = verb_of(simple)
    if verb is None:
        return None
    sentence, last = place.sentence, place.stop - 1
    if place.potential:
        # できる takes が where する takes を.
        stem = None if simple == "する" and place.previous.surface == "を" else _potential(verb, simple)
        return (place.last.end, stem + _after_ichidan_stem(place)) if stem and not place.voice else None
    if place.voice:
        return _with_voice(place, verb, simple)
    if verb.lemma in _STATES and place.next.lemma == "て" and sentence[last + 2].lemma == "居る":
        # 位置している is ある, not あっている.
        last += 2
    return _in_form(sentence, last, verb)


def _after_ichidan_stem(place: Place) -> str:
    return place.last.surface[len(place.last.base) - 1 :]


def _potential(verb: Verb, simple: str) -> str | None:
    if (
        verb.lemma in _NO_WILL
        or verb.lemma in _AMBIGUOUS_POTENTIAL
        or _INTRANSITIVE.search(simple)
        or "が" in simple[:-2]
    ):
        return None
    if simple.endswith("をする"):
        return simple[:-3] + "ができ"
    return verb.form("potential")


def _with_voice(place: Place, verb: Verb, simple: str) -> tuple[int, str] | None:
    auxiliary = place.next
    if verb.lemma in _NO_WILL or _INTRANSITIVE.search(simple) or "が" in simple[:-2]:
        return None
    # 参照されたい is a formal request.
    is_request = place.sentence[place.stop + 1].lemma == "たい"
    if place.voice == "passive" and (verb.lemma in _NO_PASSIVE or is_request or simple.endswith("知らせる")):
        return None
    # Unless someone is made to act, させる only makes a verb transitive, which the simple one may be already.
    has_causee = any(particle.surface == "に" for _, particle in arguments(place))
    if place.voice == "causative" and (simple.endswith("せる") or not has_causee):
        return None
    if not auxiliary.surface.startswith(auxiliary.base[:-1]):
        return None
    return auxiliary.end, verb.form(place.voice) + auxiliary.surface[len(auxiliary.base) - 1 :]


def _in_form(sentence: Sentence, last: int, verb: Verb) -> tuple[int, str] | None:
    """`last` is the place of the unit whose form the verb takes."""
    unit, following = sentence[last], sentence[last + 1]
    if unit.form.startswith(("終止形", "連体形")):
        is_classical = unit.conjugation.startswith("文語") and following.lemma != "べし"
        return None if is_classical or "撥音便" in unit.form else (unit.end, verb.form("plain"))
    if unit.form == "意志推量形":
        return (unit.end, verb.form("volitional")) if unit.surface.endswith("う") else None
    if unit.form == "仮定形-一般" and following.surface == "ば":
        return unit.end, verb.form("ba")
    if unit.form.startswith("未然形"):
        return _negative(sentence, last, verb)
    if not unit.form.startswith("連用形"):
        return None
    if following.lemma in ("て", "た", "たり", "てる") and following.surface[0] in "てでただ":
        if following.lemma == "てる" and verb.lemma in _STATES:
            return None
        if verb.voiced == (following.surface[0] in "でだ"):
            return unit.end, verb.form("te")
        return following.end, verb.before(following.surface)
    return (
        _continuative(sentence, last, verb)
        if unit.form == "連用形-一般" or following.lemma == "ます"
        else None
    )


def _negative(sentence: Sentence, last: int, verb: Verb) -> tuple[int, str] | None:
    unit, following = sentence[last], sentence[last + 1]
    pauses = following.surface == "ず" and sentence[last + 2].is_mark
    if verb.lemma == "有る":
        stem = verb.stem[:-1] + "は" * verb.stem.endswith("であ")
        if following.lemma in ("ない", "無い"):
            return following.end, stem + following.surface
        return (following.end, stem + "なく") if pauses else None
    if following.lemma in ("ない", "無い"):
        return unit.end, verb.form("negative")
    if pauses and verb.lemma == "居る":
        return following.end, verb.stem + "なくて"
    return (unit.end, verb.form("zu")) if following.lemma == "ず" and verb.lemma != "居る" else None


def _continuative(sentence: Sentence, last: int, verb: Verb) -> tuple[int, str] | None:
    unit, following = sentence[last], sentence[last + 1]
    if following.lemma in _AFTER_MASU_STEM or (
        following.surface == "に" and sentence[last + 2].lemma in _MOTIONS
    ):
        fits = following.lemma == "ます" or verb.lemma not in _STATES
        return (unit.end, verb.form("masu")) if fits else None
    if following.surface in ("、", "，", ","):
        # A stem of one syllable cannot end a clause: 見て、 and not 見、.
        is_short = verb.lemma in ("居る", "見る", "出る", "来る", "寝る", "着る", "似る")
        return unit.end, verb.before("て") if is_short else verb.form("masu")
    if following.kind in ("名詞", "代名詞", "副詞", "連体詞") and unit.lemma in ("為る", "居る"):
        return None if "て" in verb.stem else (unit.end, verb.before("て"))
    return None
