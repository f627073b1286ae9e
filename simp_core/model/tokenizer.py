"""Text to tokens and back."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import tokenizers

_ANCHOR = "a"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Tokenizer:
    """`definition` is the content of a tokenizer.json."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self.can_spell = lru_cache(maxsize=100_000)(self._round_trips)
        self._word_tokens = lru_cache(maxsize=100_000)(self._encode_word)
        self.piece = cache(self._piece)
        self.control_tokens = [token.content for token in self._tokenizer.get_added_tokens_decoder().values()]

    def __len__(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def encode(self, text: str) -> list[int]:
        """No token reaches over a space, so each word is encoded once and remembered."""
        return list(chain.from_iterable(map(self._word_tokens, text.split())))

    def token_at(self, text: str, character: int) -> int:
        """The index of the first token of the word that starts at this character."""
        return len(self.encode(text[:character].rstrip()))

    def decode(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=False)
        return " ".join(text.split())

    def _encode_word(self, word: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _piece(self, token: int) -> str:
        """A token's text, with a space before it if it starts a word."""
        # Decoders strip the space before a text's first word, so the token is decoded after another.
        decoder, name = self._tokenizer.decoder, self._tokenizer.id_to_token(token) or ""
        return str(decoder.decode([_ANCHOR, name])).removeprefix(_ANCHOR) if decoder else f" {name}"

    def _round_trips(self, word: str) -> bool:
        if _SURROGATE.search(word):
            return False
        return bool(self._tokenizer.decode(self.encode(word), skip_special_tokens=True) == word)
