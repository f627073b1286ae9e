"""Gives each English word its Penn tag and its role in the sentence.

The tagger is a small convolutional network, which `jobs/train_tagger.py` distils from spaCy's pipeline.
It takes one sentence at a time in NumPy, so it starts at once and no batch can change its answer.
"""

import json
import zlib
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from simp_core.languages.tokens import key_of, token_matches

WEIGHTS = Path(__file__).with_name("tagger.safetensors")
FORMAT_VERSION = 1
DILATIONS = (1, 1, 2, 4, 8, 1)
BUCKETS = 2048
"""Endings, beginnings and shapes share this many rows of the embedding, after those of whole words."""


class Tagged(NamedTuple):
    """A token's likeliest `tag` and `role`, and the probability of every tag."""

    text: str
    key: str
    start: int
    end: int
    tag: str
    role: str
    probabilities: NDArray[np.float32]


def feature_rows(text: str, words: dict[str, int]) -> list[int]:
    """Gives the rows of the embedding whose sum stands for a token. Row 0 is for an unknown word."""
    key = key_of(text)
    shape = "".join(mark for mark, _ in groupby(text, _shape))
    parts = [
        f"end {key[-2:]}",
        f"ending {key[-3:]}",
        f"suffix {key[-4:]}",
        f"start {key[:2]}",
        f"shape {shape}",
    ]
    hashed = [1 + len(words) + zlib.crc32(part.encode(errors="replace")) % BUCKETS for part in parts]
    return [words.get(key, 0), *hashed]


@lru_cache(maxsize=10_000)
def _shape(character: str) -> str:
    if "A" <= character <= "Z":
        return "X"
    return "x" if "a" <= character <= "z" or character.isdecimal() else character


class Tagger:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            names = {key: json.loads(value) for key, value in file.metadata().items()}
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        self._layers = [
            (step, *(self._weights[f"{name}.{layer}"] for name in ("layer", "bias", "scale")))
            for layer, step in enumerate(DILATIONS)
        ]
        self.tags: list[str] = names["tags"]
        self._roles: list[str] = names["roles"]
        self._words = {word: row for row, word in enumerate(names["words"], 1)}
        self._columns = {tag: column for column, tag in enumerate(self.tags)}
        self._rows = lru_cache(maxsize=50_000)(partial(feature_rows, words=self._words))

    def tag(self, sentence: str) -> list[Tagged]:
        found = list(token_matches(sentence))
        if not found:
            return []
        rows = np.array([self._rows(token[0]) for token in found])  # [tokens, features]
        logits = self._logits(self._weights["embedding"].take(rows.T, axis=0).sum(0))
        tag_logits, role_logits = logits[:, : len(self.tags)], logits[:, len(self.tags) :]
        odds = np.exp(tag_logits - tag_logits.max(1, keepdims=True))
        probabilities = odds / odds.sum(1, keepdims=True)
        best = zip(tag_logits.argmax(1).tolist(), role_logits.argmax(1).tolist(), probabilities, strict=True)
        return [
            Tagged(token[0], key_of(token[0]), *token.span(), self.tags[tag], self._roles[role], row)
            for token, (tag, role, row) in zip(found, best, strict=True)
        ]

    def probability(self, word: Tagged, tag: str) -> float:
        return word.probabilities.item(self._columns[tag])

    def _logits(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        """[tokens, embedding width] -> [tokens, tags + roles]"""
        weights, margin, length = self._weights, max(DILATIONS), len(x)
        padded = np.zeros((length + 2 * margin, weights["input"].shape[1]), np.float32)
        state = padded[margin:-margin]
        state[:] = x @ weights["input"]
        for step, matrix, bias, scale in self._layers:
            before = padded[margin - step : margin - step + length]
            after = padded[margin + step : margin + step + length]
            window = np.concatenate([before, state, after], axis=1)
            state += np.maximum(window @ matrix + bias, 0) * scale
        logits: NDArray[np.float32] = state @ weights["output"] + weights["output_bias"]
        return logits


@cache
def load_tagger() -> Tagger:
    return Tagger(WEIGHTS)
