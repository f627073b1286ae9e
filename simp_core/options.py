"""The options of simplifying, shared by the command line and the Python API."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from simp_core.errors import InputError

Level = Literal["light", "medium", "strong"]
VocabularyMode = Literal["prefer", "strict"]
Markup = Literal["html", "markdown", "text"]
Furigana = Literal["ruby", "brackets"]
LanguageCode = Literal["en", "ja"]
SariVariant = Literal["corpus", "legacy", "sentence"]
Metric = Literal["sari", "bleu", "readability", "facts", "operations"]
MAX_BEAM_SIZE = 64
# A way round a hard word can only be weighed against others if several are followed to their end.
_LEAST_BEAM_WITH_VOCABULARY = 4


class Settings(BaseModel):
    """Frozen, validated values that refuse unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{where}: {describe_faults(error)}") from None


def describe_faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors():
        key = ".".join(str(part) for part in fault["loc"])
        message = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)


class Options(Settings):
    model: str = "en"
    """en, ja, copy, or a model folder, local or s3://."""
    level: Level = "medium"
    """How much to simplify."""
    beam_size: int | None = Field(default=None, ge=1, le=MAX_BEAM_SIZE)
    """Hypotheses kept for each sentence, at most 64. The default is the model's own."""
    rules: str | None = None
    """More rules, applied where the context suits: a rule table, or a file that `rules import` reads."""
    glossary: str | None = None
    """Replacements that are always made: CSV, TSV or a Markdown table of hard and simple phrases."""
    keep: str | None = None
    """A file of terms, one a line, that come through as they are."""
    vocabulary: str | None = None
    """The words that readers know: a word list, or `core` for the model's own."""
    vocabulary_mode: VocabularyMode = "prefer"
    """`prefer` avoids other words. `strict` adds none, and keeps one only if no rewrite is faithful."""
    guard: bool = True
    """Refuse a rewrite that changes a name, a number or negation, repeats itself or stops early."""
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    """The least confidence of an edit that is made. The default is the level's; 0 gives free rewriting."""
    markup: Markup | None = None
    """The markup of the texts, whose prose alone is rewritten. Files of HTML and Markdown need none."""
    approved: str | None = None
    """A table of sentences (`source`) and what an editor `approved` for each, which is always used."""
    furigana: Furigana | None = None
    """Add the readings of Japanese kanji, in ruby tags or in brackets."""
    word_spacing: bool = False
    """Put spaces between the phrases of Japanese text."""

    def beam_size_for(self, own: int) -> int:
        """Gives the beam size to use with a model whose default is `own`."""
        return self.beam_size or max(own, _LEAST_BEAM_WITH_VOCABULARY if self.vocabulary else 1)

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.vocabulary_mode == "strict" and not self.vocabulary:
            raise ValueError("the strict mode needs a vocabulary: a word list, or core")
        return self
