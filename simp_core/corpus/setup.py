"""A model and its settings, as a corpus run sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simp_core.corpus.plan import digest
from simp_core.options import Options
from simp_core.results import Rewriter


@dataclass(frozen=True)
class Setup:
    """`load` reads the model once, on the driver. What it gives is shared with the workers, and each calls
    that for its rewriter. Results are reused while the `fingerprints` of model and settings stay the same."""

    description: dict[str, Any]
    fingerprints: dict[str, str]
    load: Callable[[], Callable[[], Rewriter]]


def setup_for(options: Options) -> Setup:
    # These import torch, which a mistake in a path should not wait for.
    from simp_core.loading import Loaded, model_language, settings_of
    from simp_core.model.folder import find_model, fingerprint
    from simp_core.pipeline.sentences import DECODING_VERSION

    settings = settings_of(options)
    language = model_language(options)
    return Setup(
        {"model": options.model, "language": language and language.code, "settings": settings},
        {"model": fingerprint(find_model(options.model)), "settings": digest(settings, DECODING_VERSION)},
        lambda: Loaded.read(options).rewriter,
    )
