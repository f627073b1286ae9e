import json

import openpyxl
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import Edit, SimpError, Simplifier, Status
from simp_core.documents.sentences import sentence_spans
from simp_core.languages.registry import get_language
from simp_core.pairs.files import SNOW_COLUMNS, Pair, read_pairs
from simp_core.pairs.prepare import prepare
from simp_core.pairs.selection import draw, in_band, likeness
from simp_core.rules.edits import apply_edits, find_edits, rewritten
from simp_core.rules.importing import import_rules
from simp_core.rules.mining import mine_rules
from simp_core.training.recipe import Recipe
from simp_core.training.run import open_run

JA = get_language("ja")
PIECES = [
    "彼は",
    "書籍",
    "を",
    "購入した",
    "。",
    " ",
    "New York",
    "１０．５",
    "ｶﾅ",
    "🎉",
    "\0",
    "\ud800",
    "「",
    "x",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map(lambda p: " ".join("".join(p).split()))


@pytest.fixture(scope="module")
def simplifier(japanese_model):
    return Simplifier.load(japanese_model)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("雨だ。本当？　はい！", ["雨だ。", "本当？", "はい！"]),
        ("3.5円だ。example.orgを見て。Mr.スミスだ。", ["3.5円だ。", "example.orgを見て。", "Mr.スミスだ。"]),
        ("彼は「行く。すぐだ。」と言った。次だ。", ["彼は「行く。すぐだ。」と言った。", "次だ。"]),
        (
            "注意\n・署名する。\n　①押す。\n（２）３．５円だ。",
            ["注意", "署名する。", "押す。", "３．５円だ。"],
        ),
        (
            "申請する人は市役所の窓口で、\n署名する。\n以上",
            ["申請する人は市役所の窓口で、\n署名する。", "以上"],
        ),
    ],
)
def test_sentences_are_found_inside_the_layout(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_words_have_base_forms_and_places_even_across_a_wrapped_line():
    words = JA.analyse("田中は 書\n籍を買った")
    assert [(word.forms[-1], word.start, word.end, word.exempt) for word in words[::2]] == [
        ("田中", 0, 2, True),
        ("書籍", 4, 7, False),
        ("買う", 8, 10, False),
    ]


def test_other_scripts_keep_their_own_spaces():
    assert JA.spaced("彼はNew YorkでiPhone15を2.5ドルで") == "彼 は New York で iPhone15 を 2.5 ドル で"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_an_edit_of_the_spaced_text_changes_nothing_else(text):
    spaced = JA.spaced(text)
    target = " ".join("本" if word == "書籍" else word for word in spaced.split())
    result = rewritten(text, spaced, find_edits(spaced, target), JA)
    assert result.text == apply_edits(text, result.edits)
    assert result.text.replace(" ", "") == target.replace(" ", "")
    assert result.text.count("New York") == text.count("New York")


def test_a_text_of_several_sentences_keeps_its_spaces(simplifier):
    [result] = simplifier.simplify(["　彼は書籍を購入した。　母は　さっき 住宅を作った。\n"])
    assert result.text == "　彼は本を買った。　母は　さっき 家を作った。\n"
    assert result.edits[0] == Edit(3, 5, "本", "書籍 -> 本")


@pytest.mark.parametrize("word", ["顕微鏡", "ＤＶＤ", "USB", "𠮷野家"])
def test_a_word_that_training_never_showed_is_copied(simplifier, word):
    assert simplifier.simplify([f"彼は{word}を購入した。"])[0].text == f"彼は{word}を買った。"


def test_each_language_is_left_alone_by_the_other_ones_model(simplifier, fluent_model):
    for model, text in [
        (simplifier, toy.SENTENCES[0]),
        (Simplifier.load(fluent_model), "彼は 書籍を 購入した。"),
    ]:
        [result] = model.simplify([text])
        assert (result.text, result.status) == (text, Status.OTHER_LANGUAGE)


def test_mined_and_imported_rules_are_in_words(tmp_path):
    mined = mine_rules(toy.JA_PAIRS)
    assert {"購入 し -> 買っ", "書籍 -> 本"} <= {str(mined[i]) for i in range(len(mined))}
    listed, _ = import_rules(toy.write_lines(tmp_path / "a.csv", ["署名する,名前を書く"]))
    assert str(listed[0]) == "署名 する -> 名前 を 書く"
    lines = ["親類\t親戚\t0.5\t0.8\t1\t0", "本\t書籍\t0.5\t0.8\t0\t1"]
    lexicon, counts = import_rules(toy.write_lines(tmp_path / "b.tsv", lines))
    assert (lexicon[0][:3], counts["rules"]) == (("親類", "親戚", 0.5), 1)


def test_a_recipe_that_does_not_name_the_language_is_refused(japanese_data):
    recipe = Recipe.parse(japanese_data | {"steps": 1, "model": {"backbone": {"kind": "lstm"}}}, "toy")
    with pytest.raises(SimpError, match="is not English; set the recipe's language"):
        open_run(recipe)


def test_prepare_reads_a_snow_workbook_and_selects_by_band_and_size(simp, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ID", "#日本語（原文）", SNOW_COLUMNS[1], "#英語(原文)"])
    for number, (source, target) in enumerate(toy.JA_PAIRS):
        book.active.append([number, source, f"{target}\n", "english"])
    book.create_sheet("評価用").append(["ID", SNOW_COLUMNS[0], "another"])
    book.save(tmp_path / "snow.xlsx")
    command = ["prepare", tmp_path / "snow.xlsx", "--output", tmp_path / "out.parquet", "--json"]
    simp(*command)
    assert read_pairs(str(tmp_path / "out.parquet")) == toy.JA_PAIRS

    counts = json.loads(simp(*command, "--s-bleu", 0.8, 1, "--size", 20)[1])
    assert (counts["outside_band"], counts["over_size"], counts["kept"]) == (234, 16, 20)
    assert all(source == target for source, target in read_pairs(str(tmp_path / "out.parquet")))
    assert "only 36 pairs" in simp(*command, "--s-bleu", 0.8, 1, "--size", 37)[2]
    assert "a lower and a higher value from 0 to 1" in simp(*command, "--s-bleu", 40, 60)[2]


def test_every_pair_is_in_one_band_and_a_smaller_draw_is_part_of_a_larger():
    pairs = [Pair(*pair) for pair in [*toy.JA_PAIRS, ("雨だ。", "雨だ。")]]
    bands = [in_band(pairs, likeness(pairs), *edges) for edges in [(0, 0.4), (0.4, 0.8), (0.8, 1)]]
    assert sorted(pair for band in bands for pair in band) == sorted(pairs)
    assert all(bands)
    assert bands[-1][-1] == pairs[-1]
    assert draw(pairs, 30)[:10] == draw(pairs, 10) != pairs[:10]


def test_prepare_keeps_full_width_characters_and_drops_only_the_held_out_sentence_itself():
    pairs = [Pair("６月に書籍を買う。", "６月に本を買う。"), Pair("６月に住宅を買う。", "６月に家を買う。")]
    assert prepare(pairs, ["6月に 住宅を買う"]).pairs == pairs[:1]


def test_the_published_workbook_is_read_whole(data):
    pairs = read_pairs(str(min(data.glob("snow/*T23*.xlsx"))))
    assert len(pairs) == 34_300
    assert all(source and target for source, target in pairs)
