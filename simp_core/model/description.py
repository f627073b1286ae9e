"""What a model is, as stored in its folder's model.json."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from simp_core.options import MAX_BEAM_SIZE, LanguageCode, Level, Settings

_CANDIDATES = 15


class PretrainedSettings(Settings):
    kind: Literal["pretrained"] = "pretrained"
    name: str
    """A T5-family model on the Hugging Face hub, or a folder that holds one."""
    revision: str | None = None
    adapter_rank: int = Field(default=16, ge=1)


class ScratchSettings(Settings):
    layers: int = Field(default=4, ge=1)
    """Of the encoder, and as many of the decoder."""
    width: int = Field(default=300, ge=2, multiple_of=2)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    tokens: Literal["words", "subwords"] = "words"
    vocabulary_size: int = Field(default=100_000, ge=256)
    min_count: int = Field(default=4, ge=1)
    """How often the pairs must show a word or subword for it to get a token."""
    copying: bool = False


class TransformerSettings(ScratchSettings):
    kind: Literal["transformer"]
    heads: int = Field(default=5, ge=1)
    hidden: int = Field(default=2048, ge=1)

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        return self


class LstmSettings(ScratchSettings):
    kind: Literal["lstm"]


class MemorySettings(Settings):
    layer: int = Field(default=1, ge=1)
    """The decoder layer, counted from 1, whose cross-attention output is the query."""
    candidates: int = Field(default=_CANDIDATES, ge=1)
    """The most rules that one sentence may read."""
    hide: float = Field(default=0, ge=0, le=1)
    """The share of candidates whose stored entries training hides. Above 0, each gets made entries too."""


class LevelSettings(Settings):
    """The output that a level asks for, relative to the source."""

    length: float = Field(gt=0)
    similarity: float = Field(ge=0, le=1)
    difficulty: float = Field(gt=0)
    split_over: int | None = Field(default=None, ge=1)
    """Asks for one more sentence each time the source passes this many words."""
    caution: float = Field(default=0, ge=0)
    """A content token that the source and its rules lack has its log-probability multiplied by 1 + this."""


DEFAULT_LEVELS: dict[Level, LevelSettings] = {
    "light": LevelSettings(length=1.0, similarity=0.85, difficulty=0.9),
    "medium": LevelSettings(length=0.95, similarity=0.7, difficulty=0.75),
    "strong": LevelSettings(length=0.8, similarity=0.6, difficulty=0.65, split_over=20),
}


class Description(Settings):
    language: LanguageCode = "en"
    backbone: Annotated[PretrainedSettings | TransformerSettings | LstmSettings, Field(discriminator="kind")]
    memory: MemorySettings | None = MemorySettings()
    controls: bool = True
    """Without them, every level gives the same output."""
    names: str | None = None
    """A named-entity model, on the hub or in a folder, whose finds are masked."""
    levels: dict[Level, LevelSettings] = DEFAULT_LEVELS
    shortlist: int | None = Field(default=None, ge=2 * MAX_BEAM_SIZE)
    """Limits outputs to this many tokens that training's targets often add, besides those of the sentence
    and its rules."""
    beam_size: int = Field(default=1, ge=1, le=MAX_BEAM_SIZE)
    max_tokens: int = Field(default=160, ge=2)
    """The longest sentence that the model takes."""

    @property
    def memory_layer(self) -> int:
        return self.memory.layer if self.memory else 1

    @property
    def makes_entries(self) -> bool:
        """Whether it was trained to read made entries for its own rules."""
        return bool(self.memory and self.memory.hide)

    @property
    def candidates(self) -> int:
        return self.memory.candidates if self.memory else _CANDIDATES

    @field_validator("backbone", mode="before")
    @classmethod
    def _default_kind(cls, value: Any) -> Any:
        return {"kind": "pretrained", **value} if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _check_layer(self) -> Self:
        if isinstance(self.backbone, ScratchSettings):
            layers = 1 if isinstance(self.backbone, LstmSettings) else self.backbone.layers
            if self.memory_layer > layers:
                raise ValueError(f"memory.layer is {self.memory_layer}, but {layers} attend to the source")
        return self

    @field_validator("levels")
    @classmethod
    def _fill_levels(cls, levels: dict[Level, LevelSettings]) -> dict[Level, LevelSettings]:
        return {level: levels.get(level, DEFAULT_LEVELS[level]) for level in get_args(Level)}
