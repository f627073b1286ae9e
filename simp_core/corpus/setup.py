"""A model and its settings, as a corpus run sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from simp_core.corpus.plan import digest
from simp_core.corpus.records import Recorder
from simp_core.io import storage
from simp_core.options import Options
from simp_core.pipeline.texts import PLAIN, Layout
from simp_core.results import Rewriter

# A change to one of these touches only the sentences that it matches.
_LISTS = ("glossary", "keep", "approved")


@dataclass(frozen=True)
class Setup:
    """`load` reads the model once, on the driver. What it gives is shared with the workers, and each calls
    that for its rewriter. `recorder` reads the user's lists.

    Whole texts are reused while the `fingerprints` of model and settings stay the same, and sentences while
    the fingerprint `for_sentences` does, which leaves out the lists and the layout.
    """

    description: dict[str, Any]
    fingerprints: dict[str, str]
    load: Callable[[], Callable[[], Rewriter]]
    layout: Layout = PLAIN
    recorder: Callable[[], Recorder] = Recorder
    for_sentences: str | None = None
    estimate_usage: Callable[[Sequence[str]], dict[str, int]] = lambda _: {}
    """Gives what decoding these sentences would spend, for a dry run."""

    @property
    def decoder(self) -> str:
        return digest(self.fingerprints)

    @property
    def rewriter(self) -> str:
        return self.for_sentences or self.decoder


def setup_for(options: Options) -> Setup:
    # These import torch, which a mistake in a path should not wait for.
    from simp_core.loading import Loaded, model_language, read_lists, settings_of
    from simp_core.pipeline.sentences import DECODING_VERSION
    from simp_core.systems.registry import system_fingerprint

    settings = settings_of(options)
    language = model_language(options)
    model = system_fingerprint(options)
    paths = {key: storage.absolute(path) for key in _LISTS if (path := getattr(options, key))}
    general = {key: value for key, value in settings.items() if key not in (*_LISTS, *Layout._fields)}
    version = digest(settings["glossary"], settings["keep"])[:16]
    recorder = cache(lambda: Recorder(read_lists(options), version))
    pipeline = cache(lambda: Loaded.read(options, recorder().lists).rewriter())
    return Setup(
        {
            "model": options.model,
            "language": language and language.code,
            "settings": settings,
            "lists": paths,
        },
        {"model": model, "settings": digest(settings, DECODING_VERSION)},
        lambda: Loaded.read(options, recorder().lists).rewriter,
        Layout.of(options),
        recorder,
        digest(model, general, DECODING_VERSION),
        lambda sentences: pipeline().estimate_usage(sentences) if options.endpoint else {},
    )
