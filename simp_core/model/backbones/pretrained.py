"""Finds a T5-family checkpoint on the Hugging Face hub or in a folder."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.model.description import Description, PretrainedSettings

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
INDEX = "model.safetensors.index.json"
_SHARD_NAME = re.compile(r"\w[\w.-]*\.safetensors")
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")


@dataclass(frozen=True)
class T5Shape:
    vocabulary: int
    width: int
    heads: int
    head_width: int
    inner_width: int
    encoder_layers: int
    decoder_layers: int
    buckets: int
    max_distance: int
    epsilon: float
    gated: bool
    output_scale: float
    start_token: int
    end_token: int


@dataclass(frozen=True)
class Pretrained:
    """A checkpoint's folder. `revision` is its commit, where it came from the hub."""

    folder: str
    revision: str | None = None

    def tokenizer(self) -> str:
        path = storage.join(self.folder, TOKENIZER)
        content = storage.read_bytes(path)
        # Parsing it twice would slow every start, and a cut or zeroed file shows without that.
        if b"\0" in content or not content.rstrip().endswith(b"}"):
            raise InputError(f"{path}: is damaged: it is not whole JSON")
        return content.decode()

    def shape(self) -> T5Shape:
        path = storage.join(self.folder, CONFIG)
        config = storage.read_json(path)
        kind, feed_forward = config.get("model_type"), config.get("feed_forward_proj", "relu")
        if kind not in ("t5", "mt5") or feed_forward not in ("relu", "gated-gelu"):
            raise InputError(
                f"{path}: describes a {kind} model, and the backbone must be a T5, Flan-T5 or mT5"
            )
        return _shape(config)

    def shards(self) -> list[str]:
        """Gives the names of the files of weights: the single one, or those that the index lists."""
        index = storage.join(self.folder, INDEX)
        if storage.is_file(storage.join(self.folder, WEIGHTS)) or not storage.is_file(index):
            return [WEIGHTS]
        places = storage.read_json(index).get("weight_map")
        names = sorted(set(map(str, places.values()))) if isinstance(places, dict) else []
        if not names or not all(map(_SHARD_NAME.fullmatch, names)):
            raise InputError(f"{index}: its weight_map must name safetensors files in the same folder")
        return names

    def files(self) -> list[str]:
        shards = self.shards()
        return [CONFIG, TOKENIZER, *shards, *([] if shards == [WEIGHTS] else [INDEX])]

    def checksum(self) -> str:
        """Stands for the revision of weights that did not come from the hub."""
        checksums = [storage.checksum(storage.join(self.folder, name)) for name in self.shards()]
        if len(checksums) == 1:
            return checksums[0]
        return hashlib.sha256("".join(checksums).encode()).hexdigest()


def find_backbone(description: Description) -> Pretrained | None:
    """None for a backbone that is trained from scratch."""
    if not isinstance(description.backbone, PretrainedSettings):
        return None
    backbone = find_pretrained(description.backbone.name, description.backbone.revision)
    if description.memory_layer > (layers := backbone.shape().decoder_layers):
        raise InputError(f"memory.layer is {description.memory_layer}, but the decoder has {layers} layers")
    return backbone


def find_pretrained(name: str, revision: str | None) -> Pretrained:
    """Downloads only what the local cache lacks, so a second run needs no network."""
    if storage.is_folder(name):
        return Pretrained(storage.absolute(name))
    if not _HUB_NAME.fullmatch(name):
        raise InputError(f"backbone {name}: no such folder")
    folder = _fetch(name, CONFIG, revision).parent
    commit = folder.name
    _fetch(name, TOKENIZER, commit)
    if not (folder / WEIGHTS).is_file() and not (folder / INDEX).is_file():
        try:
            _fetch(name, WEIGHTS, commit)
        except InputError:
            # Sharded weights have an index in place of the one file.
            with suppress(InputError):
                _fetch(name, INDEX, commit)
            if not (folder / INDEX).is_file():
                raise
    found = Pretrained(str(folder), commit)
    for shard in found.shards():
        _fetch(name, shard, commit)
    return found


def _fetch(name: str, file: str, revision: str | None) -> Path:
    """Gives the path of a hub model's file in the local cache."""
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(name, file, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        raise InputError(
            f"backbone {name}: {file} is not in the cache and could not be downloaded from "
            f"huggingface.co ({type(error).__name__}); check the name and the network"
        ) from error


def _shape(config: dict[str, Any]) -> T5Shape:
    tied = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    return T5Shape(
        vocabulary=config["vocab_size"],
        width=config["d_model"],
        heads=config["num_heads"],
        head_width=config["d_kv"],
        inner_width=config["d_ff"],
        encoder_layers=config["num_layers"],
        decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
        buckets=config.get("relative_attention_num_buckets", 32),
        max_distance=config.get("relative_attention_max_distance", 128),
        epsilon=config.get("layer_norm_epsilon", 1e-6),
        gated=config.get("feed_forward_proj") == "gated-gelu",
        output_scale=config["d_model"] ** -0.5 if tied and config["model_type"] == "t5" else 1.0,
        start_token=config.get("decoder_start_token_id") or 0,
        end_token=config.get("eos_token_id", 1),
    )
