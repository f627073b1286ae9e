"""The model folder: saving a model, and reading it back to train or to simplify."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.cache import Arrays
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.backbones import pretrained
from simp_core.model.backbones.adapters import merge_adapters
from simp_core.model.backbones.pretrained import Pretrained, read_tensors, write_tensors
from simp_core.model.backbones.t5 import T5Shape
from simp_core.model.building import ModelParts, find_backbone, trainable_model
from simp_core.model.checksums import check_files, record_checksums
from simp_core.model.description import Description, PretrainedSettings
from simp_core.model.network import Model
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, MEMORY, RULES, VOCABULARY, SEEN, PHRASES, NGRAMS, LEXICON, JUDGE = _FILES = (
    "model.json",
    "weights.safetensors",
    "memory.safetensors",
    "rules.parquet",
    "vocabulary.txt",
    "seen.txt",
    "phrases.parquet",
    "ngrams.parquet",
    "lexicon.txt",
    "judge.parquet",
)
CARD = "README.md"
OPTIMIZER = "optimizer.safetensors"
_BACKBONE = "backbone"
# People edit these by hand, so they have no checksum.
_EDITABLE = (DESCRIPTION, LEXICON)
_BUNDLED = Path(__file__).parent / "bundled"


def save_model(model: Model, folder: str, dtype: torch.dtype = torch.float32) -> None:
    """Writes the trained part. The description goes last, since it is what makes a folder a model."""

    def stored(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        return {
            name: value.to(dtype) if value.is_floating_point() else value for name, value in tensors.items()
        }

    trained: dict[str, Tensor] = {
        name: value for name, value in model.named_parameters() if value.requires_grad
    }
    write_tensors(storage.join(folder, WEIGHTS), stored(trained))
    write_tensors(
        storage.join(folder, MEMORY),
        stored({"first_slots": model.first_slots, **dict(model.named_buffers())}),
    )
    model.rules.write(storage.join(folder, RULES))
    if not isinstance(model.description.backbone, PretrainedSettings):
        storage.write_bytes(storage.join(folder, pretrained.TOKENIZER), model.tokenizer.definition.encode())
    write_checksums(folder)
    description = {"format_version": FORMAT_VERSION, **model.description.model_dump()}
    storage.write_json(storage.join(folder, DESCRIPTION), description)


def write_checksums(folder: str) -> None:
    """Records the folder's files as they are now. Call it after adding or replacing one."""
    known = {*_FILES, pretrained.TOKENIZER, OPTIMIZER}.difference(_EDITABLE)
    files = storage.list_files(folder, lambda name: name in known or name.split("/")[0] == _BACKBONE)
    record_checksums(folder, [file for file in files if not file.name.endswith(storage.PARTIAL)])


def included_backbone(folder: str) -> Pretrained | None:
    """Gives the copy of its backbone that a model folder may hold."""
    included = storage.join(folder, _BACKBONE)
    return Pretrained(included) if storage.is_folder(included) else None


def save_backbone(backbone: Pretrained, folder: str) -> None:
    """Copies the backbone into a model folder, which then loads without the hub."""
    for name in backbone.files():
        content = storage.read_bytes(storage.join(backbone.folder, name))
        storage.write_bytes(storage.join(folder, _BACKBONE, name), content)


def save_words(words: Vocabulary | None, folder: str, name: str) -> None:
    if words:
        words.write(storage.join(folder, name))
    else:
        storage.delete(storage.join(folder, name))


def read_words(folder: str, name: str) -> Vocabulary | None:
    path = storage.join(folder, name)
    return Vocabulary(frozenset(storage.read_lines(path))) if storage.is_file(path) else None


def find_model(name: str) -> str:
    """Gives the folder of a bundled model or of a path, and checks that its files are whole."""
    bundled = sorted(path.parent.name for path in _BUNDLED.glob(f"*/{DESCRIPTION}"))
    folder = str(_BUNDLED / name) if name in bundled else storage.absolute(name)
    if not storage.is_file(storage.join(folder, DESCRIPTION)):
        raise InputError(
            f"model {name}: neither bundled ({', '.join(bundled)}) nor a folder with {DESCRIPTION}"
        )
    read_values(folder)  # A folder of a later format is refused as that, whatever its other files are.
    check_files(folder)
    return folder


def read_values(folder: str) -> dict[str, Any]:
    """What model.json says. That of a baseline has the key `system`."""
    path = storage.join(folder, DESCRIPTION)
    values = storage.read_json(path)
    storage.check_version(path, values.pop("format_version", None), FORMAT_VERSION)
    return values


def read_description(folder: str) -> Description:
    values = read_values(folder)
    if "system" in values:
        raise InputError(f"{folder}: is the {values['system']} baseline, and this needs a neural model")
    return Description.parse(values, storage.join(folder, DESCRIPTION))


def fingerprint(folder: str) -> str:
    """Changes whenever the model does. The description names the backbone's revision or checksum."""
    return _digest(folder, _FILES)


def trained_fingerprint(folder: str) -> str:
    """Leaves out the lexicon and the judge, which a run that starts from this model does not use."""
    return _digest(folder, [name for name in _FILES if name not in (LEXICON, JUDGE)])


def _digest(folder: str, names: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for name in (*names, pretrained.TOKENIZER):
        if storage.is_file(path := storage.join(folder, name)):
            digest.update(hashlib.sha256(storage.read_bytes(path)).digest())
    return digest.hexdigest()


def open_model(
    folder: str, description: Description | None = None, backbone: Pretrained | None = None
) -> Model:
    """Gives a model that can be trained on. A `description` may differ from the stored one in, say, levels.

    `backbone` is a copy of the description's own, which is then not looked up.
    """
    check_files(folder)
    description = description or read_description(folder)
    backbone = backbone or included_backbone(folder) or find_backbone(description)
    tokenizer = (backbone or Pretrained(folder)).tokenizer()
    weights = _read_trained(folder)
    rules = _read_rules(folder, len(weights["first_slots"]) - 1)
    model = trainable_model(description, backbone, Tokenizer(tokenizer), rules, weights.pop("first_slots"))
    model.load_state_dict({**model.state_dict(), **weights})
    return model


class Weights(NamedTuple):
    """A model's weights before they are read. `read` gives them in float32, with the adapters merged.

    `digest` names their content. Only a backbone from the hub has one, since its revision saves reading it.
    """

    shape: T5Shape | None
    read: Callable[[], Arrays]
    digest: Callable[[], str] | None


def read_model(name: str, take: Callable[[Weights], Arrays] = lambda weights: weights.read()) -> ModelParts:
    """`take` may give the weights in another form, or from elsewhere."""
    folder = find_model(name)
    description = read_description(folder)
    backbone = included_backbone(folder) or find_backbone(description)
    tokenizer = (backbone or Pretrained(folder)).tokenizer()
    shape = backbone.shape() if backbone else None

    def read() -> Arrays:
        weights = _read_trained(folder)
        if backbone:
            weights = merge_adapters({f"backbone.{k}": v for k, v in backbone.weights().items()} | weights)
        return {name: weight.numpy() for name, weight in weights.items()}

    revision = backbone.revision if backbone else None
    digest = (lambda: f"{revision} {_digest(folder, [WEIGHTS, MEMORY])}") if revision else None
    arrays = take(Weights(shape, read, digest))
    rules = _read_rules(folder, len(arrays["first_slots"]) - 1)
    return ModelParts(description, shape, tokenizer, rules, arrays, read_words(folder, SEEN))


def _read_trained(folder: str) -> dict[str, Tensor]:
    return read_tensors(storage.join(folder, WEIGHTS)) | read_tensors(storage.join(folder, MEMORY))


def _read_rules(folder: str, count: int) -> RuleTable:
    rules = RuleTable.read(storage.join(folder, RULES))
    if len(rules) != count:
        raise InputError(f"{folder}: {RULES} does not hold the rules that {MEMORY} was trained with")
    return rules
