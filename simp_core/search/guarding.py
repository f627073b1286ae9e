"""The guard inside the beam search."""

import math
from collections.abc import Callable
from functools import cache

from simp_core.checks.guard import Guard
from simp_core.model.stand_ins import is_stand_in


class GuardConstraint:
    """Keeps the search from what `Guard.may_begin` refuses. The state is the text so far."""

    def __init__(self, guard: Guard, piece: Callable[[int], str], end_token: int) -> None:
        self._guard = guard
        self._piece = piece
        self._end_token = end_token
        self._penalty = cache(self._find_penalty)

    def step(self, state: str, token: int) -> tuple[float, str]:
        text = state + (" " if token == self._end_token else self._piece(token))
        return self._penalty(text.lstrip()), text

    def _find_penalty(self, start: str) -> float:
        last_word = start.rpartition(" ")[2].lstrip("(\"'“‘")
        return 0 if self._guard.may_begin(start, ends_in_code=is_stand_in(last_word)) else math.inf
