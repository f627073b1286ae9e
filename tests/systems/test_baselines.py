import json
import math
import random

import pytest
import toy
import yaml

from simp_core import Edit, SimpError, Simplifier
from simp_core.languages.registry import get_language
from simp_core.model.ngrams import BEGINNING, END, LanguageModel, count_trigrams
from simp_core.pipeline.sentences import Pipeline
from simp_core.systems.phrase_based.alignment import align
from simp_core.systems.phrase_based.phrases import phrase_table
from simp_core.systems.phrase_based.translation import FIRST_WEIGHTS, Features, Translator
from simp_core.systems.phrase_based.tuning import tune


def random_sentences(seed, count):
    generator, words = random.Random(seed), "abcdefghijklmnop"
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [generator.choices(words, weights, k=generator.randint(1, 7)) for _ in range(count)]


@pytest.fixture
def trained(simp, tmp_path):
    def train(recipe):
        (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe | {"output": str(tmp_path / "run")}))
        code, out, error = simp("train", tmp_path / "recipe.yaml", "--json")
        assert code == 0, error
        return json.loads(out)["model"]

    return train


@pytest.fixture(scope="module")
def translator():
    model = LanguageModel(
        count_trigrams(target.lower().replace(".", " .").split() for _, target in toy.PAIRS)
    )
    return Translator(phrase_table(toy.PAIRS), model, FIRST_WEIGHTS, get_language("en"))


@pytest.mark.parametrize("count", [3, 400])
@pytest.mark.parametrize("history", [BEGINNING, ("a", "b"), ("p", "o"), ("unknown", "a"), ("a", "unknown")])
def test_the_language_models_probabilities_sum_to_one(count, history):
    sentences = random_sentences(0, count)
    model, words = LanguageModel(count_trigrams(sentences)), {word for row in sentences for word in row}
    total = sum(math.exp(model.log_probability(history, word)) for word in [*words, END, "unknown"])
    assert total == pytest.approx(1)


def test_a_word_of_many_contexts_is_likelier_in_a_new_one_than_a_frequent_word_of_one():
    model = LanguageModel(count_trigrams([["san", "francisco"]] * 9 + [[c, "cup"] for c in "abc"]))
    assert model.log_probability(("x", "y"), "cup") > model.log_probability(("x", "y"), "francisco")


def test_aligned_units_cover_both_sides_in_order():
    pairs = list(zip(random_sentences(1, 200), random_sentences(2, 200), strict=True))
    for (source, target), units in zip(pairs, align(pairs), strict=True):
        assert [place for unit in units for place in unit.old] == list(range(len(source)))
        assert [place for unit in units for place in unit.new] == list(range(len(target)))
        assert all(unit.old or unit.new for unit in units)


def test_two_changed_neighbours_are_told_apart_by_the_other_pairs():
    texts = [("we require cash", "we need money"), ("i require it", "i need it"), ("his cash", "his money")]
    units = next(align([(source.split(), target.split()) for source, target in texts]))
    assert units == [(range(place, place + 1),) * 2 for place in range(3)]


def test_a_translations_score_is_its_weighted_features(translator):
    found = translator.translate("The tenant purchased an automobile.")
    assert len({translation.words for translation in found}) == len(found) > 1
    for translation in found:
        products = (
            weight * value for weight, value in zip(translator.weights, translation.features(), strict=True)
        )
        assert translation.score == pytest.approx(sum(products))


def test_tuning_repairs_bad_weights(translator, monkeypatch):
    monkeypatch.setattr(translator, "weights", Features(language_model=-1))
    source, target = "The tenant purchased an automobile.", "The tenant bought a car."
    assert Pipeline(translator).rewrite([source])[0].text != target
    assert tune(translator, [source], [[target]]) == pytest.approx(100)
    assert Pipeline(translator).rewrite([source])[0].text == target


def test_phrase_based_translation_keeps_capitals_and_unknown_words(translator):
    [result] = Pipeline(translator).rewrite(["Łódź (NASA) purchased an automobile, Ann said."])
    assert result.text == "Łódź (NASA) bought a car, Ann said."


def test_a_trained_phrase_based_model_works_wherever_a_model_does(simp, trained, japanese_data):
    model = trained(japanese_data | {"system": "phrase-based", "language": "ja"})
    assert simp("text", "猫は　書籍を購入した。", "--model", model)[1] == "猫は　本を買った。\n"
    tune_set = japanese_data["validation"]
    files = ["--source", tune_set["source"], "--references", *tune_set["references"]]
    scores = json.loads(simp("evaluate", *files, "--model", model, "--vocabulary", "core", "--json")[1])
    assert (scores["s_bleu"], scores["simplicity"]) == pytest.approx((100, 100))
    assert json.loads(simp("evaluate", *files, "--model", "copy", "--json")[1])["s_bleu"] < 60
    with pytest.raises(SimpError, match="is a baseline, which does not take --rules"):
        Simplifier.load(model, rules=japanese_data["rules"])


def test_lexical_substitution_replaces_only_hard_words_in_the_form_that_the_context_asks(
    trained, tmp_path, japanese_data
):
    rules = toy.write_lines(
        tmp_path / "r.csv", ["書籍,本,0.5", "書籍,売る,0.9", "求める,買う,0.5", "花,車,1"]
    )
    model = trained(japanese_data | {"system": "lexical", "language": "ja", "rules": rules})
    first, second = Simplifier.load(model).simplify(["彼は書籍を作った。", "彼は花を求めた。"])
    assert first.edits == (Edit(2, 4, "本", "書籍 -> 本"),)
    assert second.text == "彼は花を買った。"


def test_a_baseline_without_what_it_needs_is_refused(simp, tmp_path):
    recipe = toy.write_lines(tmp_path / "r.yaml", ["system: lexical", "output: out", "pairs: p.tsv"])
    assert "needs rules and a vocabulary" in simp("train", recipe)[2]
    assert "needs a validation set" in simp("train", recipe, "system=phrase-based")[2]
    assert "needs a neural model" in simp("rules", "show", "buy", "--model", "copy")[2]
