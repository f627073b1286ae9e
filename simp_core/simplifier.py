"""Texts in, results out, over any rewriter of sentences."""

from collections.abc import Iterable
from typing import Self

from simp_core.errors import InputError
from simp_core.layout import simplify_texts
from simp_core.loading import Loaded
from simp_core.options import Level, Options, VocabularyMode
from simp_core.results import Result, Rewriter


class Simplifier:
    """Simplifies texts sentence by sentence, and leaves what lies between the sentences as it is."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter

    @classmethod
    def load(
        cls,
        model: str = "en",
        *,
        level: Level = "medium",
        beam_size: int | None = None,
        rules: str | None = None,
        keep: str | None = None,
        vocabulary: str | None = None,
        vocabulary_mode: VocabularyMode = "prefer",
    ) -> Self:
        """Loads a bundled model by name, or a model folder, local or s3://. Uses a GPU if there is one."""
        paths = {"model": model, "rules": rules, "keep": keep, "vocabulary": vocabulary}
        values = {
            **{key: path and str(path) for key, path in paths.items()},
            "level": level,
            "beam_size": beam_size,
            "vocabulary_mode": vocabulary_mode,
        }
        return cls(Loaded.read(Options.parse(values, "Simplifier.load")).rewriter())

    def simplify(self, texts: Iterable[str | None]) -> list[Result]:
        """One result for each text, in order."""
        if isinstance(texts, str):
            raise InputError("simplify takes a list of texts; for one text, write simplify([text])")
        texts = list(texts)
        for index, text in enumerate(texts):
            if text is not None and not isinstance(text, str):
                raise InputError(f"texts[{index}] is {type(text).__name__}, not text")
        return simplify_texts(self._rewriter.rewrite, texts)[0]
