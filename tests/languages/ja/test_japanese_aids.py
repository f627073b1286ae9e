import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core.languages.registry import get_language

JA = get_language("ja")


def with_readings(text):
    for start, end, reading in reversed(JA.furigana(text)):
        text = f"{text[:start]}[{text[start:end]}|{reading}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    "expected",
    [
        "[私|わたし]は[日本|にほん]で[働|はたら]く。",
        "お[問|と]い[合|あ]わせは[市役所|しやくしょ]へ。",
        "4[月|がつ][1日|ついたち]から1[日|にち]3[回|かい][飲|の]む。",
        "[令和元年五月一日|れいわがんねんごがつついたち]",
        "[20日|はつか]と[14日|じゅうよっか]と15[日|にち]と[3日間|みっかかん]",
        "[1人|ひとり]と[二人|ふたり]と[四人|よにん]と3[人|にん]",
        "1[本|ぽん]と2[本|ほん]と３[本|ぼん]と[六本|ろっぽん]と1,000[本|ぼん]",
        "[九時|くじ]の10[分|ぷん]と5[分|ふん]と[三分|さんぶん]の[一|いち]",
        "[三百円|さんびゃくえん]と[八千円|はっせんえん]と[一|ひと]つ",
        "[一|いっ]か[月|げつ]と6[ヶ月|かげつ]",
        "[第四条|だいよんじょう]による。",
        "[何|なに]を[何本|なんぼん]",
        "お[住|す]まいの[方|かた]は[右|みぎ]の[方|ほう]へ。",
        "[外国人|がいこくじん]の[避難所|ひなんじょ]",
        "[田中|たなか]さんは[株式会社|かぶしきがいしゃ]にいる。",
        "[工事|こうじ]を[行|おこな]って、[駅|えき]へ[行|い]った。",
        "[毎週火曜日|まいしゅうかようび]と6[月|がつ][3日|みっか]（[月|げつ]）",
        "明日（あした）は[雨|あめ]だ。",
    ],
)
def test_kanji_get_their_readings(expected):
    text = re.sub(r"\[|\|[^]]*]", "", expected)
    spoken = re.sub(r"\[[^|]*\||]", "", expected)
    found = with_readings(text)
    # Whether neighbouring words share one reading does not matter.
    assert re.sub(r"\[[^|]*\||]", "", found) == spoken


def test_a_reading_covers_the_kanji_alone_unless_the_number_is_part_of_the_word():
    assert with_readings("3日に2本を取り扱う") == "[3日|みっか]に2[本|ほん]を[取|と]り[扱|あつか]う"


@pytest.mark.parametrize(
    "expected",
    [
        "兄は 高い 本を 買いました。",
        "申請書を 市役所に 提出してください。",
        "この 制度については、毎日 説明しています。",
        "お金を 払わなければなりません。",
        "これは 本ではない。",
        "市長は 「行く」と 言った。",
    ],
)
def test_phrases_start_at_content_words(expected):
    text = expected.replace(" ", "")
    places = [0, *JA.phrase_starts(text), len(text)]
    assert " ".join(text[start:end] for start, end in pairwise(places)) == expected


def test_no_phrase_starts_where_there_is_a_space_already():
    assert JA.phrase_starts("兄は New York　に 行く") == []


PIECES = [
    "一",
    "十",
    "何",
    "0",
    "３",
    "٣",
    ",",
    ".",
    "日",
    "本",
    "つ",
    "人",
    "ヶ",
    "月",
    "方",
    "の",
    " ",
    "\0",
    "𠮷",
    "々",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_readings_are_in_hiragana_and_never_overlap(text):
    previous = 0
    for start, end, reading in JA.furigana(text):
        assert previous <= start < end <= len(text)
        assert re.fullmatch("[ぁ-ゔー]+", reading)
        previous = end
    assert all(0 < place < len(text) for place in JA.phrase_starts(text))
