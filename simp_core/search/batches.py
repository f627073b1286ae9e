"""Searches any number of sentences, in length-sorted batches that fit the memory."""

import math
from collections.abc import Iterator, Sequence

from simp_core.model.reader import Source
from simp_core.search.beam import Constraint, Hypothesis, beam_search
from simp_core.search.steps import Engine

# In nats: how far behind the best a beam may fall. Less began to change outputs on validation data.
_SLACK = 4.0
# These are torch's words on a GPU and on a CPU.
_OUT_OF_MEMORY = "out of memory", "can't allocate memory"


class Batcher:
    """Its batches are halved for good whenever memory runs out."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._batch_tokens = engine, engine.batch_tokens

    def search(
        self,
        sources: Sequence[Source],
        beam_size: int,
        constraints: Sequence[Sequence[Constraint]],
        *,
        narrowing: bool = False,
    ) -> Iterator[tuple[int, list[Hypothesis]]]:
        """Gives each source's index and hypotheses, the longest source first.

        With `narrowing`, the beam is wide only where the model is unsure, which changes later hypotheses.
        """
        slack = _SLACK if narrowing else math.inf
        # Most of a narrowing search's beams are dropped.
        beams = round(math.sqrt(beam_size)) if narrowing else beam_size
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index].tokens))
        start = 0
        while start < len(order):
            cost = max(len(sources[order[start]].tokens), 16) * beams
            indices = order[start : start + max(1, self._batch_tokens // cost)]
            batch = [sources[index] for index in indices]
            limits = [len(source.tokens) * 3 // 2 + 10 for source in batch]
            try:
                found = beam_search(
                    self._engine, batch, beam_size, limits, [constraints[i] for i in indices], slack
                )
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise
                self._batch_tokens = len(batch) * cost // 2
                continue
            yield from zip(indices, found, strict=True)
            start += len(batch)


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error) for words in _OUT_OF_MEMORY)
