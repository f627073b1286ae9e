"""A baseline's model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
from pydantic import Field

from simp_core import storage
from simp_core.baselines.lexical import Substituter
from simp_core.baselines.ngrams import LanguageModel
from simp_core.baselines.translation import Features, Translator
from simp_core.errors import InputError
from simp_core.model import folder as model_folder
from simp_core.options import LanguageCode, Settings
from simp_core.results import Result, Rewriter, Status
from simp_core.rules.table import RuleTable
from simp_core.rules.vocabulary import Vocabulary
from simp_core.text.language import get_language


class BaselineDescription(Settings):
    system: Literal["copy", "lexical", "phrase-based"]
    language: LanguageCode | None = None
    weights: dict[str, float] = Field(default_factory=dict)


class Copier:
    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        return [Result(sentence, Status.UNCHANGED) for sentence in sentences]


@dataclass(frozen=True)
class Baseline:
    """Both trained systems have `trigrams`. One has `phrases`, the other `rules` and a `vocabulary`."""

    description: BaselineDescription
    trigrams: pa.Table | None = None
    phrases: pa.Table | None = None
    rules: RuleTable | None = None
    vocabulary: Vocabulary | None = None

    def rewriter(self) -> Rewriter:
        if self.description.language is None:
            return Copier()
        language, model = get_language(self.description.language), LanguageModel(self.trigrams)
        if self.rules is not None and self.vocabulary:
            return Substituter(self.rules, self.vocabulary, model, language)
        return Translator(self.phrases, model, Features(**self.description.weights), language)

    def save(self, folder: str) -> None:
        for name, table in [(model_folder.NGRAMS, self.trigrams), (model_folder.PHRASES, self.phrases)]:
            if table is not None:
                storage.write_table(storage.join(folder, name), table)
        if self.rules is not None:
            self.rules.write(storage.join(folder, model_folder.RULES))
        model_folder.save_words(self.vocabulary, folder, model_folder.VOCABULARY)
        values = {"format_version": model_folder.FORMAT_VERSION, **self.description.model_dump()}
        storage.write_json(storage.join(folder, model_folder.DESCRIPTION), values)


def read_baseline(name: str) -> Baseline:
    folder = model_folder.find_model(name)
    where = storage.join(folder, model_folder.DESCRIPTION)
    description = BaselineDescription.parse(model_folder.read_values(folder), where)
    if description.system == "copy":
        return Baseline(description)
    trigrams = storage.read_table(storage.join(folder, model_folder.NGRAMS))
    if description.system == "phrase-based":
        return Baseline(description, trigrams, storage.read_table(storage.join(folder, model_folder.PHRASES)))
    if not (vocabulary := model_folder.read_words(folder, model_folder.VOCABULARY)):
        raise InputError(f"{folder}: has no {model_folder.VOCABULARY}")
    rules = RuleTable.read(storage.join(folder, model_folder.RULES))
    return Baseline(description, trigrams, None, rules, vocabulary)
