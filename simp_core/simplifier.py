"""Texts in, results out, over any rewriter of sentences."""

from collections.abc import Iterable
from typing import Self

import torch

from simp_core.errors import InputError
from simp_core.layout import simplify_texts
from simp_core.model.folder import ModelParts, read_model
from simp_core.options import Level, Options
from simp_core.results import Result, Rewriter
from simp_core.search.rewriter import NeuralRewriter


class Simplifier:
    """Simplifies texts sentence by sentence, and leaves what lies between the sentences as it is."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter

    @classmethod
    def load(cls, model: str = "en", *, level: Level = "medium", beam_size: int | None = None) -> Self:
        """Loads a bundled model by name, or a model folder, local or s3://. Uses a GPU if there is one."""
        options = Options.parse(
            {"model": str(model), "level": level, "beam_size": beam_size}, "Simplifier.load"
        )
        return cls(neural_rewriter(read_model(options.model), options))

    def simplify(self, texts: Iterable[str | None]) -> list[Result]:
        """One result for each text, in order."""
        if isinstance(texts, str):
            raise InputError("simplify takes a list of texts; for one text, write simplify([text])")
        texts = list(texts)
        for index, text in enumerate(texts):
            if text is not None and not isinstance(text, str):
                raise InputError(f"texts[{index}] is {type(text).__name__}, not text")
        return simplify_texts(self._rewriter.rewrite, texts)[0]


def neural_rewriter(parts: ModelParts, options: Options) -> Rewriter:
    model = parts.assemble().to("cuda" if torch.cuda.is_available() else "cpu")
    description = parts.description
    return NeuralRewriter(
        model, description.levels[options.level], options.beam_size or description.beam_size
    )
