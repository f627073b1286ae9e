"""Where a long Japanese sentence can become two that each stand alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from simp_core.languages.ja.conjugation import Verb, conjugated
from simp_core.languages.ja.tagger import Sentence, Unit
from simp_core.languages.ja.word_classes import word_class
from simp_core.languages.suggestions import Suggestion

_FEWEST_CHARACTERS, _FEWEST_IN_A_HALF = 40, 14
_COMMAS = ("、", "，")
_POLITE = re.compile("(?:ます|ました|ません|です|でした|でしょう|ましょう|ください|下さい)[かねよ]?.$")
# An ending that reports or guesses may cover the whole sentence.
_HEDGED = re.compile(
    "と[はも]?(?:い[うわえっい]|言|され|し[たてま]|する|思|考え|み[らて]|見[らて]|述べ|語|話|伝え|の|推|主張|指摘|発表|報|説明|記|判断)"
    "|そう[だで]|らし[いか]|よう[だで]|[だあ]ろう|でしょう|かもしれ|はず|可能性|おそれ|恐れ|からで|からだ|ためで|ためだ|説[がも]|見込み|予定|方針"
)
_SOURCED = re.compile("によ(?:ると|れば|りますと)|なぜなら|というのも")
_CONDITIONS = word_class("condition")
_MODAL = re.compile(
    "なければ|なくては|べき|べから|ことができ|ください|下さい|たい|ましょう|[おこそとのぼもろよ]う.$|必要|てもよ|ようにな"
)
_BINDING = word_class("binding")
_STATES = word_class("state")
_DATED = re.compile(r"[\d元]年|世紀|時代|ころ|頃|当時|当初|かつて|その後|後に|のちに|以前|\d[月日]")
_PREFACE = re.compile(
    "恐れ入り|申し訳|すみません|失礼|恐縮|お手数|ご存[じ知]|[前上後先]述|思[ういっ]|ですが|でしたが|のだが|余談|について"
)
_CONTRAST = re.compile("当初|かつて|以前|元々|もともと|本来|一時|通常|一般|現在|実際|結局|後に|のちに|その後")
_CONNECTIVE = re.compile(
    "しかし|だが|でも|ただし|ところが|その[た為結]|それ[でにゆ]|だから|したがって|従って|また|かつ|且つ|及び|および|又は|若しくは|もしくは|あるいは|或いは|ないし"
)


class _Split(NamedTuple):
    """The text from the unit `first` to the comma becomes `ending`, and `opening` follows the stop."""

    name: str
    first: int
    ending: str
    opening: str = ""


class _Halves:
    def __init__(self, sentence: Sentence, comma: int, hidden: Sequence[bool]) -> None:
        self.sentence = sentence
        self.comma = comma
        self.left = [unit for unit in sentence.units[:comma] if not hidden[unit.start]]
        self.right = [unit for unit in sentence.units[comma + 1 : -1] if not hidden[unit.start]]
        self.left_text = "".join(unit.surface for unit in self.left)
        self.right_text = "".join(unit.surface for unit in self.right) + sentence.text[-1]
        self.is_polite = bool(_POLITE.search(self.right_text))
        self.is_past = sentence[len(sentence.units) - 2].lemma == "た"

    def back(self, steps: int) -> Unit:
        return self.sentence[self.comma - steps]

    @property
    def is_modifier(self) -> bool:
        """Whether the first half may be part of a clause that the second half makes depend on something."""
        for place, unit in enumerate(self.right[:-1]):
            following = self.right[place + 1]
            if _is_topic(unit) and self.right[place - 1].lemma not in ("て", "だ"):
                return False
            if unit.form.startswith(("連体形", "終止形", "仮定形", "意志")) and following.kind != "助動詞":
                is_plain_adjective = unit.kind == "形容詞" or unit.surface == "な"
                if not is_plain_adjective and following.surface != "が":
                    return True
            if unit.surface in ("て", "で") and following.surface in ("も", "から", "は"):
                return True
        return False


def find_splits(
    sentence: Sentence, closed: Sequence[bool], bracketed: Sequence[bool]
) -> Iterator[Suggestion]:
    text = sentence.text
    if len(text) < _FEWEST_CHARACTERS or text[-1] not in "。．" or closed[-1] or _SOURCED.search(text):
        return
    if not sentence[len(sentence.units) - 2].form.startswith(("終止形", "連体形", "命令形")):
        return
    if any(
        unit.surface == "。" and not closed[unit.start] and not bracketed[unit.start]
        for unit in sentence.units[:-1]
    ):
        return
    for place, unit in enumerate(sentence.units):
        if unit.surface not in _COMMAS or closed[unit.start] or bracketed[unit.start]:
            continue
        if min(unit.start, len(text) - unit.end) < _FEWEST_IN_A_HALF:
            continue
        halves = _Halves(sentence, place, bracketed)
        if _HEDGED.search(halves.right_text) or _CONNECTIVE.match(halves.right_text):
            continue
        if split := _at_contrast(halves) or _at_cause(halves) or _at_continuative(halves):
            yield _suggestion(halves, split)


def _at_contrast(halves: _Halves) -> _Split | None:
    if halves.back(1).surface != "が" or halves.back(1).subkind != "接続助詞":
        return None
    if not halves.back(2).form.startswith(("終止形", "連体形")) or _PREFACE.search(halves.left_text[-12:]):
        return None
    if _CONNECTIVE.match(halves.left_text) or re.search("しかし|が、", halves.right_text + halves.left_text):
        return None
    if not _contrast_in(halves) or not any(map(_is_subject, halves.left)):
        return None
    if halves.is_polite != (halves.back(2).lemma == "ます" or halves.back(3).lemma == "ます"):
        return None
    return _Split("が、", halves.comma - 1, "", "しかし")


def _contrast_in(halves: _Halves) -> str:
    """Gives the sign that が means "but" here, since it may also merely introduce a subject."""
    if _is_negated(halves.left[-5:]) != _is_negated(halves.right[-5:]):
        return "negation"
    if _CONTRAST.search(halves.left_text + halves.right_text):
        return "time"
    if re.match("こ[れのこち]|そ[れのこ]", halves.right_text):
        return ""
    return (
        "topic" if any(map(_is_topic, halves.right)) else "past" if halves.left_text.endswith("たが") else ""
    )


def _at_cause(halves: _Halves) -> _Split | None:
    if halves.back(1).lemma == "為":
        name, last = "ため、", halves.comma - 2
    elif halves.left_text.endswith("ので") and halves.back(2).subkind == "準体助詞":
        name, last = "ので、", halves.comma - 3
    else:
        return None
    unit = halves.sentence[last]
    # After a verb of action, ため gives a purpose.
    is_state = unit.kind != "動詞" or unit.lemma in ("有る", "居る", "異なる", "出来る", "成る")
    if not unit.form or (name == "ため、" and (not is_state or unit.lemma in ("せる", "させる"))):
        return None
    if (
        name == "ため、"
        and unit.lemma in ("ない", "ず")
        and halves.sentence[last - 1].lemma not in ("居る", "出来る")
    ):
        return None
    # In 彼は、雨が降ったため、 the topic belongs to the second half.
    topics = [one for one in halves.left if _is_topic(one)]
    if topics and any(one.surface in ("が", *_COMMAS) and one.start > topics[0].end for one in halves.left):
        return None
    if halves.is_modifier or _is_conditional(halves.left[:-1]) or _CONNECTIVE.match(halves.left_text):
        return None
    if any(one.surface in _COMMAS for one in halves.left) and not topics:
        return None
    finite = _finite(halves, last)
    return _Split(name, *finite, "そのため") if finite else None


def _finite(halves: _Halves, last: int) -> tuple[int, str] | None:
    """Gives the first unit to change, and the ending that a sentence needs in place of one before a noun."""
    unit, previous = halves.sentence[last], halves.sentence[last - 1]
    if unit.surface == "な":
        return last, "です" if halves.is_polite else "である"
    if not halves.is_polite or {unit.lemma, previous.lemma} & {"ます", "です"}:
        return last + 1, ""
    if unit.kind == "形容詞":
        return last, unit.surface + "です"
    at = last - (unit.lemma in ("た", "ない"))
    verb = _verb(halves.sentence[at])
    if verb is None or halves.sentence[at - 1].lemma == "だ":
        return None
    return at, verb.form("masu") + {"た": "ました", "ない": "ません"}.get(unit.lemma, "ます")


def _at_continuative(halves: _Halves) -> _Split | None:
    unit, previous = halves.back(1), halves.back(2)
    verb = _verb(unit) if unit.form == "連用形-一般" else None
    if verb is None or _is_conditional(halves.left) or _MODAL.search(halves.right_text):
        return None
    if unit.lemma == "居る" and previous.lemma == "て":
        name, verb = "ており、", conjugated("いる", "上一段", "居る")
    elif unit.lemma == "有る" and previous.surface == "で":
        name = "であり、"
    else:
        name = "し、"
    word = _main_word(halves)
    if name == "し、" and (word in _BINDING or (unit.lemma == "為る" and previous.surface == "と")):
        return None
    is_state = name != "し、" or word in _STATES
    if verb is None or halves.is_modifier or not _shares_tense(halves, is_state):
        return None
    if not is_state and _is_negated(halves.right[-5:]):
        return None
    if name == "であり、" and halves.is_polite:
        return _Split(name, halves.comma - 2, "でした" if halves.is_past else "です")
    if halves.is_polite:
        return _Split(name, halves.comma - 1, verb.form("masu") + ("ました" if halves.is_past else "ます"))
    return _Split(name, halves.comma - 1, verb.before("た") if halves.is_past else verb.form("plain"))


def _main_word(halves: _Halves) -> str:
    """Gives the verb before the comma, without する and the passive."""
    steps = 1 + (halves.back(1).kind == "助動詞")
    is_light = halves.back(steps).lemma == "為る" and halves.back(steps + 1).is_noun
    return halves.back(steps + is_light).lemma


def _shares_tense(halves: _Halves, is_state: bool) -> bool:
    """A state goes with a state, and an event with an event: 1990年に設立され、…している has two tenses."""
    ending = [unit for unit in halves.right if unit.lemma not in ("た", "ます", "ない", "ず")][-1:]
    if not ending:
        return False
    ends_in_state = ending[0].lemma in (*_STATES, "だ", "です") or ending[0].kind == "形容詞"
    if halves.is_past:
        return is_state == ends_in_state and "現在" not in halves.left_text
    return not _DATED.search(halves.left_text) and (is_state or not ends_in_state)


def _verb(unit: Unit) -> Verb | None:
    return conjugated(unit.base, unit.conjugation, unit.lemma)


def _is_topic(unit: Unit) -> bool:
    return unit.surface == "は" and unit.kind == "助詞"


def _is_subject(unit: Unit) -> bool:
    return unit.surface in ("は", "が", "も", "を") and unit.subkind in ("係助詞", "格助詞")


def _is_negated(units: Sequence[Unit]) -> bool:
    return any(unit.lemma in ("ない", "無い", "ず") for unit in units)


def _is_conditional(units: Sequence[Unit]) -> bool:
    """Tells whether the units hold a condition, a time or a cause that may cover the second half too."""
    for unit, following in pairwise(units):
        if (
            unit.lemma in _CONDITIONS
            or unit.form.startswith("仮定形")
            or (unit.lemma, following.lemma) == ("て", "も")
        ):
            return True
        if unit.subkind == "接続助詞" and unit.surface in ("と", "から"):
            return True
        if unit.subkind == "準体助詞" and following.surface in ("で", "は", "に"):
            return True
    return False


def _suggestion(halves: _Halves, split: _Split) -> Suggestion:
    sentence = halves.sentence
    comma = sentence[halves.comma]
    replacement = split.ending + sentence.text[-1] + (split.opening + comma.surface if split.opening else "")
    subjects = (
        "".join(sorted({unit.surface for unit in half if _is_subject(unit)} - {"を"}))
        for half in (halves.left, halves.right)
    )
    context = {
        "class": "split " + split.name,
        "tag": ("past" if halves.is_past else "present") + " polite" * halves.is_polite,
        "role": " then ".join(subjects),
        "previous": _main_word(halves) if not split.opening else sentence[split.first - 1].lemma,
        "next": sentence[halves.comma + 1].surface,
        "previous_tag": sentence[split.first - 1].tag,
        "next_tag": sentence[halves.comma + 1].tag,
        "contrast": _contrast_in(halves) if split.name == "が、" else "",
        "negated": str(_is_negated(halves.left)),
        "reached": str(halves.is_modifier or _is_conditional(halves.left[:-1])),
    }
    measures = {"shorter_half": min(len(halves.left_text), len(halves.right_text), 40) / 20}
    rule = f"{split.name} -> 。{split.opening}{'、' * bool(split.opening)}"
    return Suggestion(sentence[split.first].start, comma.end, replacement, rule, "split", context, measures)
