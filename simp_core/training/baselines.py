"""Training the baselines, which takes one process and no checkpoints."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.languages.tokens import tokens
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.baselines import Baseline, BaselineDescription
from simp_core.model.folder import write_checksums
from simp_core.model.ngrams import LanguageModel, count_trigrams
from simp_core.options import LanguageCode, Settings
from simp_core.pairs.files import PairSource
from simp_core.rules.importing import read_rules
from simp_core.systems.lexical import inflected_rules
from simp_core.systems.phrase_based.phrases import phrase_table
from simp_core.systems.phrase_based.translation import FIRST_WEIGHTS, Translator
from simp_core.systems.phrase_based.tuning import tune
from simp_core.training.recipe import Recipe, Validation

_PATHS = ("output", "rules", "vocabulary")


class BaselineRecipe(Settings):
    system: Literal["lexical", "phrase-based"]
    output: str
    language: LanguageCode = "en"
    pairs: list[str] = Field(min_length=1)
    validation: Validation | None = None
    rules: str | None = None
    vocabulary: str | None = None

    @field_validator("pairs", mode="before")
    @classmethod
    def _accept_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.system == "lexical" and not (self.rules and self.vocabulary):
            raise ValueError("the lexical system needs rules and a vocabulary of easy words")
        if self.system == "phrase-based" and not self.validation:
            raise ValueError("the phrase-based system needs a validation set to tune its weights on")
        return self

    def anchored(self) -> Self:
        """The recipe with absolute paths, for workers in other working directories."""
        paths = {key: storage.absolute(path) for key in _PATHS if (path := getattr(self, key))}
        pairs, validation = (
            [*map(storage.absolute, self.pairs)],
            self.validation and self.validation.anchored(),
        )
        return self.model_copy(update={**paths, "pairs": pairs, "validation": validation})


def parse_recipe(values: Mapping[str, Any], where: str) -> Recipe | BaselineRecipe:
    """A baseline's recipe has the key `system`."""
    return BaselineRecipe.parse(values, where) if "system" in values else Recipe.parse(values, where)


def train_baseline(recipe: BaselineRecipe) -> str:
    """Gives the model's folder."""
    language = get_language(recipe.language)
    sources = [PairSource(path, recipe.language) for path in recipe.pairs]
    if not (pairs := [pair for source in sources for pair in source.read(range(len(source))) if all(pair)]):
        raise InputError(f"{recipe.pairs[0]}: holds no pairs")
    vocabulary = Vocabulary.read(recipe.vocabulary) if recipe.vocabulary else None
    trigrams = count_trigrams([token.key for token in tokens(pair.target)] for pair in pairs)
    weights, phrases, rules = {}, None, None
    if recipe.system == "lexical" and recipe.rules:
        rules = inflected_rules(read_rules(recipe.rules), (pair.target for pair in pairs), language)
    elif recipe.validation:
        tuning = recipe.validation.read(recipe.language)
        phrases = phrase_table(pairs)
        translator = Translator(phrases, LanguageModel(trigrams), FIRST_WEIGHTS, language)
        references = [[*map(language.spaced, row)] for row in tuning.references]
        tune(translator, [*map(language.spaced, tuning.sources)], references)
        weights = translator.weights._asdict()
    description = BaselineDescription(system=recipe.system, language=recipe.language, weights=weights)
    folder = storage.absolute(storage.join(recipe.output, "model"))
    Baseline(description, trigrams, phrases, rules, vocabulary).save(folder)
    write_checksums(folder)
    return folder
