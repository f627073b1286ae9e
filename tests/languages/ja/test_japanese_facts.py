import pytest

from simp_core.checks.guard import Guard
from simp_core.languages.analysis import Analysis
from simp_core.languages.ja import tagger
from simp_core.languages.registry import get_language

JA = get_language("ja")


def faults(source, output):
    return set(Guard(Analysis(JA.spaced(source), JA)).faults(JA.spaced(output)))


@pytest.mark.parametrize(
    "sentences",
    [
        ["手法を提案する．", "結果，精度は３．５％上がった．"],
        ["１．Ｊ．ケネディの話．", "次だ．"],
        ["彼は「本を買った。明日返す。」と述べた。", "次だ。"],
        ["「行く。すぐだ。」", "彼は立った。"],
        ["株（新株を含む。）その他を売る。"],
        ["「閉じない。", "次だ。"],
        ["Yahoo!ニュースを見た。", "本当？と聞いた。"],
        ["晴れです😀", "本を買います🎉"],
        ["晴れだ。😀", "次だ。"],
        ["私は🍎を買う。"],
    ],
)
def test_sentences_end_at_their_stops_and_never_inside_a_quotation(sentences):
    line = "".join(sentences)
    assert [line[start:end] for start, end in JA.sentences(line)] == sentences


def test_a_line_that_ends_in_a_particle_hangs():
    assert [JA.hangs(line) for line in ("高価な書籍を", "窓口で，", "お知らせ", "買った。")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("piece", ["本を買った。", "ア"])
def test_mecab_gets_a_long_line_in_bounded_pieces(piece, monkeypatch):
    mecab, lengths = tagger._mecab(), []
    monkeypatch.setattr(tagger, "_mecab", lambda: lambda text: lengths.append(len(text)) or mecab(text))
    line = piece * (6000 // len(piece))
    assert JA.unspaced(JA.spaced(line)) == line
    assert "".join(line[unit.start : unit.end] for unit in tagger.tag(line)) == line
    assert max(lengths) <= 1000


@pytest.mark.parametrize(
    ("source", "output", "check"),
    [
        ("令和元年に始まった。", "令和年に始まった。", "numbers"),
        ("一回二錠を飲む。", "１回２鍵を飲む。", "units"),
        ("1回1包を飲む。", "1回包を飲む。", "units"),
        ("1包を服用する。", "1包を薬を飲む。", "repeats"),
        ("精度は3.5%向上した．", "精度は3.5%向した．", "fragment"),
        ("三時間かかる。", "3時かかる。", "units"),
        ("場所に廃棄する。", "場所に棄棄棄する。", "repeats"),
        ("明日（あした）は雨だ。", "明日（明日）は雨だ。", "repeats"),
        ("会に出席（しゅっせき）する。", "会に参加（しゅっせき）する。", "names"),
        ("彼は「本を買った。明日返す。」と述べた。", "彼は「本を買った。明日。」と言った。", "names"),
        ("書籍を購入した．", "本を買った．した．", "ending"),
        ("書籍を購入します🎉", "本を買います🎉を見ます", "ending"),
    ],
)
def test_the_guard_refuses_each_kind_of_slip(source, output, check):
    assert check in faults(source, output)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("令和元年に開始した。", "令和1年に始まった。"),
        ("一回二錠を服用する。", "1回2錠を飲む。"),
        ("三万円を支払う。", "30,000円を払う。"),
        ("5名が来た。", "5人が来た。"),
        ("複数の店がある。", "2つ以上の店がある。"),
        ("まもなく到着する。", "もうすぐ着く。"),
        ("年齢を問わず入れる。", "年齢に関係なく入れる。"),
        ("予約は不要だ。", "予約は必要ない。"),
        ("彼は「行く」と述べた。", "彼は「行く」と言った。"),
        ("隔週で開く。", "1週間おきに開く。"),
    ],
)
def test_the_guard_passes_true_rewrites(source, output):
    assert faults(source, output) == set()


def test_a_real_negation_may_not_be_lost_beside_an_idiom():
    assert "negation" in faults("まもなく来ない。", "もうすぐ来る。")


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("毎日", "日々", "毎週"),
        ("隔週", "2週間に1回", "毎週"),
        ("1日3回", "一日に三回", "3日に1回"),
        ("6時間おき", "6時間ごと", "6日ごと"),
    ],
)
def test_intervals_are_the_same_however_they_are_put(one, same, other):
    assert JA.intervals(one) == JA.intervals(same) != JA.intervals(other)


def test_the_base_form_of_every_particle_and_auxiliary_is_a_function_word():
    words = JA.analyse("本ばかり読ませられなければ百円でしょう")
    content = [
        word.forms[-1] for word in words if not word.exempt and not JA.is_function_word(word.forms[-1])
    ]
    assert content == ["本", "読む", "円"]
