import json
import math
import random

import pyarrow.parquet as pq
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import Edit, SimpError, Simplifier, Status
from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import setup_for
from simp_core.languages.registry import get_language
from simp_core.lexicon.limit import WordLimit
from simp_core.lexicon.lists import UserLists
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.folder import read_model
from simp_core.options import Options
from simp_core.pipeline.sentences import Pipeline
from simp_core.rules.edits import apply_edits
from simp_core.search.spelling import PENALTIES, Spelling
from simp_core.systems.base import Proposer, Rewording

EN = get_language("en")


def limit(words, mode="strict"):
    return WordLimit(Vocabulary(frozenset(words.split())), mode, "en")


def flagging(rewrite, words):
    class Fixed(Proposer):
        def propose(self, drafts, count, attempt):
            return [[Rewording(rewrite(draft.source))] for draft in drafts]

    return Pipeline(Fixed(), UserLists(limit=limit(words, "prefer")))


def flagged(result):
    return [edit.replacement for edit in result.edits if edit.reason == Status.HARD_WORDS]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("model", "code", "pairs"),
    [
        ("toy_model", "en", toy.PAIRS),
        ("fluent_model", "en", toy.PAIRS),
        ("japanese_model", "ja", toy.JA_PAIRS),
    ],
    ids=["subwords", "words", "japanese"],
)
def test_a_strict_output_has_no_other_word_unless_it_is_the_sources_and_is_named(
    request, tmp_path, model, code, pairs, seed
):
    generator, language = random.Random(seed), get_language(code)

    def base_forms(text):
        return {word.forms[-1] for word in language.analyse(text) if not word.exempt}

    known = sorted({form for pair in pairs for text in pair for form in base_forms(text)})
    sources = [source for source, _ in generator.sample(pairs, 20)]
    folder = request.getfixturevalue(model)
    free = zip(sources, Simplifier.load(folder, guard=False).simplify(sources), strict=True)
    brought = {form for source, result in free for form in base_forms(result.text) - base_forms(source)}
    # The list lacks a word that the model brings in when it may, so the limit has something to do.
    # The model of subwords has learned too little to bring in a known word.
    known.remove(generator.choice(known if model == "toy_model" else sorted(brought & set(known))))
    path = toy.write_lines(tmp_path / "list.txt", generator.sample(known, len(known) - 2 * seed - 1))
    vocabulary = Vocabulary.read(path)
    simplifier = Simplifier.load(folder, guard=False, vocabulary=path, vocabulary_mode="strict")
    for source, result in zip(sources, simplifier.simplify(sources), strict=True):
        if result.status == Status.UNSAFE:
            assert result.text == source
            continue
        hard = [word for word in language.analyse(result.text) if not vocabulary.allows(word)]
        assert flagged(result) == [result.text[word.start : word.end] for word in hard]
        assert (result.status == Status.HARD_WORDS) == bool(hard)
        assert {word.forms[-1] for word in hard} <= base_forms(source)
        assert apply_edits(source, result.edits) == result.text


def test_strict_forbids_the_models_own_choice_and_prefer_only_charges_for_it(japanese_model, tmp_path):
    words = Vocabulary.read(f"{japanese_model}/vocabulary.txt").words - {"本"}
    path, source = toy.write_lines(tmp_path / "list.txt", words), ["彼は書籍を購入した。"]
    [preferred], [strict] = (
        Simplifier.load(japanese_model, vocabulary=path, vocabulary_mode=mode).simplify(source)
        for mode in ("prefer", "strict")
    )
    assert (preferred.text, flagged(preferred)) == ("彼は本を買った。", ["本"])
    assert "本" not in strict.text
    assert strict.text.endswith("買った。")


def test_an_unknown_hard_word_stays_and_is_named_unless_it_is_a_term(japanese_model, tmp_path):
    options, source = {"vocabulary": "core", "vocabulary_mode": "strict"}, ["彼は顕微鏡を購入した。"]
    [result] = Simplifier.load(japanese_model, **options).simplify(source)
    assert (result.text, result.status) == ("彼は顕微鏡を買った。", Status.HARD_WORDS)
    assert "".join(flagged(result)) == "顕微鏡"
    keep = toy.write_lines(tmp_path / "keep.txt", ["顕微鏡", "書籍"])
    results = Simplifier.load(japanese_model, keep=keep, **options).simplify(
        [*source, "彼は書籍を購入した。"]
    )
    assert [(r.text, r.status) for r in results] == [
        ("彼は顕微鏡を買った。", Status.SIMPLIFIED),
        ("彼は書籍を買った。", Status.SIMPLIFIED),
    ]


@pytest.mark.parametrize(
    ("output", "strict", "prefer"),
    [
        ("The teachers bought 12 boats.", 0, 0),
        ("Okafor's teacher bought (a boat).", 0, 0),
        ("The teacher purchased a boat", 1, 1),
        ("Purchased, purchased.", 2, 2),
        ("The teacher obtained a boat.", math.inf, 1),
        ("The teacher bought a Residence.", math.inf, 1),
        ("The teacher bought a boatman.", math.inf, 1),
        ("The teacher bought a bo", math.inf, 1),
    ],
)
def test_the_prices_of_a_words_tokens_add_up_to_that_of_the_word(toy_model, output, strict, prefer):
    model = read_model(toy_model).assemble()
    tokens = [*model.tokenizer.encode(output), model.backbone.end_token]
    for mode, words in {"strict": strict, "prefer": prefer}.items():
        spelling = Spelling(limit("the a teacher buy boat", mode), model.tokenizer, model.backbone.end_token)
        constraints, total, state = spelling.constraint("The teacher Okafor purchased a boat."), 0, ""
        for token in tokens:
            if total < math.inf:
                penalty, state = constraints.step(state, token)
                total += penalty
        assert total == words * PENALTIES[mode]


@pytest.mark.parametrize(
    ("output", "accepted"),
    [("We pay 5 fines.", True), ("We remit 5 fines.", True), ("We pay fines.", False), ("We owe 5.", False)],
)
def test_a_strict_output_may_not_lose_a_number_or_add_a_hard_word(output, accepted):
    assert limit("we pay").accepts("We remit 5 fines.", output) == accepted


SENTENCES = st.lists(st.sampled_from(["we", "pay", "remit", "fines", "re-pay", ","]), min_size=1, max_size=7)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(SENTENCES.map(" ".join), SENTENCES.map(" ".join))
def test_flags_name_each_hard_word_and_leave_the_output_as_it_is(source, target):
    [result] = flagging(lambda sentence: target, "we pay").rewrite([source])
    assert apply_edits(source, result.edits) == result.text == target
    assert flagged(result) == [w for w in target.replace("-", " ").split() if w not in ("we", "pay", ",")]


def test_flags_point_into_a_wrapped_text():
    [result] = Simplifier(flagging(lambda sentence: sentence.replace("purchased", "bought"), "we")).simplify(
        ["We\n purchased\n fines."]
    )
    assert result.text == "We\n bought\n fines."
    assert result.edits == (
        Edit(4, 13, "bought", reason="hard_words"),
        Edit(15, 20, "fines", reason="hard_words"),
    )


def test_a_term_of_several_words_travels_as_one_stand_in(toy_model):
    stand_ins = read_model(toy_model).assemble().stand_ins("The (old council) met.", {"old council"})
    assert stand_ins.hide("The (old council) met.") == "The (ZQ1) met."
    assert stand_ins.restore("ZQ1 met.") == "old council met."


def test_a_vocabulary_is_derived_from_the_simple_side(simp, tmp_path):
    lines = ["We purchased it.\tWe bought it."] * 5 + ["Ann purchased 2 cars.\tAnn purchased 2 cars."]
    command = ["rules", "vocabulary", toy.write_lines(tmp_path / "p.tsv", lines), "--output", tmp_path / "v"]
    assert json.loads(simp(*command, "--json")[1])["words"] >= 4
    assert set((tmp_path / "v").read_text().split()) - {"ann"} == {"we", "buy", "it", "car"}
    simp(*command, "--size", 3)
    assert (tmp_path / "v").read_text().split() == ["buy", "it", "we"]


@pytest.mark.parametrize(
    "lines", [["本\t初級", "書籍\t中級", "典籍\t上級"], ["level,word", "初級,本", "中級,書籍", "上級,典籍"]]
)
def test_of_a_graded_list_only_the_beginners_words_are_core(tmp_path, lines):
    path = toy.write_lines(tmp_path / "levels.csv", lines)
    assert Vocabulary.read(path).words == {"本"}


def test_a_vocabulary_that_cannot_serve_is_refused(fluent_model, japanese_data):
    for options, message in [
        ({"vocabulary": "core"}, "has no core vocabulary"),
        ({"vocabulary": japanese_data["vocabulary"]}, "is Japanese, and the model .* is for en"),
        ({"vocabulary_mode": "strict"}, "needs a vocabulary"),
    ]:
        with pytest.raises(SimpError, match=message):
            Simplifier.load(fluent_model, **options)


def test_a_corpus_is_decoded_again_when_the_list_changes(tmp_path):
    source, output = toy.write_lines(tmp_path / "in.txt", ["We pay fines."]), str(tmp_path / "out")
    for words, status in [(["we", "pay"], "hard_words"), (["we", "pay", "fine"], "unchanged")]:
        options = Options(model="copy", vocabulary=toy.write_lines(tmp_path / "list.txt", words))
        Job(Request(source, output)).run(setup_for(options), toy.InProcess())
        assert pq.read_table(output)["simplify_status"].to_pylist() == [status]
