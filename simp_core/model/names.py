"""Masks people, places and organisations as PER@1, LOC@1 and ORG@1 (Zhang & Lapata 2017)."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from simp_core.errors import InputError

KINDS = ("PER", "LOC", "ORG")
REVISIONS = {"dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"}
CODE = re.compile(r"\b(?:PER|LOC|ORG)@\d+")

Masks = Mapping[str, str]
"""Each name's code."""


class NameFinder:
    """`model` is a token classifier on the hub or in a folder, such as dslim/bert-base-NER."""

    def __init__(self, model: str) -> None:
        self._model = model
        self.find = lru_cache(maxsize=100_000)(self._find)

    @cached_property
    def _tagger(self) -> Any:
        try:
            import transformers
        except ImportError:
            raise InputError("model.names needs transformers: install simp with its extra 'names'") from None
        transformers.utils.logging.disable_progress_bar()
        transformers.utils.logging.set_verbosity_error()
        try:
            return transformers.pipeline(
                "token-classification",
                self._model,
                revision=REVISIONS.get(self._model),
                aggregation_strategy="first",
                model_kwargs={"use_safetensors": True},
            )
        except (OSError, ValueError) as error:
            raise InputError(f"model.names {self._model}: not in the cache, and not downloaded") from error

    def _find(self, sentence: str) -> Masks:
        # A code that the text itself holds stands for itself.
        masks = {code: code for code in CODE.findall(sentence)}
        counts: Counter[str] = Counter()
        for entity in self._tagger(sentence):
            name, kind = sentence[entity["start"] : entity["end"]], entity["entity_group"]
            while kind in KINDS and name not in masks and not any(name in code for code in masks.values()):
                counts[kind] += 1
                if (code := f"{kind}@{counts[kind]}") not in masks:
                    masks[name] = code
        return masks


def mask(text: str, masks: Masks) -> str:
    if not masks:
        return text
    names = "|".join(map(re.escape, sorted(masks, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda name: masks[name[0]], text)


def unmask(text: str, masks: Masks) -> str | None:
    """None if the text has a code that stands for no name."""
    names = {code: name for name, code in masks.items()}
    return CODE.sub(lambda code: names[code[0]], text) if set(CODE.findall(text)) <= set(names) else None
