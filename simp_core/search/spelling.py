"""A vocabulary inside the beam search: a penalty for each token, by the word that it helps to spell."""

import math
import re
from functools import cache, lru_cache
from itertools import accumulate

from simp_core.languages.registry import get_language
from simp_core.lexicon.limit import WordLimit
from simp_core.model.stand_ins import is_stand_in
from simp_core.model.tokenizer import Tokenizer

# In nats. A hard word of the source stays if the model finds every way round it less likely by more.
PENALTIES = {"prefer": 2.0, "strict": 8.0}
_WORD = re.compile(r"\w[\w'’]*")


class Spelling:
    """What all sentences share: the words that are allowed, and the tokens that start them."""

    def __init__(self, limit: WordLimit, tokenizer: Tokenizer, end_token: int) -> None:
        self.limit, self.tokenizer, self.end_token = limit, tokenizer, end_token
        self.language = get_language(limit.language)
        self.allows = lru_cache(maxsize=200_000)(self._allows)
        forms = {form for word in limit.vocabulary.words for form in self.language.inflections(word)}
        self.beginnings = {part for form in forms for part in self.beginnings_of(form)}

    def constraint(self, sentence: str) -> "WordConstraint":
        return WordConstraint(self, sentence)

    def beginnings_of(self, word: str) -> list[str]:
        """The word as far as each of its tokens. A model hardly spells it in another way."""
        return [part.strip() for part in accumulate(map(self.tokenizer.piece, self.tokenizer.encode(word)))]

    def _allows(self, word: str) -> bool:
        readings = self.language.readings(word.rstrip("'’"))
        return is_stand_in(word) or any(map(self.limit.vocabulary.allows, readings))


class WordConstraint:
    """The state is the word that is being spelled. It is paid for once it can only become a hard one."""

    def __init__(self, shared: Spelling, sentence: str) -> None:
        self._shared, self._penalty = shared, PENALTIES[shared.limit.mode]
        self._new_penalty = math.inf if shared.limit.mode == "strict" else self._penalty
        hard = set(shared.limit.hard_words(sentence))
        # Both are in lower case, since a word that moves may gain or lose its capital.
        self._free: set[str] = set()
        self._hard: set[str] = set()
        for word in shared.language.analyse(sentence):
            spelled = "".join(sentence[word.start : word.end].lower().split())
            (self._hard if word in hard else self._free).update(_WORD.findall(spelled))
        self._free -= self._hard
        self.step = cache(self._step)

    def _step(self, state: str, token: int) -> tuple[float, str]:
        text = state + (" " if token == self._shared.end_token else self._shared.tokenizer.piece(token))
        words = _WORD.findall(text)
        open_word = words.pop() if words and text.endswith(words[-1]) else ""
        owed = sum(map(self._whole_penalty, words)) + self._open_penalty(open_word)
        return owed - self._open_penalty(state), open_word

    def _whole_penalty(self, word: str) -> float:
        key = word.lower().rstrip("'’")
        if key in self._hard:
            return self._penalty
        stem = re.sub("['’]s$", "", key)
        if key in self._free or stem in self._free or self._shared.allows(word):
            return 0
        return self._penalty if stem in self._hard else self._new_penalty

    def _open_penalty(self, start: str) -> float:
        key = start.lower()
        if not start or start in self._shared.beginnings or not (whole := self._whole_penalty(start)):
            return 0
        if any(word.startswith(key) for word in self._free):
            return 0
        return self._penalty if any(word.startswith(key) for word in self._hard) else whole
