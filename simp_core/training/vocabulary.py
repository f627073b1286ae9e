"""The tokens and first word vectors of a backbone that is trained from scratch."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import tokenizers
import torch
from tokenizers import decoders, models, pre_tokenizers, trainers
from torch import Tensor

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.model.backbones.scratch import SPECIAL_TOKENS
from simp_core.model.description import ScratchSettings
from simp_core.model.names import KINDS
from simp_core.options import LanguageCode

_SPACE = "▁"
_PIECE = rf"{_SPACE}?(?:(?:{'|'.join(KINDS)})@\d+|\w+|[^\w{_SPACE}])"
# Stand-ins and masked names get tokens, though the texts that are counted have none yet.
_CODES = [
    f"{prefix}{number}" for prefix in ("ZQ", *(f"{kind}@" for kind in KINDS)) for number in range(1, 17)
]


def train_tokenizer(settings: ScratchSettings, texts: Iterable[str], language: LanguageCode = "en") -> str:
    """A token includes the space before it, so that decoding gives the text back."""
    options: dict[str, Any] = {
        "vocab_size": settings.vocabulary_size,
        "min_frequency": settings.min_count,
        "special_tokens": list(SPECIAL_TOKENS),
        "show_progress": False,
    }
    if settings.tokens == "subwords":
        options["initial_alphabet"] = get_language(language).alphabet()
    model, trainer = (
        (models.WordLevel, trainers.WordLevelTrainer)
        if settings.tokens == "words"
        else (models.BPE, trainers.BpeTrainer)
    )
    tokenizer = tokenizers.Tokenizer(model(unk_token=SPECIAL_TOKENS[-1]))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Split(tokenizers.Regex(_PIECE), "isolated")]
    )
    tokenizer.decoder = decoders.Metaspace()
    codes = [" ".join(f"{code} ({code}" for code in _CODES)] * max(1000, settings.min_count)
    tokenizer.train_from_iterator(chain(texts, codes), trainer(**options))
    definition: str = tokenizer.to_str()
    return definition


@torch.no_grad()
def start_from_vectors(embedding: Tensor, tokenizer: str, path: str) -> None:
    """Gives each token that is a word of a GloVe or word2vec text file its vector, rescaled."""
    words = {
        index: token.removeprefix(_SPACE)
        for token, index in tokenizers.Tokenizer.from_str(tokenizer).get_vocab().items()
    }
    vectors = _read_vectors(path, {form for word in words.values() for form in (word, word.lower())})
    found = {
        index: vector
        for index, word in words.items()
        if (vector := vectors.get(word) or vectors.get(word.lower()))
    }
    if not found:
        raise InputError(f"{path}: has a vector for none of the model's words")
    values = torch.tensor(list(found.values()))
    if values.shape[1] > embedding.shape[1]:
        raise InputError(f"{path}: has {values.shape[1]} dimensions, more than model.backbone.width")
    embedding[list(found), : values.shape[1]] = values * embedding.std() / values.square().mean().sqrt()


def _read_vectors(path: str, wanted: set[str]) -> dict[str, list[float]]:
    vectors, size = {}, 0
    for number, line in enumerate(storage.stream_lines(path, "utf-8"), 1):
        line = line.rstrip()
        if not line or (number == 1 and line.count(" ") == 1):
            continue  # word2vec's header.
        size = size or line.count(" ")
        if line.partition(" ")[0] not in wanted:
            continue
        # A few of GloVe's words hold spaces.
        word, *values = line.rsplit(" ", size)
        try:
            if len(values) != size:
                raise ValueError
            vectors[word] = [float(value) for value in values]
        except ValueError:
            raise InputError(f"{path}, line {number}: expected a word and {size} numbers") from None
    return vectors
