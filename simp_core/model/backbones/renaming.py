"""Reads a T5 checkpoint's weights under the names that our layers give them."""

import torch
from torch import Tensor

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.model.backbones.pretrained import CONFIG, Pretrained, T5Shape
from simp_core.model.tensors import read_tensors


def read_weights(checkpoint: Pretrained) -> dict[str, Tensor]:
    stored: dict[str, Tensor] = {}
    for name in checkpoint.shards():
        stored |= read_tensors(storage.join(checkpoint.folder, name))
    shape = checkpoint.shape()
    try:
        return _rename(stored, shape)
    except KeyError as error:
        raise InputError(f"{checkpoint.folder}: its weights lack {error}, which {CONFIG} calls for") from None


def _rename(stored: dict[str, Tensor], shape: T5Shape) -> dict[str, Tensor]:
    embedding = stored["shared.weight"]
    layers = {name: torch.cat([stored[part] for part in parts]) for name, parts in layer_names(shape).items()}
    return {"embedding": embedding, "projection": stored.get("lm_head.weight", embedding), **layers}


def layer_names(shape: T5Shape) -> dict[str, list[str]]:
    """For each of our layers' weights, those of a checkpoint that are joined into it."""

    def fused(prefix: str, *names: str) -> list[str]:
        return [f"{prefix}.{name}.weight" for name in names]

    weights = {}
    sublayers: dict[str, tuple[str, dict[str, tuple[str, ...]]]] = {
        "attention": ("SelfAttention", {"qkv": ("q", "k", "v"), "out": ("o",)}),
        "cross_attention": ("EncDecAttention", {"q": ("q",), "kv": ("k", "v"), "out": ("o",)}),
        "feed_forward": (
            "DenseReluDense",
            {"expand": ("wi_0", "wi_1") if shape.gated else ("wi",), "out": ("wo",)},
        ),
    }
    for stack, layers, order in [
        ("encoder", shape.encoder_layers, ["attention", "feed_forward"]),
        ("decoder", shape.decoder_layers, list(sublayers)),
    ]:
        weights[f"{stack}.positions"] = fused(
            f"{stack}.block.0.layer.0.SelfAttention", "relative_attention_bias"
        )
        weights[f"{stack}.norm.weight"] = fused(stack, "final_layer_norm")
        for layer in range(layers):
            for position, sublayer in enumerate(order):
                theirs, ours = f"{stack}.block.{layer}.layer.{position}", f"{stack}.{sublayer}.{layer}"
                module, maps = sublayers[sublayer]
                weights[f"{ours}.norm.weight"] = fused(theirs, "layer_norm")
                for name, parts in maps.items():
                    weights[f"{ours}.{name}.weight"] = fused(f"{theirs}.{module}", *parts)
    return weights
