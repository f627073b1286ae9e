"""Texts in, results out, over any rewriter of sentences."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import torch

from simp_core.errors import InputError
from simp_core.layout import simplify_texts
from simp_core.model.building import ModelParts
from simp_core.model.folder import read_model
from simp_core.options import Level, Options
from simp_core.results import Result, Rewriter
from simp_core.rules.importing import read_rules
from simp_core.rules.table import RuleTable
from simp_core.search.rewriter import NeuralRewriter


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
    ) -> Self:
        """Loads a bundled model by name, or a model folder, local or s3://. Uses a GPU if there is one."""
        values = {"model": str(model), "level": level, "beam_size": beam_size, "rules": rules and str(rules)}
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


@dataclass(frozen=True)
class Loaded:
    """All that the options name, read once, in a form that processes can share."""

    options: Options
    parts: ModelParts
    new_rules: RuleTable | None

    @classmethod
    def read(cls, options: Options) -> Self:
        new_rules = read_rules(options.rules) if options.rules else None
        return cls(options, read_model(options.model), new_rules)

    def rewriter(self) -> Rewriter:
        model = self.parts.assemble().to("cuda" if torch.cuda.is_available() else "cpu")
        level, beam_size = model.description.levels[self.options.level], self.options.beam_size
        return NeuralRewriter(model, level, beam_size or model.description.beam_size, self.new_rules)
