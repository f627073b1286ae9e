"""The options of simplifying, shared by the command line and the Python API."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from simp_core.errors import InputError

Level = Literal["light", "medium", "strong"]
LanguageCode = Literal["en", "ja"]
SariVariant = Literal["corpus", "legacy", "sentence"]
Metric = Literal["sari", "bleu", "readability", "facts", "operations"]
MAX_BEAM_SIZE = 64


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
    """A bundled model's name, or a model folder, local or s3://."""
    level: Level = "medium"
    """How much to simplify."""
    beam_size: int | None = Field(default=None, ge=1, le=MAX_BEAM_SIZE)
    """Hypotheses kept for each sentence, at most 64. The default is the model's own."""
    rules: str | None = None
    """More rules, applied where the context suits: a rule table, or a file that `rules import` reads."""
