"""The options of simplifying, shared by the command line and the Python API."""

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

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

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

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
        message = message.removeprefix("Value error, ")
        faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)


def origin_of(url: str) -> str:
    """Gives the part of an endpoint's URL that may be shown and stored. A path can hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


class Options(Settings):
    model: str = "en"
    """en, ja, copy, or a model folder, local or s3://. With an endpoint, the name of the model there."""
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
    endpoint: str | None = Field(default=None, repr=False)
    """An OpenAI-compatible chat server that is sent the text, such as http://localhost:8000/v1."""
    prompt: str | None = None
    """A file of instructions for the endpoint's model, in place of simp's own."""

    def beam_size_for(self, own: int) -> int:
        """Gives the beam size to use with a model whose default is `own`."""
        return self.beam_size or max(own, _LEAST_BEAM_WITH_VOCABULARY if self.vocabulary else 1)

    @field_validator("endpoint")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        """No message quotes the URL, which may hold a password."""
        if url is None:
            return None
        if any(mark in url for mark in "@?#"):
            raise ValueError("the URL may have no user, password or query; put the key in OPENAI_API_KEY")
        if not _is_address(url) or not url.isprintable() or " " in url:
            raise ValueError("give a URL such as http://localhost:8000/v1")
        return url.rstrip("/").removesuffix("/chat/completions")

    @model_validator(mode="after")
    def _check_endpoint(self) -> Self:
        if self.prompt and not self.endpoint:
            raise ValueError("--prompt needs --endpoint")
        if self.endpoint and self.model in ("", "copy", *get_args(LanguageCode)):
            raise ValueError("--endpoint needs --model, with the name that the server has for its model")
        if self.endpoint and self.min_confidence:
            raise ValueError("an endpoint's rewrites have no confidence; leave out --min-confidence")
        if self.endpoint and self.vocabulary == "core":
            raise ValueError("an endpoint has no core vocabulary; give --vocabulary a word list")
        return self

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.vocabulary_mode == "strict" and not self.vocabulary:
            raise ValueError("the strict mode needs a vocabulary: a word list, or core")
        return self
