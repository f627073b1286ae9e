"""A training recipe: a YAML file, with key=value overrides."""

import posixpath
from collections.abc import Sequence
from typing import Any, Literal, Self

import yaml
from pydantic import Field, field_validator, model_validator

from simp_core import storage
from simp_core.errors import InputError
from simp_core.model.description import Description, PretrainedSettings
from simp_core.options import Settings


class PairsFile(Settings):
    path: str
    weight: float = Field(default=1.0, gt=0)
    """How many times an epoch shows each pair; 0.5 draws another half each epoch."""


class Validation(Settings):
    source: str
    references: list[str] = Field(min_length=1)


class Critic(Settings):
    form: Literal["bounded", "paper"] = "bounded"
    weight: float = Field(default=1.0, gt=0)


class Recipe(Settings):
    output: str
    """The run's folder, local or s3://. It gets `checkpoints` and the finished `model`."""
    pairs: list[PairsFile] = Field(min_length=1)
    rules: str | None = None
    validation: Validation
    model: Description
    start_from: str | None = None
    """A model with the same backbone, whose weights and memory the run starts with."""
    word_vectors: str | None = None
    """GloVe's text file, for a backbone that is trained from scratch."""
    critic: Critic | None = None
    steps: int = Field(ge=1)
    batch_size: int = Field(default=16, ge=1)
    """Pairs in one step, over all workers."""
    micro_batch_size: int | None = Field(default=None, ge=1)
    """The most pairs that a worker takes at once. Their gradients are accumulated."""
    precision: Literal["float32", "bfloat16"] = "float32"
    optimizer: Literal["adam", "adagrad"] = "adam"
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
        values = _read_values(path)
        for override in overrides:
            _apply(values, override)
        return cls.parse(values, path)

    def anchored(self) -> Self:
        """The recipe with absolute paths, for workers in other working directories."""
        values = self.model_dump()
        validation, backbone = values["validation"], values["model"]["backbone"]
        places: list[tuple[Any, str | int]] = [(values, "output"), (values, "rules"), (validation, "source")]
        places += [(pairs, "path") for pairs in values["pairs"]]
        places += [(validation["references"], index) for index in range(len(self.validation.references))]
        places.append((values, "word_vectors"))
        # These may name a bundled model, or one on the hub.
        for holder, name in [(backbone, "name"), (values, "start_from"), (values["model"], "names")]:
            if holder.get(name) and storage.is_folder(holder[name]):
                places.append((holder, name))
        for holder, key in places:
            holder[key] = holder[key] and storage.absolute(holder[key])
        return self.model_validate(values)


def _read_values(path: str, children: Sequence[str] = ()) -> dict[str, Any]:
    """A recipe may name another, relative to itself, whose keys it `extends`."""
    if storage.real(path) in children:
        raise InputError(f"{path}: extends itself")
    values = _parse_yaml("\n".join(storage.read_lines(path)), path)
    if not isinstance(values, dict):
        raise InputError(f"{path}: a recipe is a YAML mapping of keys to values")
    if (parent := values.pop("extends", None)) is None:
        return values
    parent = (
        str(parent)
        if storage.is_remote(str(parent))
        else posixpath.join(posixpath.dirname(path), str(parent))
    )
    return _merge(_read_values(parent, [*children, storage.real(path)]), values)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key, unless they are of another `kind`."""
    merged = base | changes
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and value.get("kind") in (None, old.get("kind")):
            merged[key] = _merge(old, value)
    return merged


def _parse_yaml(text: str, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"{where}: not valid YAML: {error}") from None


def _apply(values: dict[str, Any], override: str) -> None:
    path, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"override '{override}': write it as key=value, such as model.beam_size=4")
    *parents, last = path.split(".")
    for key in parents:
        if values.get(key) is None:
            values[key] = {}
        values = values[key]
        if not isinstance(values, dict):
            raise InputError(f"override '{override}': {key} has no keys of its own; set it whole")
    values[last] = _parse_yaml(text, f"override '{override}'")
