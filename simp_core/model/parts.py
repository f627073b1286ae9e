"""A model in the form that processes share. Holding it needs no torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from simp_core.io.cache import Arrays
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.backbones.pretrained import T5Shape
from simp_core.model.description import Description
from simp_core.rules.table import RuleTable

if TYPE_CHECKING:
    from simp_core.model.network import Model


@dataclass(frozen=True)
class ModelParts:
    """A model for inference, adapters merged, as NumPy and Arrow arrays: Ray shares those without copying."""

    description: Description
    shape: T5Shape | None
    tokenizer: str
    rules: RuleTable
    arrays: Arrays
    seen: Vocabulary | None = None

    def assemble(self) -> "Model":
        """Gives a model whose tensors are views of the arrays. Inference never writes to them."""
        from simp_core.model.building import assemble

        return assemble(self)
