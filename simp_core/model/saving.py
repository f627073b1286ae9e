"""Writes a model's tensors to its folder, and reads them back."""

import torch
from torch import Tensor

from simp_core.io import storage
from simp_core.io.cache import Arrays
from simp_core.model.backbones.adapters import merge_adapters
from simp_core.model.backbones.pretrained import TOKENIZER, Pretrained, find_backbone
from simp_core.model.backbones.renaming import read_weights
from simp_core.model.building import trainable_model
from simp_core.model.checksums import check_files
from simp_core.model.description import Description, PretrainedSettings
from simp_core.model.folder import (
    DESCRIPTION,
    FORMAT_VERSION,
    MEMORY,
    RULES,
    WEIGHTS,
    included_backbone,
    read_description,
    read_model_rules,
    write_checksums,
)
from simp_core.model.network import Model
from simp_core.model.tensors import read_tensors, write_tensors
from simp_core.model.tokenizer import Tokenizer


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
        storage.write_bytes(storage.join(folder, TOKENIZER), model.tokenizer.definition.encode())
    write_checksums(folder)
    description = {"format_version": FORMAT_VERSION, **model.description.model_dump()}
    storage.write_json(storage.join(folder, DESCRIPTION), description)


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
    rules = read_model_rules(folder, len(weights["first_slots"]) - 1)
    model = trainable_model(description, backbone, Tokenizer(tokenizer), rules, weights.pop("first_slots"))
    model.load_state_dict({**model.state_dict(), **weights})
    return model


def read_merged(folder: str, backbone: Pretrained | None) -> Arrays:
    """Gives all of a model's weights in float32, with the adapters merged."""
    weights = _read_trained(folder)
    if backbone:
        frozen = {f"backbone.{name}": weight for name, weight in read_weights(backbone).items()}
        weights = merge_adapters(frozen | weights)
    return {name: weight.numpy() for name, weight in weights.items()}


def _read_trained(folder: str) -> dict[str, Tensor]:
    return read_tensors(storage.join(folder, WEIGHTS)) | read_tensors(storage.join(folder, MEMORY))
