"""Puts a model together from its description, to be trained or to be shared between processes."""

import itertools
import warnings
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from simp_core.errors import InputError
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.backbones.base import Backbone
from simp_core.model.backbones.lstm import Lstm
from simp_core.model.backbones.pretrained import Pretrained, find_pretrained
from simp_core.model.backbones.t5 import T5, T5Shape
from simp_core.model.backbones.transformer import Transformer
from simp_core.model.description import Description, LstmSettings, PretrainedSettings, TransformerSettings
from simp_core.model.network import Model
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable


def find_backbone(description: Description) -> Pretrained | None:
    """None for a backbone that is trained from scratch."""
    if not isinstance(description.backbone, PretrainedSettings):
        return None
    backbone = find_pretrained(description.backbone.name, description.backbone.revision)
    if description.memory_layer > (layers := backbone.shape().decoder_layers):
        raise InputError(f"memory.layer is {description.memory_layer}, but the decoder has {layers} layers")
    return backbone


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
        backbone.load_state_dict(pretrained.weights(), strict=False, assign=True)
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


@dataclass(frozen=True)
class ModelParts:
    """A model for inference, adapters merged, as NumPy and Arrow arrays: Ray shares those without copying."""

    description: Description
    shape: T5Shape | None
    tokenizer: str
    rules: RuleTable
    arrays: dict[str, NDArray[Any]]
    seen: Vocabulary | None = None

    def assemble(self, backbone: Backbone | None = None) -> Model:
        """Gives a model whose tensors are views of the arrays. Inference never writes to them.

        A `backbone` that is given has its weights already.
        """
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            weights = {
                name: torch.from_numpy(array)
                for name, array in self.arrays.items()
                if not (backbone and name.startswith("backbone."))
            }
        first_slots, tokenizer = weights.pop("first_slots"), Tokenizer(self.tokenizer)
        with torch.device("meta"):
            backbone = backbone or _backbone(self.description, self.shape, tokenizer, adapters=False)
            model = Model(
                self.description, backbone, tokenizer, self.rules, first_slots, weights.get("shortlist")
            )
        model.load_state_dict(weights, assign=True)
        model.seen = self.seen
        return model.requires_grad_(False).eval()
