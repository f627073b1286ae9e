"""What a model is, as stored in its folder's model.json."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from simp_core.options import MAX_BEAM_SIZE, Level, Settings


class BackboneSettings(Settings):
    kind: Literal["pretrained"] = "pretrained"
    name: str
    """A T5-family model on the Hugging Face hub, or a folder that holds one."""
    revision: str | None = None
    adapter_rank: int = Field(default=16, ge=1)


class MemorySettings(Settings):
    layer: int = Field(default=1, ge=1)
    """The decoder layer, counted from 1, whose cross-attention output is the query."""
    candidates: int = Field(default=15, ge=1)
    """The most rules that one sentence may read."""


class LevelSettings(Settings):
    """The output that a level asks for, relative to the source."""

    length: float = Field(gt=0)
    similarity: float = Field(ge=0, le=1)
    difficulty: float = Field(gt=0)
    split_over: int | None = Field(default=None, ge=1)
    """Asks for one more sentence each time the source passes this many words."""


DEFAULT_LEVELS: dict[Level, LevelSettings] = {
    "light": LevelSettings(length=1.0, similarity=0.85, difficulty=0.9),
    "medium": LevelSettings(length=0.95, similarity=0.7, difficulty=0.75),
    "strong": LevelSettings(length=0.8, similarity=0.6, difficulty=0.65, split_over=20),
}


class Description(Settings):
    language: Literal["en"] = "en"
    backbone: BackboneSettings
    memory: MemorySettings | None = MemorySettings()
    levels: dict[Level, LevelSettings] = DEFAULT_LEVELS
    shortlist: int | None = Field(default=None, ge=2 * MAX_BEAM_SIZE)
    """Limits outputs to this many tokens that training's targets often add, besides those of the sentence
    and its rules."""
    beam_size: int = Field(default=1, ge=1, le=MAX_BEAM_SIZE)
    max_tokens: int = Field(default=160, ge=2)
    """The longest sentence that the model takes."""

    @field_validator("levels")
    @classmethod
    def _fill_levels(cls, levels: dict[Level, LevelSettings]) -> dict[Level, LevelSettings]:
        return {level: levels.get(level, DEFAULT_LEVELS[level]) for level in get_args(Level)}
