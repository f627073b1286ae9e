"""What the edit judge is told about the place of a Japanese edit."""

from simp_core.languages.ja.conditions import Place, is_auxiliary
from simp_core.languages.ja.fitting import arguments, is_phrase, size
from simp_core.languages.ja.tagger import EDGE
from simp_core.languages.suggestions import LexiconRule

_REACH = 12


def context_of(place: Place, rule: LexiconRule, end: int, *, echo: bool) -> dict[str, str]:
    """`end` is where the replaced text ends. With `echo`, the sentence has a word of the simple side."""
    following = place.sentence[place.sentence.starting_at.get(end, place.stop)]
    narrowed = any(condition.startswith("only ") for condition in rule.conditions)
    noun, particle = next(arguments(place), (EDGE, EDGE)) if rule.kind != "noun" else (EDGE, EDGE)
    voice = "potential" if place.potential else place.voice
    is_modified = (
        place.previous.surface == "の" or bool(place.previous.form) or place.previous.kind == "連体詞"
    )
    return {
        "class": rule.kind + (" explained" if rule.explains else ""),
        "holds": ("always" if rule.always else "sense") + (" where listed" if narrowed else ""),
        "tag": f"{place.last.form.partition('-')[0] or place.last.tag} {voice}".strip(),
        "role": _role(place),
        "previous": place.previous.surface,
        "next": following.surface,
        "previous_tag": place.previous.tag,
        "next_tag": following.tag,
        "shape": f"{min(size(rule.hard), 3)} to {min(size(rule.simple), 3)}",
        "echo": str(echo),
        "particle": particle.surface,
        "argument": noun.lemma + particle.surface,
        "predicate": _predicate(place) if rule.kind != "verb" else "",
        "auxiliary": "+".join(
            unit.lemma for unit in place.sentence.units[place.stop : _after_auxiliaries(place)][:2]
        ),
        "modifier": place.sentence[place.start - 2].lemma if place.previous.surface == "の" else "",
        "attachment": "modified " * is_modified + ("phrase" if is_phrase(rule.simple) else "word"),
    }


def _after_auxiliaries(place: Place) -> int:
    at = place.stop
    while is_auxiliary(place.sentence, at):
        at += 1
    return at


def _role(place: Place) -> str:
    """Gives the particle after a word, or else what the word ends or stands before."""
    following = place.sentence[_after_auxiliaries(place)]
    if following.kind == "助詞":
        return following.surface
    if following.is_mark:
        return "clause end" if following.surface in ("、", "，", ",") else "sentence end"
    return "before noun" if following.is_noun else "before " + following.kind


def _predicate(place: Place) -> str:
    """Gives the next verb or adjective, with the noun that する makes a verb of."""
    for at in range(place.stop, place.stop + _REACH):
        unit, previous = place.sentence[at], place.sentence[at - 1]
        if unit.kind in ("動詞", "形容詞"):
            return previous.lemma if unit.lemma == "為る" and previous.is_noun else unit.lemma
    return ""
