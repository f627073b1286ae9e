"""Puts a model together from its description, to be trained or from the parts that processes share."""

import itertools
import warnings
from collections.abc import Container

import torch
from torch import Tensor

from simp_core.model.backbones.base import Backbone
from simp_core.model.backbones.lstm import Lstm
from simp_core.model.backbones.pretrained import Pretrained, T5Shape, find_backbone
from simp_core.model.backbones.renaming import read_weights
from simp_core.model.backbones.t5 import T5
from simp_core.model.backbones.transformer import Transformer
from simp_core.model.description import Description, LstmSettings, PretrainedSettings, TransformerSettings
from simp_core.model.network import Model
from simp_core.model.parts import ModelParts
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable


def new_model(
    description: Description,
    rules: RuleTable,
    tokenizer: str | None = None,
    remembered: Container[int] = (),
) -> Model:
    """An untrained model with slots for the `remembered` rules. Its shortlist, if any, is yet to be chosen.

    A pretrained backbone brings its own tokenizer.
    """
    pretrained = find_backbone(description)
    words = Tokenizer(pretrained.tokenizer() if pretrained else tokenizer or "")
    lengths = (len(words.encode(rules[i].simple)) if i in remembered else 0 for i in range(len(rules)))
    return trainable_model(
        description, pretrained, words, rules, torch.tensor([0, *itertools.accumulate(lengths)])
    )


def trainable_model(
    description: Description,
    pretrained: Pretrained | None,
    tokenizer: Tokenizer,
    rules: RuleTable,
    first_slots: Tensor,
) -> Model:
    backbone = _backbone(description, pretrained.shape() if pretrained else None, tokenizer, adapters=True)
    if pretrained:
        backbone.load_state_dict(read_weights(pretrained), strict=False, assign=True)
    size = description.shortlist and min(description.shortlist, len(backbone.projection))
    return Model(description, backbone, tokenizer, rules, first_slots, torch.arange(size) if size else None)


def _backbone(
    description: Description, shape: T5Shape | None, tokenizer: Tokenizer, adapters: bool
) -> Backbone:
    match description.backbone:
        case TransformerSettings() as settings:
            return Transformer(settings, len(tokenizer))
        case LstmSettings() as settings:
            return Lstm(settings, len(tokenizer))
        case PretrainedSettings(adapter_rank=rank):
            assert shape is not None
            return T5(shape, rank if adapters else 0)


def assemble(parts: ModelParts) -> Model:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        weights = {name: torch.from_numpy(array) for name, array in parts.arrays.items()}
    first_slots, tokenizer = weights.pop("first_slots"), Tokenizer(parts.tokenizer)
    with torch.device("meta"):
        backbone = _backbone(parts.description, parts.shape, tokenizer, adapters=False)
        model = Model(
            parts.description, backbone, tokenizer, parts.rules, first_slots, weights.get("shortlist")
        )
    model.load_state_dict(weights, assign=True)
    model.seen = parts.seen
    return model.requires_grad_(False).eval()
