import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError
from simp_core.languages.ja.conjugation import FORMS, verb_of
from simp_core.languages.registry import get_language
from simp_core.rules.lexicon import parse_rules

JA = get_language("ja")
RULES = """
購入する | verb | 買う | always
閲覧する | verb | 見る | always
熟読する | verb | よく読む | always
用いる | verb | 使う | always
行う | verb | する | always
に位置する | verb | にある | always
を有する | verb | を持つ | always
に赴く | verb | に行く | always
持参する | verb | 持ってくる | always
選ぶ | verb | 決める | always
減少する | verb | 減る | always
改名する | verb | 名前を変える | always
変更される | verb | 変わる | always
高価 | na | 高い | always
良好 | na | いい | always
容易 | na | 簡単 | always
豊富 | na | 多い | always
巨大 | na | とても大きい | always
名高い | adj | 有名 | always
幼い | adj | 小さい | always
書籍 | noun | 本 | always
位置 | noun | 場所 | always
討論 | noun | 話し合い | always
交渉 | noun | 話し合い | always
元 | noun | 前 | always
錠 | noun | 鍵 | always
に基づいて | phrase | をもとに | always
に関する | phrase | についての | always
人力で | phrase | 人の力で | always
販売する | verb | 売る | always
合併 | noun | （一つになること） | always
直ちに | phrase | すぐに | always
避難所 | noun | （災害のときに逃げる場所） | always
避難 | noun | 逃げること | always
"""


def suggester(lines):
    return JA.suggester(list(parse_rules(lines.splitlines(), "the test")))


def applied(sentence, lines=RULES):
    for suggestion in reversed(suggester(lines).suggest(sentence)):
        sentence = sentence[: suggestion.start] + suggestion.replacement + sentence[suggestion.end :]
    return sentence


@pytest.mark.parametrize(
    ("verb", "forms"),
    [
        ("書く", "書く 書か 書か 書き 書い 書け 書こう 書かれ 書かせ 書け"),
        ("行く", "行く 行か 行か 行き 行っ 行け 行こう 行かれ 行かせ 行け"),
        ("帰る", "帰る 帰ら 帰ら 帰り 帰っ 帰れ 帰ろう 帰られ 帰らせ 帰れ"),
        ("変える", "変える 変え 変え 変え 変え 変えれ 変えよう 変えられ 変えさせ 変えられ"),
        ("する", "する し せ し し すれ しよう され させ でき"),
        ("来る", "来る 来 来 来 来 来れ 来よう 来られ 来させ 来られ"),
    ],
)
def test_each_class_of_verb_has_its_forms(verb, forms):
    assert [verb_of(verb).form(name) for name in FORMS] == forms.split()


@pytest.mark.parametrize(
    ("hard", "simple"),
    [
        ("車を購入した。", "車を買った。"),
        ("車を購入しません。", "車を買いません。"),
        ("車を購入しなかった。", "車を買わなかった。"),
        ("車を購入せずに帰る。", "車を買わずに帰る。"),
        ("車を購入すれば済む。", "車を買えば済む。"),
        ("車を購入しよう。", "車を買おう。"),
        ("車を購入したい。", "車を買いたい。"),
        ("車を購入すべきだ。", "車を買うべきだ。"),
        ("弟に車を購入させた。", "弟に車を買わせた。"),
        ("車を購入できない。", "車を買えない。"),
        ("車を購入し、売る。", "車を買い、売る。"),
        ("紙を閲覧し、返す。", "紙を見て、返す。"),
        ("紙は閲覧されている。", "紙は見られている。"),
        ("紙を熟読してください。", "紙をよく読んでください。"),
        ("紙を熟読したら返す。", "紙をよく読んだら返す。"),
        ("色を選んだ。", "色を決めた。"),
        ("油が用いられる。", "油が使われる。"),
        ("工事を行わず、待つ。", "工事をせず、待つ。"),
        ("油を用いることは行える。", "油を使うことはできる。"),
        ("権利を有さない。", "権利を持たない。"),
        ("町に赴いた。", "町に行った。"),
        ("傘を持参しない。", "傘を持ってこない。"),
        ("町は北に位置している。", "町は北にある。"),
        ("町は北に位置していました。", "町は北にありました。"),
        ("町は北に位置しない。", "町は北にない。"),
        ("時間が変更されました。", "時間が変わりました。"),
        ("高価な車だ。", "高い車だ。"),
        ("車は高価だった。", "車は高かった。"),
        ("車は高価でした。", "車は高かったです。"),
        ("車は高価である。", "車は高い。"),
        ("車は高価ではない。", "車は高くない。"),
        ("車は高価で、重い。", "車は高くて、重い。"),
        ("車は高価なので売る。", "車は高いので売る。"),
        ("天気は良好だった。", "天気はよかった。"),
        ("容易に開く。", "簡単に開く。"),
        ("名高い寺だ。", "有名な寺だ。"),
        ("寺は名高かった。", "寺は有名だった。"),
        ("幼かった。", "小さかった。"),
        ("法に基づいて直ちに書籍を返す。", "法をもとにすぐに本を返す。"),
        ("避難所へ行く。", "避難所（災害のときに逃げる場所）へ行く。"),
        ("避難所へ行き、避難所で待つ。", "避難所（災害のときに逃げる場所）へ行き、避難所で待つ。"),
        ("討論や交渉をする。", "話し合いや交渉をする。"),
        ("😀 私は　書籍を売る。", "😀 私は　本を売る。"),
    ],
)
def test_the_simple_side_takes_the_form_of_the_hard_one(hard, simple):
    assert applied(hard) == simple


@pytest.mark.parametrize(
    "sentence",
    [
        "電子書籍を売る。",
        "書籍化が決まる。",
        "車を再購入する。",
        "車をご購入します。",
        "車を購入し得る。",
        "中心に位置づける。",
        "令和元年に二錠を飲む。",
        "彼は「書籍を購入した」と言う。",
        "書籍を購入した。」と言う。",
        "書籍（しょせき）を売る。",
        "書籍とは、紙を束ねた物だ。",
        "これを書籍と呼ぶ。",
        "個人情報の保護に関する法律を読む。",
        "本や書籍を売る。",
        "人口が減少される。",
        "店を改名した。",
        "豊富な水がある。",
        "非常に巨大な岩だ。",
        "法に基づいている。",
        "工事を行える。",
        "動力は人力である。",
        "薬を販売できる。",
        "資料を閲覧されたい。",
        "書籍とも。",
        "隣の町と合併。",
        "避難所・学校へ行く。",
        "書籍、図書とも言う。",
        "避難所とは学校などで、避難所には水がある。",
        "この話は税に関する。",
        "避難所（学校）へ行く。",
        "学校（町の避難所など）へ行く。",
    ],
)
def test_nothing_is_suggested_where_an_edit_would_be_wrong(sentence):
    assert suggester(RULES).suggest(sentence) == []


@pytest.mark.parametrize(
    ("conditions", "allowed", "refused"),
    [
        ("only を_", "会を開始する。", "会が開始する。"),
        ("not 会を/式を_", "店を開始する。", "式を開始する。"),
        ("only 状を_", "状を開始する。", "症状を開始する。"),
        ("only を..._", "会をすぐ開始する。", "会がすぐ開始する。"),
        ("active", "会を開始した。", "会が開始された。"),
        ("passive", "会が開始された。", "会を開始させた。"),
        ("only _れる", "会が開始されました。", "会を開始しました。"),
        ("not _ている", "会を開始してください。", "会が開始されており、混む。"),
        ("only _NOUN", "会を開始した人だ。", "会を開始した。"),
        ("only _END", "会を開始します。", "会を開始する人だ。"),
        ("only START_", "開始する。", "すぐ開始する。"),
        ("only NUMに_", "3時に開始する。", "朝に開始する。"),
        ("not 裁判/判決", "会を開始する。", "会を開始すると判決が出た。"),
    ],
)
def test_conditions_decide_where_a_rule_fires(conditions, allowed, refused):
    rule = suggester(f"開始する | verb | 始める | sense | {conditions}")
    assert len(rule.suggest(allowed)) == 1
    assert rule.suggest(refused) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [("a | adv | b | always", "part of speech 'adv'"), ("a | na | b | always | x", "'x'")],
)
def test_a_faulty_rule_is_refused(line, message):
    with pytest.raises(SimpError, match=message):
        suggester(line)


def test_the_judge_is_told_the_argument_and_the_auxiliary():
    [verb] = suggester(RULES).suggest("兄は車を購入した。")
    [noun] = suggester(RULES).suggest("兄は書籍を寄付した。")
    assert verb.rule == "購入する -> 買う"
    assert (verb.context["argument"], verb.context["auxiliary"]) == ("車を", "た")
    assert (noun.context["role"], noun.context["predicate"]) == ("を", "寄付")


def test_an_explanation_is_an_insertion():
    [found] = suggester(RULES).suggest("避難所へ行く。")
    assert found[:5] == (
        3,
        3,
        "（災害のときに逃げる場所）",
        "避難所 -> （災害のときに逃げる場所）",
        "explain",
    )


def test_the_terms_that_a_sentence_explains_are_found():
    assert JA.explained_terms("確定申告とは、税の手続きだ。") == {"確定申告"}
    assert "避難所" in JA.explained_terms("近くの避難所（逃げる場所）へ行く。")
    assert JA.explained_terms("近くの避難所へ行く。") == set()


LEFT = "市は駅前の古い図書館を三月の終わりに"
RIGHT = "新しい図書館を市役所の隣の広い土地に"


@pytest.mark.parametrize(
    ("joint", "ending", "split"),
    [
        ("閉鎖し、", "建てた。", "閉鎖した。"),
        ("閉鎖し、", "建てます。", "閉鎖します。"),
        ("取り壊し、", "建てました。", "取り壊しました。"),
        ("閉鎖しており、", "建てています。", "閉鎖しています。"),
        ("閉鎖したが、", "建てなかった。", "閉鎖した。しかし、"),
        ("閉鎖したため、", "建てます。", "閉鎖しました。そのため、"),
        ("閉鎖するので、", "建てる。", "閉鎖する。そのため、"),
    ],
)
def test_a_split_gives_the_first_half_the_tense_and_politeness_of_the_second(joint, ending, split):
    assert applied(LEFT + joint + RIGHT + ending, "") == LEFT + split + RIGHT + ending


@pytest.mark.parametrize(
    "sentence",
    [
        LEFT + "閉鎖し、" + RIGHT + "建てた会社に金を払った。",
        LEFT + "閉鎖し、" + RIGHT + "建てれば困らない。",
        LEFT + "閉鎖し、" + RIGHT + "建てなければならない。",
        LEFT + "閉鎖し、" + RIGHT + "建てたと発表した。",
        LEFT + "閉鎖し、" + RIGHT + "建てている。",
        LEFT + "閉鎖するため、" + RIGHT + "建てた。",
        "火事の場合は" + LEFT + "閉鎖し、" + RIGHT + "建てる。",
        "市長は「" + LEFT + "閉鎖し、" + RIGHT + "建てた」と言った。",
        "市は図書館を閉鎖し、店を建てた。",
    ],
)
def test_no_split_is_made_where_something_reaches_across(sentence):
    assert suggester("").suggest(sentence) == []


PIECES = [
    "書籍",
    "を",
    "購入し",
    "た",
    "高価",
    "な",
    "、",
    "。",
    "「",
    "）",
    " ",
    "\0",
    "\ud800",
    "避難所",
    "が",
    LEFT,
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_suggestions_lie_in_the_sentence_in_order_and_change_it(sentence):
    found = suggester(RULES).suggest(sentence)
    assert [one.start for one in found] == sorted(one.start for one in found)
    for one in found:
        assert 0 <= one.start <= one.end <= len(sentence)
        assert sentence[one.start : one.end] != one.replacement
