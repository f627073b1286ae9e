"""The model folder of the lexical and the phrase-based system."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
from pydantic import Field

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.base import Language
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model import folder as model_folder
from simp_core.options import LanguageCode, Settings
from simp_core.rules.table import RuleTable


class BaselineDescription(Settings):
    system: Literal["lexical", "phrase-based"]
    language: LanguageCode
    weights: dict[str, float] = Field(default_factory=dict)


@dataclass(frozen=True)
class Baseline:
    """Both trained systems have `trigrams`. One has `phrases`, the other `rules` and a `vocabulary`."""

    description: BaselineDescription
    trigrams: pa.Table | None = None
    phrases: pa.Table | None = None
    rules: RuleTable | None = None
    vocabulary: Vocabulary | None = None

    @property
    def language(self) -> Language:
        return get_language(self.description.language)

    def save(self, folder: str) -> None:
        for name, table in [(model_folder.NGRAMS, self.trigrams), (model_folder.PHRASES, self.phrases)]:
            if table is not None:
                storage.write_table(storage.join(folder, name), table)
        if self.rules is not None:
            self.rules.write(storage.join(folder, model_folder.RULES))
        model_folder.save_words(self.vocabulary, folder, model_folder.VOCABULARY)
        values = {"format_version": model_folder.FORMAT_VERSION, **self.description.model_dump()}
        storage.write_json(storage.join(folder, model_folder.DESCRIPTION), values)


def read_baseline(folder: str) -> Baseline:
    where = storage.join(folder, model_folder.DESCRIPTION)
    description = BaselineDescription.parse(model_folder.read_values(folder), where)
    trigrams = storage.read_table(storage.join(folder, model_folder.NGRAMS))
    if description.system == "phrase-based":
        return Baseline(description, trigrams, storage.read_table(storage.join(folder, model_folder.PHRASES)))
    if not (vocabulary := model_folder.read_words(folder, model_folder.VOCABULARY)):
        raise InputError(f"{folder}: has no {model_folder.VOCABULARY}")
    rules = RuleTable.read(storage.join(folder, model_folder.RULES))
    return Baseline(description, trigrams, None, rules, vocabulary)
