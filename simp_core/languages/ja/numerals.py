"""The values of Japanese numerals, and how they are spoken with their counters."""

import re
import unicodedata
from decimal import Decimal

NUMERAL = re.compile(r"(?:\d+(?:,\d{3})*(?:\.\d+)?|[〇一二三四五六七八九十百千万億兆])+")
_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789", ",")
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000}
_LARGE_UNITS = {"万": 10**4, "億": 10**8, "兆": 10**12}
_SPOKEN_DIGITS = ("れい", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう")
_SPOKEN_UNITS = {"十": "じゅう", "百": "ひゃく", "千": "せん", "万": "まん", "億": "おく", "兆": "ちょう"}
_HALF_VOICED = str.maketrans("はひふへほ", "ぱぴぷぺぽ")
_VOICED = str.maketrans("はひふへほかきくけこさしすせそ", "ばびぶべぼがぎぐげござじずぜぞ")
# These are voiced after さん, せん, まん and なん: さんぼん, but よんほん.
_VOICING = ("本", "杯", "匹", "百", "千", "階", "軒", "足", "票", "俵", "遍")
# A counter of native origin doubles no consonant.
_NATIVE = ("桁", "組", "箱", "袋", "皿", "粒", "口", "通り", "切れ", "部屋", "柱", "棟", "株", "坪", "試合")
_WORDS_OF_THEIR_OWN = {
    "日": {
        2: "ふつか",
        3: "みっか",
        4: "よっか",
        5: "いつか",
        6: "むいか",
        7: "なのか",
        8: "ようか",
        9: "ここのか",
        10: "とおか",
        14: "じゅうよっか",
        20: "はつか",
        24: "にじゅうよっか",
    },
    "人": {1: "ひとり", 2: "ふたり"},
    "歳": {20: "はたち"},
    "つ": dict(enumerate(("ひと", "ふた", "みっ", "よっ", "いつ", "むっ", "なな", "やっ", "ここの"), 1)),
}
_OTHER_DIGITS = {
    "月": {"よん": "し", "なな": "しち", "きゅう": "く"},
    "時": {"よん": "よ", "なな": "しち", "きゅう": "く"},
    "日": {"なな": "しち", "きゅう": "く"},
    "年": {"よん": "よ"},
    "人": {"よん": "よ"},
    "円": {"よん": "よ"},
}


def value_of(numeral: str) -> Decimal:
    total = group = last = Decimal(0)
    for piece in re.findall(r"\d+(?:\.\d+)?|[^\d.]", numeral.translate(_DIGITS)):
        if piece in _SMALL_UNITS:
            group, last = group + (last or 1) * _SMALL_UNITS[piece], Decimal(0)
        elif piece in _LARGE_UNITS:
            total, group, last = total + (group + last or 1) * _LARGE_UNITS[piece], Decimal(0), Decimal(0)
        else:
            last = Decimal(piece)
    return total + group + last


def word_for(numeral: str, counter: str) -> str | None:
    """Gives a number and its counter where they make a word of their own, as 3日 makes みっか."""
    plain = unicodedata.normalize("NFKC", numeral)
    if counter not in _WORDS_OF_THEIR_OWN or len(plain) > 3 or not NUMERAL.fullmatch(plain) or "." in plain:
        return None
    word = _WORDS_OF_THEIR_OWN[counter].get(int(value_of(plain)))
    return word + "つ" if word and counter == "つ" else word


def spoken(numeral: str, counter: str = "", reading: str = "") -> tuple[list[str], str]:
    """Gives the sound of each character of a numeral, and of its counter, which is usually `reading`.

    Of Arabic digits only the last sound is given, at the last digit, since only it changes what follows."""
    sounds: list[str] = []
    for place, character in enumerate(numeral):
        if character in _SPOKEN_UNITS and sounds and sounds[-1]:
            sounds[-1], sound = _joined(sounds[-1], character, _SPOKEN_UNITS[character])
        elif character.isdecimal() and not numeral[place + 1 : place + 2].isdecimal():
            sound = _last_sound(numeral[: place + 1])
        else:
            sound = _sound_of(character)
        sounds.append(sound)
    if reading:
        sounds[-1], reading = _joined(sounds[-1], counter, reading)
    return sounds, reading


def _sound_of(character: str) -> str:
    if character in "〇一二三四五六七八九":
        return _SPOKEN_DIGITS[int(character.translate(_DIGITS))]
    return {**_SPOKEN_UNITS, "何": "なん", "数": "すう", "幾": "いく"}.get(character, "")


def _last_sound(digits: str) -> str:
    plain = re.sub("[,，]", "", digits[-16:])
    zeros = len(plain) - len(plain.rstrip("0０"))
    if not zeros or zeros == len(plain) or not plain[-zeros - 1].isdecimal():
        return _SPOKEN_DIGITS[int(plain[-1])]
    return _SPOKEN_UNITS["十百千万万万万億"[min(zeros, 8) - 1]]


def _joined(number: str, counter: str, reading: str) -> tuple[str, str]:
    """Gives the last sound of a number and the sound of its counter, as they change each other."""
    initial = reading[0]
    if counter in _NATIVE:
        return {"いち": "ひと", "に": "ふた"}.get(number, number) if counter != "試合" else number, reading
    if counter[0] in _OTHER_DIGITS and counter != "日本":
        digits = _OTHER_DIGITS[counter[0]]
        return (digits.get(number, number) if counter != "時間" or number != "なな" else number), reading
    is_hard = initial in "かきくけこはひふへほぱぴぷぺぽ"
    is_soft = initial in "さしすせそたちつてと"
    if (number in ("いち", "はち", "じゅう") and (is_hard or is_soft)) or (
        number in ("ろく", "ひゃく", "びゃく", "ぴゃく") and is_hard
    ):
        return number[:-1] + "っ", initial.translate(_HALF_VOICED) + reading[1:]
    if number in ("さん", "せん", "ぜん", "まん", "なん") and counter in _VOICING:
        is_voiced = initial in "はひふへほ" or number in ("さん", "なん") or counter == "軒"
        return number, (initial.translate(_VOICED) if is_voiced else initial) + reading[1:]
    if number.endswith("ん") and (number != "よん" or counter[0] in "分泊発歩"):
        return number, initial.translate(_HALF_VOICED) + reading[1:] if len(counter) == 1 or counter[
            0
        ] == "分" else reading
    return number, reading
