"""The model folder: making a model to train, saving it, and loading it in a form that processes can share."""

import hashlib
import itertools
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from simp_core import storage
from simp_core.errors import InputError
from simp_core.model import pretrained
from simp_core.model.adapters import merge_adapters
from simp_core.model.description import Description
from simp_core.model.network import Model
from simp_core.model.pretrained import Pretrained, find_pretrained, read_tensors, write_tensors
from simp_core.model.t5 import T5, T5Shape
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable

FORMAT_VERSION = 1
DESCRIPTION, WEIGHTS, MEMORY, RULES = _FILES = (
    "model.json",
    "weights.safetensors",
    "memory.safetensors",
    "rules.parquet",
)
CARD = "README.md"
_BACKBONE = "backbone"
_BUNDLED = Path(__file__).parent / "bundled"


def new_model(description: Description, rules: RuleTable) -> Model:
    """An untrained model, which gives its backbone's output. Its shortlist, if any, is yet to be chosen."""
    backbone = find_backbone(description)
    tokenizer = Tokenizer(backbone.tokenizer())
    lengths = (len(tokenizer.encode(simple)) for simple in rules.rows["simple"].to_pylist())
    first_slots = torch.tensor([0, *itertools.accumulate(lengths)])
    shape = backbone.shape()
    shortlist = torch.arange(min(description.shortlist, shape.vocabulary)) if description.shortlist else None
    model = Model(
        description, T5(shape, description.backbone.adapter_rank), tokenizer, rules, first_slots, shortlist
    )
    model.backbone.load_state_dict(backbone.weights(), strict=False, assign=True)
    return model


def find_backbone(description: Description) -> Pretrained:
    backbone = find_pretrained(description.backbone.name, description.backbone.revision)
    layers = backbone.shape().decoder_layers
    if description.memory and description.memory.layer > layers:
        raise InputError(f"memory.layer is {description.memory.layer}, but the decoder has {layers} layers")
    return backbone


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
    description = {"format_version": FORMAT_VERSION, **model.description.model_dump()}
    storage.write_json(storage.join(folder, DESCRIPTION), description)


def save_backbone(backbone: Pretrained, folder: str) -> None:
    """Copies the backbone into a model folder, which then loads without the hub."""
    for name in pretrained.FILES:
        content = storage.read_bytes(storage.join(backbone.folder, name))
        storage.write_bytes(storage.join(folder, _BACKBONE, name), content)


def restore_model(model: Model, folder: str) -> None:
    """Sets the trained part and the memory from a folder saved by a model like this one."""
    weights = _read_trained(folder)
    del weights["first_slots"]
    model.load_state_dict({**model.state_dict(), **weights})


def find_model(name: str) -> str:
    """The folder of a bundled model or of a path."""
    bundled = sorted(path.parent.name for path in _BUNDLED.glob(f"*/{DESCRIPTION}"))
    folder = str(_BUNDLED / name) if name in bundled else storage.absolute(name)
    if not storage.is_file(storage.join(folder, DESCRIPTION)):
        raise InputError(
            f"model {name}: neither bundled ({', '.join(bundled)}) nor a folder with {DESCRIPTION}"
        )
    return folder


def read_description(folder: str) -> Description:
    path = storage.join(folder, DESCRIPTION)
    values = storage.read_json(path)
    storage.check_version(path, values.pop("format_version", None), FORMAT_VERSION)
    return Description.parse(values, path)


def fingerprint(folder: str) -> str:
    """Changes whenever the model does. The description names the backbone's revision or checksum."""
    digest = hashlib.sha256()
    for name in _FILES:
        digest.update(hashlib.sha256(storage.read_bytes(storage.join(folder, name))).digest())
    return digest.hexdigest()


@dataclass(frozen=True)
class ModelParts:
    """A model for inference, adapters merged, as NumPy and Arrow arrays: Ray shares those without copying."""

    description: Description
    shape: T5Shape
    tokenizer: str
    rules: RuleTable
    arrays: dict[str, NDArray[Any]]

    def assemble(self) -> Model:
        """A model whose tensors are views of the arrays. Inference never writes to them."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            weights = {name: torch.from_numpy(array) for name, array in self.arrays.items()}
        first_slots = weights.pop("first_slots")
        with torch.device("meta"):
            backbone, tokenizer = T5(self.shape, 0), Tokenizer(self.tokenizer)
            model = Model(
                self.description, backbone, tokenizer, self.rules, first_slots, weights.get("shortlist")
            )
        model.load_state_dict(weights, assign=True)
        return model.requires_grad_(False).eval()


def read_model(name: str) -> ModelParts:
    folder = find_model(name)
    description = read_description(folder)
    included = storage.join(folder, _BACKBONE)
    backbone = Pretrained(included) if storage.is_folder(included) else find_backbone(description)
    weights = {f"backbone.{name}": weight for name, weight in backbone.weights().items()}
    arrays = {
        name: weight.numpy() for name, weight in merge_adapters(weights | _read_trained(folder)).items()
    }
    rules = RuleTable.read(storage.join(folder, RULES))
    if len(arrays["first_slots"]) != len(rules) + 1:
        raise InputError(f"{folder}: {RULES} does not hold the rules that {MEMORY} was trained with")
    return ModelParts(description, backbone.shape(), backbone.tokenizer(), rules, arrays)


def _read_trained(folder: str) -> dict[str, Tensor]:
    return read_tensors(storage.join(folder, WEIGHTS)) | read_tensors(storage.join(folder, MEMORY))
