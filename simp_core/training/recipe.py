"""The recipe of a neural model."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from simp_core.errors import InputError
from simp_core.evaluation.testset import TestSet
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.model import folder as model_folder
from simp_core.model.description import Description, PretrainedSettings
from simp_core.options import LanguageCode, Settings
from simp_core.training.recipe_files import merge, read_values


class PairsFile(Settings):
    path: str
    weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)
    """How many times an epoch shows each pair; 0.5 draws another half each epoch."""


class Validation(Settings):
    source: str
    references: list[str] = Field(min_length=1)

    def read(self, language: LanguageCode) -> TestSet:
        found = TestSet.read(self.source, self.references)
        if found.language.code != language:
            raise InputError(
                f"{self.source}: is not {get_language(language).name}; set the recipe's language"
            )
        return found

    def anchored(self) -> Self:
        source, *references = map(storage.absolute, [self.source, *self.references])
        return type(self)(source=source, references=references)


class Critic(Settings):
    form: Literal["bounded", "paper"] = "bounded"
    weight: float = Field(default=1.0, gt=0)


class Recipe(Settings):
    output: str
    """The run's folder, local or s3://. It gets `checkpoints` and the finished `model`."""
    pairs: list[PairsFile] = Field(min_length=1)
    rules: str | None = None
    validation: Validation | None = None
    """Without it, some of the pairs are held out."""
    model: Description
    start_from: str | None = None
    """A model with the same backbone, whose weights and memory the run starts with."""
    word_vectors: str | None = None
    """GloVe's text file, for a backbone that is trained from scratch."""
    vocabulary: str | None = None
    """A word list, which becomes the model's `core`."""
    critic: Critic | None = None
    hide_words: float = Field(default=0, ge=0, le=1)
    """The share of pairs in which some copied words become stand-ins, to teach copying them. A backbone
    from scratch then copies every word that training never showed it."""
    label_smoothing: float = Field(default=0, ge=0, lt=1)
    """The share of each target token's probability that training spreads over the shortlist."""
    steps: int = Field(ge=1)
    batch_size: int = Field(default=16, ge=1)
    """Pairs in one step, over all workers."""
    micro_batch_size: int | None = Field(default=None, ge=1)
    """The most pairs that a worker takes at once. Their gradients are accumulated."""
    precision: Literal["float32", "bfloat16"] = "float32"
    optimizer: Literal["adam", "adagrad", "muon"] = "adam"
    learning_rate: float = Field(default=1e-3, gt=0)
    warmup_steps: int = Field(default=30, ge=0)
    decay: Literal["linear", "none"] = "linear"
    max_gradient_norm: float = Field(default=1.0, gt=0)
    restarts: int = Field(default=3, ge=0)
    """How often the run may go on from its last checkpoint after losing a worker."""
    seed: int = Field(default=0, ge=0)
    checkpoint_every: int = Field(default=500, ge=1)
    keep: Literal["best", "last"] = "best"
    """The checkpoint that becomes the model: the best by validation SARI, or the last."""
    include_backbone: bool = False

    @model_validator(mode="before")
    @classmethod
    def _take_from_start(cls, values: Any) -> Any:
        """A recipe that names no backbone gets the `model` keys, rules and vocabulary of `start_from`.

        Its own `model` keys replace those one by one, at any depth.
        """
        start, own = values.get("start_from"), values.get("model") or {}
        if not (isinstance(start, str) and isinstance(own, dict)) or _names_backbone(own):
            return values
        folder = model_folder.find_model(start)
        names = {"rules": model_folder.RULES, "vocabulary": model_folder.VOCABULARY}
        files = {
            key: path for key, name in names.items() if storage.is_file(path := storage.join(folder, name))
        }
        theirs = model_folder.read_description(folder).model_dump()
        return {**files, **values, "model": merge(theirs, own)}

    @field_validator("pairs", mode="before")
    @classmethod
    def _accept_paths(cls, value: Any) -> Any:
        entries = value if isinstance(value, list) else [value]
        return [{"path": entry} if isinstance(entry, str) else entry for entry in entries]

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.critic and not self.rules:
            raise ValueError("critic needs rules")
        if self.word_vectors and isinstance(self.model.backbone, PretrainedSettings):
            raise ValueError("word_vectors is for a backbone that is trained from scratch")
        return self

    @classmethod
    def read(cls, path: str, overrides: Sequence[str] = ()) -> Self:
        return cls.parse(read_values(path, overrides), path)

    def anchored(self) -> Self:
        """The recipe with absolute paths, for workers in other working directories."""
        values = self.model_dump()
        values["validation"] = self.validation and self.validation.anchored()
        backbone = values["model"]["backbone"]
        places = [(values, key) for key in ("output", "rules", "word_vectors", "vocabulary")]
        places += [(pairs, "path") for pairs in values["pairs"]]
        # These may name a bundled model, or one on the hub.
        for holder, name in [(backbone, "name"), (values, "start_from"), (values["model"], "names")]:
            if holder.get(name) and storage.is_folder(holder[name]):
                places.append((holder, name))
        for holder, key in places:
            holder[key] = holder[key] and storage.absolute(holder[key])
        return self.model_validate(values)


def _names_backbone(model: dict[str, Any]) -> bool:
    """Keys such as `dropout` alone only change a backbone."""
    backbone = model.get("backbone", {})
    return not isinstance(backbone, dict) or "name" in backbone or "kind" in backbone
