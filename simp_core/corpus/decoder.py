"""A model and its settings, as a corpus run sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simp_core import storage
from simp_core.corpus.plan import digest
from simp_core.options import Options
from simp_core.results import Rewriter


@dataclass(frozen=True)
class Decoder:
    """`load` reads the model once, on the driver. What it gives is shared with the workers, and each calls
    that for its rewriter. Results are reused while the `fingerprints` of model and settings stay the same."""

    description: dict[str, Any]
    fingerprints: dict[str, str]
    load: Callable[[], Callable[[], Rewriter]]


def neural_decoder(options: Options) -> Decoder:
    # These import torch, which a mistake in a path should not wait for.
    from simp_core.model import folder as model_folder
    from simp_core.search.rewriter import DECODING_VERSION
    from simp_core.simplifier import Loaded

    folder = model_folder.find_model(options.model)
    model = model_folder.read_description(folder)
    settings = {**options.model_dump(exclude={"model"}), "beam_size": options.beam_size or model.beam_size}
    if options.rules:
        settings["rules"] = storage.checksum(options.rules)
    return Decoder(
        {"model": options.model, "language": model.language, "settings": settings},
        {"model": model_folder.fingerprint(folder), "settings": digest(settings, DECODING_VERSION)},
        lambda: Loaded.read(options).rewriter,
    )
