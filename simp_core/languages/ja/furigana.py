"""The readings of a sentence's kanji."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from simp_core.languages.ja import numerals
from simp_core.languages.ja.phrases import starts_of_phrases
from simp_core.languages.ja.script import KANJI, hiragana
from simp_core.languages.ja.tagger import Sentence, Unit

Reading = tuple[int, int, str]

_RUN = re.compile(f"(?:{KANJI}|[ヶヵケカ](?=[月国所条年])|(?<={KANJI})[ヶケ](?={KANJI}))+")
_GIVEN = re.compile(r"[ぁ-ん]{0,3} ?[（(《][ぁ-んー・ 　]{1,40}[）)》]")
_NUMBER = re.compile(r"(?:\d+(?:[,，.．]\d+)*|[〇一二三四五六七八九十百千万億兆何数])+")
_COUNTED_WORD = re.compile("([一二三四五六七八九十]+)(日|人|条)")
_FIRST_OF_MONTH = re.compile(
    r"(?<![かヶヵカケ箇])月 ?[1１一]日|[1１一]日(?:付|から|午[前後]|[（(][月火水木金土日])"
)
# What these say after a number, before any change of sound.
_COUNTERS = {
    "日": "にち",
    "日間": "にちかん",
    "月": "がつ",
    "年": "ねん",
    "時": "じ",
    "分": "ふん",
    "分間": "ふんかん",
    "人": "にん",
    "名": "めい",
    "本": "ほん",
    "杯": "はい",
    "匹": "ひき",
    "泊": "はく",
    "発": "はつ",
    "歩": "ほ",
    "敗": "はい",
    "票": "ひょう",
    "品": "ひん",
    "編": "へん",
    "包": "ほう",
    "階": "かい",
    "軒": "けん",
    "足": "そく",
    "巻": "かん",
    "話": "わ",
    "国": "こく",
    "頭": "とう",
    "羽": "わ",
    "色": "しょく",
    "食": "しょく",
    "節": "せつ",
    "部屋": "へや",
    "箱": "はこ",
    "袋": "ふくろ",
    "組": "くみ",
    "通": "つう",
    "条": "じょう",
    "錠": "じょう",
    "男": "なん",
    "女": "じょ",
}
_LONGEST_SPELLING = 4
_REACH = 16


class _Exception(NamedTuple):
    reading: str
    before: re.Pattern[str]
    after: re.Pattern[str]


def furigana(text: str) -> list[Reading]:
    """Gives each run of kanji with its reading. One that includes its number, such as 3日, has both."""
    sentence = Sentence(text)
    starts = set(starts_of_phrases(sentence))
    runs: list[Reading] = []
    for start, end, reading in _readings(sentence):
        if runs and runs[-1][1] == start and start not in starts and not text[start].isdecimal():
            start, reading = runs[-1][0], runs.pop()[2] + reading
        runs.append((start, end, reading))
    return [run for run in runs if not _GIVEN.match(text, run[1])]


def _readings(sentence: Sentence) -> Iterator[Reading]:
    place = 0
    while place < len(sentence.units):
        unit = sentence[place]
        found = _number(sentence, place) or _exception(sentence, place)
        place, readings = found or (place + 1, _aligned(unit.surface, unit.start, hiragana(unit.kana)))
        yield from readings


def _aligned(spelling: str, start: int, reading: str) -> list[Reading]:
    """Shares a word's reading among its runs of kanji: 取り扱い has と and あつか."""
    runs = list(_RUN.finditer(spelling))
    if not runs or not reading:
        return []
    between = [re.escape(hiragana(kana)) for kana in _RUN.split(spelling)]
    shares = re.fullmatch("(.+?)".join(between), reading)
    if shares is None:
        return []
    return [
        (start + run.start(), start + run.end(), share)
        for run, share in zip(runs, shares.groups(), strict=True)
    ]


def _exception(sentence: Sentence, place: int) -> tuple[int, list[Reading]] | None:
    """Gives the place after the words that have a listed reading here, and that reading."""
    start = sentence[place].start
    for stop in range(min(place + _LONGEST_SPELLING, len(sentence.units)), place, -1):
        end = sentence[stop - 1].end
        spelling = sentence.text[start:end]
        for exception in _exceptions().get(spelling, ()):
            before = sentence.text[max(0, start - _REACH) : start]
            name = {"地名": "PLACE", "人名": "PERSON"}.get(sentence[place - 1].detail)
            fits = exception.before.search(before) or (name and name in exception.before.pattern)
            if fits and exception.after.match(sentence.text, end):
                return stop, _aligned(spelling, start, exception.reading)
    return None


@cache
def _exceptions() -> dict[str, list[_Exception]]:
    exceptions = defaultdict(list)
    for line in files(__package__).joinpath("readings.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            spelling, reading, before, after, *_ = [*line.replace("K", KANJI[1:-1]).split("\t"), "", ""]
            exceptions[spelling].append(_Exception(reading, re.compile(f"(?:{before})$"), re.compile(after)))
    return dict(exceptions)


def _number(sentence: Sentence, place: int) -> tuple[int, list[Reading]] | None:
    """Gives the place after the number that starts here and its counter, and their readings."""
    stop = place
    while _is_in_number(sentence, stop, place):
        stop += 1
    start = sentence[place].start
    numeral = sentence.text[start : sentence[stop - 1].end] if stop > place else ""
    counter = sentence[stop]
    found = _COUNTED_WORD.fullmatch(counter.surface)
    # Without 第, 四条 is a place.
    if found and (found[2] != "条" or sentence.text.endswith("第", 0, start)):
        numeral += found[1]
        counter = counter._replace(surface=found[2], start=counter.end - 1, kind="接尾辞", subkind="名詞的")
    if not _NUMBER.fullmatch(numeral) or (numeral in ("何", "数", "万") and not counter.is_noun):
        return None
    if not counter.is_noun or not counter.kana or counter.is_number or counter.subkind == "固有名詞":
        return stop, _numeral_readings(numeral, start, numerals.spoken(numeral)[0])
    if word := _word_of_its_own(sentence, start, numeral, counter):
        if counter.surface == "つ":
            return stop + 1, [(start, counter.start, word[:-1])] if _RUN.match(numeral) else []
        return stop + 1, [(start, counter.end, word)]
    sounds, reading = numerals.spoken(numeral, counter.surface, _counter_reading(sentence, counter))
    if counter.surface == "分" and _is_fraction(sentence, stop, start):
        sounds, reading = (
            numerals.spoken(numeral)[0],
            "ぶ" if sentence.text.endswith("割", 0, start) else "ぶん",
        )
    return stop + 1, _numeral_readings(numeral, start, sounds) + _aligned(
        counter.surface, counter.start, reading
    )


def _is_in_number(sentence: Sentence, place: int, first: int) -> bool:
    unit, previous = sentence[place], sentence[place - 1]
    if place > first and unit.start != previous.end:
        return False
    if unit.surface in (",", "，", ".", "．"):
        return place > first and previous.surface.isdecimal() and sentence[place + 1].surface.isdecimal()
    return unit.is_number and bool(_NUMBER.fullmatch(unit.surface))


def _word_of_its_own(sentence: Sentence, start: int, numeral: str, counter: Unit) -> str | None:
    text = sentence.text
    if counter.surface == "日" and numeral in ("1", "１", "一", "01"):
        is_date = _FIRST_OF_MONTH.search(text, max(0, start - 2), counter.end + 2)
        return "ついたち" if is_date else None
    if counter.surface == "人" and (
        text.endswith("第", 0, start) or text.startswith(("前", "称"), counter.end)
    ):
        return None
    if counter.surface == "日間":
        return word + "かん" if (word := numerals.word_for(numeral, "日")) else None
    # Notices say にじゅっさい for an age limit, and only conversation says はたち.
    if counter.surface == "歳" and numeral != "二十":
        return None
    return numerals.word_for(numeral, counter.surface)


def _counter_reading(sentence: Sentence, counter: Unit) -> str:
    if counter.surface == "月" and sentence.text.startswith(("以内", "間", "を超", "を経過"), counter.end):
        return "げつ"
    return _COUNTERS.get(counter.surface) or hiragana(counter.kana)


def _is_fraction(sentence: Sentence, place: int, start: int) -> bool:
    is_denominator = sentence[place + 1].surface == "の" and sentence[place + 2].is_number
    return is_denominator or sentence.text.endswith("割", 0, start)


def _numeral_readings(numeral: str, start: int, sounds: list[str]) -> list[Reading]:
    """Arabic digits need none."""
    return [
        (start + place, start + place + 1, sound)
        for place, (character, sound) in enumerate(zip(numeral, sounds, strict=True))
        if _RUN.match(character)
    ]
